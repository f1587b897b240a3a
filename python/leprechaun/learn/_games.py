"""A batch of games as the trainer steps it."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray

from leprechaun._config.training import Arrays
from leprechaun._envs.batch import NativeVectorEnv
from leprechaun._games import Description

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


class Moment(NamedTuple):
    """For each game: which player decides, and in which turn if the discount goes by turns."""

    players: Ints
    turns: Ints | None = None


class Outcome(NamedTuple):
    """For each player of each game: its scaled reward, and whether its trajectory ends."""

    rewards: Floats
    ended: NDArray[np.bool_]


def make(game: Description, count: int, settings: Mapping[str, Any]) -> NativeVectorEnv[object]:
    return cast(NativeVectorEnv[object], gymnasium.make_vec(game.spec, count, **settings))


class Games:
    def __init__(
        self, game: Description, settings: Mapping[str, object], count: int, seed: int, threads: int
    ) -> None:
        fast = {"num_threads": threads, "info": "full", "copy": False, "autoreset_mode": "SameStep"}
        self.envs, self._seconds = make(game, count, {**settings, **fast}), 0.0
        self._training, self._returns = game.training, np.zeros(count)
        self._is_by_turn = game.training.discounts_by_turn(str(settings["obs"]))
        self._finished: list[Arrays] = []
        self.observations, self._info = self.envs.reset(seed=seed)

    @property
    def moment(self) -> Moment:
        is_team = "player_rewards" in self._info
        players = self._info["player"].copy() if is_team else np.zeros(len(self._returns), np.int64)
        return Moment(players, self._info["turn"].copy() if self._is_by_turn else None)

    def step(self, actions: Ints) -> Outcome:
        start = time.perf_counter()
        actions = actions.squeeze(1) if actions.shape[1] == 1 else actions
        self.observations, rewards, over, _, self._info = self.envs.step(actions)
        self._returns += rewards
        if last := self._info.get("final_info"):
            results = {key: values[over] for key, values in last.items() if key[0] != "_"}
            won = results["status"] == self.envs.status_names.index("won")
            self._finished.append(results | {"return": self._returns[over], "won": won})
            self._returns[over] = 0
        paid, ended = rewards[:, None], over[:, None].copy()
        if (own := self._info.get("player_rewards")) is not None:
            own = np.where(ended, last["player_rewards"], own) if last else own
            # What belongs to no player, such as a reward of the whole team, goes to each.
            paid = own + paid - own.sum(axis=1, keepdims=True)
            ended = ended | self._info["player_terminated"]
        self._seconds += time.perf_counter() - start
        return Outcome((paid * self._training.reward_scale).astype(np.float32), ended)

    def take_seconds(self) -> float:
        seconds, self._seconds = self._seconds, 0.0
        return seconds

    def take_finished(self) -> Arrays:
        """The last info and the return of each game that has ended since the last call."""
        parts, self._finished = self._finished, []
        keys = parts[0] if parts else ()
        return {key: np.concatenate([part[key] for part in parts]) for key in keys}
