"""The trained network that a new run starts from. Reading its settings needs no torch."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium

from leprechaun._config.encoding import Encoding
from leprechaun._games import Description
from leprechaun._native import policy_header
from leprechaun._players.trained import load_policy, logits_of
from leprechaun._runs import MODEL, POLICY, RUN, Run


class Start:
    """A run's model has its critic too, so it is preferred to the run's policy file."""

    def __init__(self, game: Description, source: str | os.PathLike[str]) -> None:
        self._game, self.name = game, os.fspath(source)
        self._file: bytes | None = None
        folder = Path(source)
        if source in game.strategies or self.name.endswith(".safetensors"):
            self._read(source)
        elif not (folder / RUN).is_file():
            raise ValueError(
                f"init: {self.name} is no run's folder, policy file or name of a shipped network"
            )
        elif (run := Run.load(folder)).game != game.name:
            raise ValueError(f"init: {folder} holds a run of {run.game}, not {game.name}")
        elif (folder / POLICY).is_file() and not (run.network and (folder / MODEL).is_file()):
            self._read(folder / POLICY)
        else:
            self._encoding = Encoding.of(game, run.settings).settings

    def _read(self, source: str | os.PathLike[str]) -> None:
        self._file = file = self._game.Bot(source)._policy_file
        if file is None:
            raise ValueError(f"init: {source} has no network. To learn from its play, imitate it")
        header = policy_header(file)
        self._encoding, self._activation = header["encoding"], header["activation"]

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """How it sees and acts, and then all that is given."""
        learned = Encoding.of(self._game, self._encoding)
        if name := learned.misfit(given):
            raise ValueError(
                f"init: {self.name} was trained with {name}={learned.settings[name]!r}, "
                f"and its network cannot take {name}={given[name]!r}"
            )
        return {**self._encoding, **given}

    def network(self, settings: Mapping[str, Any]) -> Any:
        from safetensors.torch import load

        from leprechaun.learn._network import network_for

        envs = gymnasium.make_vec(self._game.spec, 1, **settings)
        spaces = envs.single_observation_space, envs.single_action_space
        if self._file:
            kind: Any = type(network_for(*spaces))
            network = kind._from_policy(spaces, load(self._file), self._activation)
        else:
            player: Any = load_policy(Path(self.name))
            if (network := getattr(player.function.network, "network", None)) is None:
                raise ValueError(f"init: {self.name} is of the first release, and can only resume")
        try:
            logits_of(network, envs.reset(seed=0)[0])
        except RuntimeError as error:
            raise ValueError(
                f"init: these settings change the observations that {self.name} takes ({error})"
            ) from error
        finally:
            envs.close()
        return network
