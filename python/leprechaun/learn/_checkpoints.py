"""A model's files in its run's folder, and its earlier selves as players."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from leprechaun._config.encoding import Encoding
from leprechaun._files import replacing
from leprechaun._games import Description
from leprechaun._players.trained import as_player
from leprechaun._runs import MODEL, POLICY
from leprechaun.learn._export import can_export, export


class Checkpoints:
    """One is a native policy if the network can be exported, and else its weights."""

    def __init__(
        self, game: Description, folder: Path, model: Any, settings: Mapping[str, Any]
    ) -> None:
        self._game, self._folder, self._model, self._settings = game, folder, model, settings
        self._is_native = can_export(model.policy, Encoding.of(game, settings))
        self._network = getattr(model.policy, "network", model.policy)
        self._suffix = ".safetensors" if self._is_native else ".pt"

    def path(self, step: int) -> Path:
        return self._folder / f"checkpoints/{step:012}{self._suffix}"

    def steps(self) -> list[int]:
        paths = self._folder.glob(f"checkpoints/*{self._suffix}")
        return sorted(int(path.stem) for path in paths if path.stem.isdecimal())

    def add(self) -> int:
        """Of the model as it is now. Returns its step."""
        step: int = self._model.num_timesteps
        if self._is_native:
            export(self._model.policy, self.path(step), self._game.name, **self._settings)
        else:
            with replacing(self.path(step)) as scratch, scratch.open("wb") as file:
                torch.save(self._network.state_dict(), file)
        return step

    def player(self, step: int) -> Any:
        if self._is_native:
            return self._game.Bot(self.path(step))
        network = copy.deepcopy(self._network).eval()
        network.load_state_dict(torch.load(self.path(step), "cpu", weights_only=True))
        return as_player(self._game, network, self._settings)

    def save_model(self) -> None:
        with replacing(self._folder / MODEL) as scratch:
            self._model.save(scratch)
        if self._is_native:
            with replacing(self._folder / POLICY) as scratch:
                scratch.write_bytes(self.path(self.add()).read_bytes())
