import time
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn

from leprechaun._envs.options import reset_options

OF_THE_BATCH = (
    *("action_masks", "advice", "arrays", "configure", "drawn", "game", "replay", "state"),
    *(
        "state_space",
        "entity_names",
        "feature_names",
        "plane_names",
        "player_names",
        "status_names",
    ),
)


class NativeVecEnv(VecEnv):
    """`envs` is the Gymnasium batch inside, whose methods this has too."""

    def __init__(self, id: str, num_envs: int, **settings: Any) -> None:
        if not settings.get("copy", True):
            raise ValueError(
                "copy=False is refused: Stable-Baselines3 stores an observation after the next step"
            )
        mode = settings.setdefault("autoreset_mode", AutoresetMode.SAME_STEP)
        if AutoresetMode(mode) is not AutoresetMode.SAME_STEP:
            raise ValueError("a VecEnv always resets in the same step: leave autoreset_mode out")
        self.envs: Any = gymnasium.make_vec(id, num_envs, **settings)
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._started = time.time()
        super().__init__(
            num_envs, self.envs.single_observation_space, self.envs.single_action_space
        )
        self.metadata = dict(self.envs.metadata)
        self.metadata.pop("autoreset_mode", None)

    def __getattr__(self, name: str) -> Any:
        if name not in OF_THE_BATCH:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.envs, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *OF_THE_BATCH]

    def reset(self) -> VecEnvObs:
        observations, info = self.envs.reset(seed=self._seeds, options=self._batch_options())
        self.reset_infos = self._by_game(info, range(self.num_envs))
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        return dict(observations)

    def _batch_options(self) -> dict[str, Any] | None:
        """`set_options` holds a dict for each game: with that game's position, or with all of them."""
        given = [reset_options(options, "games").get("games") for options in self._options]
        if all(games is None for games in given):
            return None
        if any(games is None for games in given):
            raise ValueError("the option 'games' must be set for every game or for none")
        lists = [games if isinstance(games, list | tuple) else [games] for games in given]
        if any(len(games) not in (1, self.num_envs) for games in lists):
            raise ValueError(f"the option 'games' takes one game, or {self.num_envs}")
        return {"games": [games[index % len(games)] for index, games in enumerate(lists)]}

    def step_async(self, actions: np.ndarray[Any, Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        actions: Any = self._actions
        if not isinstance(actions, dict) and isinstance(next(iter(actions), None), dict):
            actions = {key: [action[key] for action in actions] for key in actions[0]}
        observations, rewards, terminated, truncated, info = self.envs.step(actions)
        dones = terminated | truncated
        self._returns += rewards
        self._lengths += 1
        infos = self._by_game(info, range(self.num_envs))
        ended = np.flatnonzero(dones).tolist()
        for game, last in zip(ended, self._by_game(info.get("final_info", {}), ended), strict=True):
            self.reset_infos[game] = infos[game]
            seconds = time.time() - self._started
            episode = {"r": self._returns[game], "l": self._lengths[game], "t": seconds}
            infos[game] = last | {
                "terminal_observation": info["final_obs"][game],
                "episode": episode,
            }
        for each, is_cut_short in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            each["TimeLimit.truncated"] = is_cut_short
        self._returns[dones], self._lengths[dones] = 0, 0
        return observations, rewards.astype(np.float32), dones, infos

    @staticmethod
    def _by_game(info: dict[str, Any], games: Any) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [{} for _ in games]
        for key in (key for key in info if not key.startswith(("_", "final_"))):
            values = info[key][games] if info[key].ndim > 1 else info[key][games].tolist()
            for each, value, is_there in zip(infos, values, info[f"_{key}"][games], strict=True):
                if is_there:
                    each[key] = value
        return infos

    def get_images(self) -> Any:
        return self.envs.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def render(self, mode: str | None = None) -> Any:
        if self.render_mode == "human" and mode in (None, "human"):
            return self.envs.render()
        return super().render(mode)

    def close(self) -> None:
        self.envs.close()

    def has_attr(self, attr_name: str) -> bool:
        return bool(self.envs._has(attr_name))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        games, method = list(self._get_indices(indices)), getattr(type(self.envs), attr_name, None)
        if attr_name == "game" or not (self.has_attr(attr_name) and callable(method)):
            return self.env_method(attr_name, indices=games)

        def call(game: int, /, *args: Any, **kwargs: Any) -> Any:
            return self.envs._answers(attr_name, [game], args, kwargs)[0]

        return [partial(call, game) for game in games]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for game in self._get_indices(indices):
            self.envs._note(attr_name, range(self.num_envs)[game], value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        return list(self.envs._answers(method_name, list(self._get_indices(indices)), args, kwargs))

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
