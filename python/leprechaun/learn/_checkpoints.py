"""A network's files in its run's folder, and its earlier selves as players."""

import copy
from dataclasses import dataclass

import torch
from torch import nn

from leprechaun._config.encoding import Encoding
from leprechaun._files import replacing
from leprechaun._players.trained import as_player
from leprechaun._runs.model import Model, checkpoint_weights, save_tensors
from leprechaun._runs.record import POLICY, Run
from leprechaun.learn._export import save_policy
from leprechaun.learn._optimizer import Optimizer


@dataclass
class Checkpoints:
    """A run's checkpoints. Each is a native policy if the network runs natively, and else its weights."""

    run: Run
    encoding: Encoding
    network: nn.Module

    def add(self) -> None:
        run, path = self.run, self.run.checkpoint(self.run.steps)
        if self.run.is_native:
            save_policy(self.network, path, self.encoding, run.settings)
        else:
            save_tensors(path, self.network.state_dict())
        run.checkpoints = sorted({*run.checkpoints, run.steps})

    def player(self, step: int) -> object:
        path = self.run.checkpoint(step)
        if not (path.exists() or path.with_suffix(".pt").exists()):
            raise ValueError(f"the league has lost its member {path}: put it back, or end it")
        if self.run.is_native:
            return self.encoding.game.Bot(path)
        network = copy.deepcopy(self.network)
        network.load_state_dict(checkpoint_weights(self.run, step))
        return as_player(self.encoding, network)

    def save_policy(self) -> None:
        if self.run.is_native:
            self.add()
            with replacing(self.run.folder / POLICY) as scratch:
                scratch.write_bytes(self.run.checkpoint(self.run.steps).read_bytes())

    def save_model(self, optimizer: Optimizer) -> None:
        run, names = self.run, ("steps", "imitation_steps", "optimizer_steps")
        counts = torch.tensor([run.steps, run.imitation_steps, optimizer.steps])
        means, squares = map(optimizer.by_name, (optimizer.means, optimizer.squares))
        named = dict(zip(names, counts, strict=True))
        Model(self.network.state_dict(), means, squares, named).save(run.folder)
