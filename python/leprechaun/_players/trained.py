"""Runs and torch policies as players. Importing this does not import torch."""

import copy
import dataclasses
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.encoding import Encoding
from leprechaun._config.one_of import as_one_of
from leprechaun._config.recipe import as_list
from leprechaun._config.settings import defaults
from leprechaun._extras import require
from leprechaun._games import Description, game_called
from leprechaun._native import draw_actions
from leprechaun._players.ensembles import Ensemble
from leprechaun._players.policy import BatchedPolicy, Context
from leprechaun._players.sources import Sources
from leprechaun._players.spec import Spec
from leprechaun._runs.kept import located, needs_code
from leprechaun._runs.record import POLICY, RUN, Run

if TYPE_CHECKING:
    from torch import nn

    from leprechaun._networks import Maker


def flattened(observations: Mapping[str, NDArray[np.generic]]) -> NDArray[np.float32]:
    """A perceptron's input: a batch's arrays, flat and in the order of their names."""
    parts = [np.reshape(values, (len(values), -1)) for _, values in sorted(observations.items())]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def logits_of(policy: Any, observations: Mapping[str, Any]) -> NDArray[np.float32]:
    """The logits of one of our networks, or of an actor of Stable-Baselines3. They may be off by a
    constant."""
    import torch

    from leprechaun._networks import decide, prepare

    network = getattr(policy, "network", policy)
    weights = next(network.parameters())
    inputs = {
        key: torch.as_tensor(values, device=weights.device) for key, values in observations.items()
    }
    with torch.no_grad():
        if isinstance(network, torch.nn.Sequential):
            logits = network(torch.as_tensor(flattened(observations)).to(weights))
        elif hasattr(network, "get_distribution"):
            found = network.get_distribution(inputs)
            parts = getattr(found, "distributions", None) or found.distribution
            logits = torch.cat(
                [part.logits for part in (parts if isinstance(parts, list) else [parts])], dim=1
            )
        else:
            logits = decide(network, prepare(network, inputs))[0]
    return np.ascontiguousarray(logits.float().cpu().numpy())


class Chooser:
    """Draws each action by its row's seed, or takes the likeliest."""

    def __init__(self, network: "nn.Module", sizes: Sequence[int], sample: bool) -> None:
        self.network, self.sizes, self.sample = network, sizes, sample

    def __call__(self, observations: Mapping[str, Any], context: Context) -> NDArray[np.int64]:
        logits, seeds = logits_of(self.network, observations), context.seed if self.sample else None
        actions, _ = draw_actions(logits, observations["action_mask"], self.sizes, seeds)
        return actions if len(self.sizes) > 1 else actions[:, 0]

    def weights(self, policy: BatchedPolicy) -> bytes | None:
        """The network's weights as bytes, or `None` if the policy has been given another function."""
        tensors = (each.cpu().float().numpy() for each in self.network.state_dict().values())
        return (
            b"".join([bytes([self.sample]), *(each.tobytes() for each in tensors)])
            if policy.function is self
            else None
        )


def as_player(encoding: Encoding, network: "nn.Module", sample: bool = True) -> BatchedPolicy:
    """Wraps a network as a `Policy`. `encoding` is padded as the environment was that the network learned
    in."""
    if type(network).__name__ == encoding.observation.network:
        # The observation's own network takes any board.
        encoding = dataclasses.replace(encoding, room=(0, 0, *encoding.room[2:]))
    chooser = Chooser(network.eval(), encoding.actions.sizes, sample)
    player: BatchedPolicy = encoding.game.Policy(chooser, context=True, **encoding.settings)
    player._encoding, player._has_memory = encoding, False
    return player


class Trained(NamedTuple):
    """A run as it plays: its network, beside the team-mates that it had."""

    run: Run
    player: object
    """A native bot or a `Policy`."""

    def seated(self, roles: Sequence[str], given: Mapping[str, object] | None = None) -> object:
        """The player for these roles. `given` may name its team-mates again."""
        run, game = self.run, game_called(self.run.game)
        learned, name = as_list(run.encoding.get("control", [])), game.teammates_setting
        if name is None or set(roles) <= set(learned) or name not in run.settings:
            return self.player
        if name not in (given or {}) and needs_code(game, name, run.settings[name]):
            raise ValueError(
                f"{run.folder} learned beside team-mates that are code, and opening a run never runs code. "
                f"Name them in a lineup, as in TEAM+{learned[0]}={run.folder}"
            )
        # A player is one team, so of several kinds of team-mate it takes the one that it met most.
        mates = as_one_of(located(run, {name: (given or {}).get(name, run.settings[name])})[name])
        usual = mates.choices[int(np.argmax(mates.weights))]
        # A native policy leaves its other roles to the default team-mates.
        if usual == defaults(game.settings)[name]:
            return self.player
        members = tuple(self.player if role in learned else usual for role in game.roles)
        return Ensemble(str(run.folder), members, ("keep",) * len(members))


def open_run(folder: Path, game: Description | None = None) -> Run:
    if not (folder / RUN).is_file():
        raise ValueError(f"{folder} holds no run")
    run = Run.load(folder)
    if game and run.game != game.name:
        raise ValueError(f"{folder} holds a run of {run.game}, not {game.name}")
    return run


def run_player(game: Description, spec: Spec) -> Trained:
    given = dict(spec.settings)
    run, network = open_run(Path(spec.source), game), given.pop("network", None)
    flags = {name: value.lower() for name, value in given.items()}
    known = ["sample", *(["eavesdrop"] if "eavesdrop" in defaults(game.settings) else [])]
    if not (flags.keys() <= set(known) and set(flags.values()) <= {"true", "false"}):
        raise ValueError(
            f"{spec.text}: a run takes only {' and '.join(known)}, each true or false, "
            "and network=FILE.py:Class"
        )
    changes = {name: value == "true" for name, value in flags.items()}
    return trained(run, changes.pop("sample", True), network, **changes)


def trained(run: Run, sample: bool, network: "Maker | str | None", **changes: bool) -> Trained:
    """Loads a run, by its native policy if it has one, which needs no torch. `changes` apply to its
    encoding."""
    if not (
        run.architecture and (run.steps or run.imitation_steps or (run.folder / POLICY).exists())
    ):
        raise ValueError(f"{run.folder} has learned nothing yet: resume its run")
    if run.architecture.is_native:
        flags = changes | ({} if sample else {"sample": False})
        return Trained(run, game_called(run.game).Bot(str(run.folder / POLICY), **flags))
    run = dataclasses.replace(run, encoding=run.encoding | changes)
    return Trained(run, torch_policy(run, sample, network, "cpu"))


class _Loaded:
    """Seats a run's `Policy`. Sums in torch and in Rust differ in their last bits, so only the native
    policy itself can play that policy's games."""

    def __init__(self, run: Run, policy: BatchedPolicy) -> None:
        self._torch, self._chooser = Trained(run, copy.copy(policy)), cast(Chooser, policy.function)
        is_native = run.is_native and (run.folder / POLICY).exists()
        self._native = trained(run, self._chooser.sample, None) if is_native else None
        self._weights = self._chooser.weights(policy) if is_native else None

    def __call__(self, policy: BatchedPolicy, roles: Sequence[str]) -> object:
        if self._native and self._chooser.weights(policy) == self._weights:
            return self._native.seated(roles)
        cast(BatchedPolicy, self._torch.player).function = policy.function
        return self._torch.seated(roles)


def loaded(run: Run, sample: bool, network: "Maker | str | None", device: str) -> BatchedPolicy:
    policy = torch_policy(run, sample, network, device)
    policy._seated = _Loaded(run, policy)
    return policy


def torch_policy(
    run: Run, sample: bool, network: "Maker | str | None", device: str
) -> BatchedPolicy:
    require("safetensors.torch", "train")
    from leprechaun._runs.model import Model, network_of

    encoding = encoding_of(run)
    built = network_of(run, encoding, Model.load(run).weights, maker_of(network))
    player = as_player(encoding, built.to(device), sample)
    player._file = run.folder
    player._weights = None if run.is_own else cast(Chooser, player.function).weights
    return player


def encoding_of(run: Run) -> Encoding:
    """A run's encoding, padded as its environment was. Only the number of its opponents counts."""
    game = game_called(run.game)
    settings = located(run, {**run.settings, **run.encoding})
    if needs_code(game, game.board_setting, run.settings.get(game.board_setting)):
        del settings[game.board_setting]
    return Encoding.of_environment(game, settings)


def maker_of(network: "Maker | str | None") -> "Maker | None":
    """Resolves a network's maker. Text is `FILE.py:Class`, which may run since the user has named it."""
    if not isinstance(network, str):
        return network
    file, _, name = network.rpartition(":")
    if not (file.endswith(".py") and Path(file).is_file()):
        raise ValueError(f"network must be FILE.py:Class, of a file that exists, not {network!r}")
    module = Sources(Path(file)).run()
    del sys.modules[module.__name__]  # so that its classes travel to other processes by value
    if not hasattr(module, name):
        raise ValueError(f"cannot import {name} from {file}: it defines no such thing")
    return cast("Maker", getattr(module, name))
