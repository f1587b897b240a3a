import time
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn


class NativeVecEnv(VecEnv):
    """`envs` is the Gymnasium batch inside, and `seconds` the time spent in its steps and masks."""

    def __init__(self, id: str, num_envs: int, **settings: Any) -> None:
        self.envs: Any = gymnasium.make_vec(
            id, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **settings
        )
        self.id, self.settings, self.seconds = id, settings, 0.0
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._started = time.time()
        super().__init__(
            num_envs, self.envs.single_observation_space, self.envs.single_action_space
        )

    def reset(self) -> VecEnvObs:
        observations: VecEnvObs = self.envs.reset(seed=self._seeds)[0]
        self._reset_seeds()
        self._returns[:], self._lengths[:] = 0, 0
        return observations

    def step_async(self, actions: np.ndarray[Any, Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        start = time.perf_counter()
        observations, rewards, dones, _, info = self.envs.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game in np.flatnonzero(dones).tolist():
            infos[game] = {
                key: values[game] for key, values in info["final_info"].items() if key[0] != "_"
            } | {
                "terminal_observation": info["final_obs"][game],
                "TimeLimit.truncated": False,
                "episode": {
                    "r": self._returns[game],
                    "l": self._lengths[game],
                    "t": time.time() - self._started,
                },
            }
        self._returns[dones], self._lengths[dones] = 0, 0
        self.seconds += time.perf_counter() - start
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> Any:
        return self.envs.action_masks()

    def get_images(self) -> Any:
        return self.envs.render()

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(
            f"{attr_name} cannot be set: the games of a native batch are no Python objects"
        )

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """For the methods that answer for the whole batch at once."""
        if method_name not in ("action_masks", "advice", "render"):
            raise AttributeError(f"the games of a native batch have no method {method_name}")
        start = time.perf_counter()
        answers = list(getattr(self.envs, method_name)(*args, **kwargs))
        self.seconds += time.perf_counter() - start
        return (
            answers if indices is None else [answers[game] for game in self._get_indices(indices)]
        )

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
