"""The batch as the trainer steps it."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs

from leprechaun._games import Description
from leprechaun.learn._vec_env import NativeVecEnv


class TrainingEnv(NativeVecEnv):
    """The learner gets scaled rewards. `finished` gathers the true ones, with each game's last info."""

    def __init__(
        self,
        game: Description,
        settings: Mapping[str, Any],
        num_envs: int,
        threads: int,
        credit: str,
    ) -> None:
        if credit == "player":
            settings = {**settings, "reward": game.training.own_reward}
        super().__init__(
            game.spec, num_envs, **{**settings, "num_threads": threads, "info": "full"}
        )
        self._training = game.training
        self._is_by_turn = game.training.discounts_by_turn(settings)
        self.actors = np.zeros(num_envs, np.int64)
        """Which player of its team decides next in each game."""
        self.turns: Any = None
        """The turn of each game, if rewards are discounted by turns and not by decisions."""
        self.finished: list[dict[str, Any]] = []

    def reset(self) -> VecEnvObs:
        observations = super().reset()
        first = self.reset_infos
        self._follow({key: np.array([info[key] for info in first]) for key in first[0]})
        return observations

    def advance(self, actions: Any) -> tuple[dict[str, Any], Any, Any]:
        """Observations, and for each player of each game its reward and whether it has ended."""
        start = time.perf_counter()
        observations, rewards, dones, _, info = self.envs.step(actions)
        self._returns += rewards
        step, paid, ended = info, rewards[:, None], dones[:, None]
        if last := info.get("final_info"):
            last = {key: values[dones] for key, values in last.items() if key[0] != "_"}
            self.finished.append(last | {"return": self._returns[dones]})
            self._returns[dones] = 0
            step = {key: info[key].copy() for key in last}
            for key, values in last.items():
                step[key][dones] = values
        if "player_rewards" in step:
            own = step["player_rewards"]
            paid, ended = (
                own + paid - own.sum(axis=1, keepdims=True),
                ended | step["player_terminated"],
            )
        self._follow(info)
        self.seconds += time.perf_counter() - start
        return observations, paid * self._training.reward_scale, np.broadcast_to(ended, paid.shape)

    def _follow(self, info: Mapping[str, Any]) -> None:
        if "player_rewards" in info:
            self.actors = info["player"]
        self.turns = info["turn"] if self._is_by_turn else None

    def take_finished(self) -> dict[str, Any]:
        parts, self.finished = self.finished, []
        return {
            key: np.concatenate([part[key] for part in parts])
            for key in (parts[0] if parts else ())
        }
