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
        super().__init__(
            game.env_id, num_envs, **{**settings, "num_threads": threads, "info": "full"}
        )
        self._training, self._pays_each_player = game.training, credit == "player"
        self.actors = np.zeros(num_envs, np.int64)
        """Which player of its team decides next in each game."""
        self.finished: list[dict[str, Any]] = []

    def reset(self) -> VecEnvObs:
        observations = super().reset()
        if self._pays_each_player:
            self.actors = np.array([info["player"] for info in self.reset_infos])
        return observations

    def advance(self, actions: Any) -> tuple[dict[str, Any], Any, Any]:
        """Observations, rewards for each player, and which games have ended."""
        start = time.perf_counter()
        observations, rewards, dones, _, info = self.envs.step(actions)
        self._returns += rewards
        paid = rewards[:, None]
        if self._pays_each_player:
            paid, self.actors = self._training.own_rewards(info, self.settings), info["player"]
        if last := info.get("final_info"):
            last = {key: values[dones] for key, values in last.items() if key[0] != "_"}
            self.finished.append(last | {"return": self._returns[dones]})
            self._returns[dones] = 0
            if self._pays_each_player:
                paid[dones] = self._training.own_rewards(last, self.settings)
        self.seconds += time.perf_counter() - start
        return observations, paid * self._training.reward_scale, dones

    def take_finished(self) -> dict[str, Any]:
        parts, self.finished = self.finished, []
        return {
            key: np.concatenate([part[key] for part in parts])
            for key in (parts[0] if parts else ())
        }
