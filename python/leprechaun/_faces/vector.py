from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from leprechaun._faces.base import Face
from leprechaun._faces.engine import Engine, Form, GameT
from leprechaun._replay import Replay

Arrays = dict[str, Any]
Flags = NDArray[np.bool_]


class NativeVectorEnv(Face[GameT], VectorEnv[Arrays, Any, Any]):
    """Many games, stepped by one native call. Arrays have the shape `(num_envs, ...)`."""

    _axes = 1

    def __init__(
        self,
        make_engine: Callable[..., Engine[GameT]],
        /,
        num_envs: int = 1,
        *,
        num_threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        mode = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        engine = make_engine(Form(self._axes, num_envs, num_threads, mode, copy), **settings)
        self._attach(engine, render_mode)
        self.num_envs = int(num_envs)
        self.num_threads = engine.batch.threads
        self.autoreset_mode = AutoresetMode(mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = engine.observation_space()
        self.single_action_space = engine.action_space()
        if self._axes == 2:
            agents = engine.layout["agents"]
            self.single_observation_space = batch_space(self.single_observation_space, agents)
            self.single_action_space = batch_space(self.single_action_space, agents)
        self._statuses = np.array(engine.layout["statuses"], dtype=object)

    def __getattr__(self, name: str) -> Any:
        # The bounds of a batched space take more memory than the games, so they wait until used.
        if name not in ("observation_space", "action_space"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        setattr(self, name, batch_space(getattr(self, f"single_{name}"), self.num_envs))
        return getattr(self, name)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Arrays, Arrays]:
        observations = self._engine.batch.reset(seed, (options or {}).get("reset_mask"))
        if isinstance(seed, int):
            super().reset(seed=seed)
        self._show()
        return observations, {}

    def step(self, actions: Any) -> tuple[Arrays, NDArray[np.float64], Flags, Flags, Arrays]:
        engine = self._engine
        observations, rewards, ended, over, results, finals = engine.batch.step(
            engine.encode(actions)
        )
        info = {} if results is None else self._describe(results, ended)
        if finals is not None:
            info = self._with_finals(info, finals, over)
        if self._axes == 2:
            info |= {"active": self._engine.batch.active(), "game_over": over}
        self._show()
        return observations, rewards, ended, np.zeros(ended.shape, np.bool_), info

    def action_masks(self) -> NDArray[np.int8]:
        """The current observations' masks."""
        return self._engine.batch.masks()

    def advice(self, strategy: str) -> Any:
        """The action of a built-in strategy in every game. Ask at every step, so that its memory keeps up."""
        return self._engine.decode(self._engine.batch.advice(strategy)[()])

    def game(self, index: int) -> GameT:
        """A copy of one game, hidden parts included."""
        return self._engine.game(index)

    def replay(self, index: int, previous: bool = False) -> Replay:
        """With `record=True` or `record=[index]`: that game so far, or the last that ended there."""
        return self._replay(index, previous)

    def render(self) -> Any:
        """A frame for each game. The window shows only the first."""
        if self.render_mode in (None, "human"):
            return self._render(0)
        return tuple(map(self._render, range(self.num_envs)))

    def close_extras(self, **kwargs: Any) -> None:
        self._close_window()

    def _describe(self, results: NDArray[np.int64], ended: Flags) -> Arrays:
        status, *numbers = self._engine.layout["result_names"]
        info: Arrays = {status: np.empty(ended.shape, object), f"_{status}": ended.copy()}
        info[status][ended] = self._statuses[results[..., 0][ended]]
        for field, name in enumerate(numbers, 1):
            info |= {name: results[..., field].copy(), f"_{name}": ended.copy()}
        return info

    def _with_finals(self, info: Arrays, finals: Arrays, over: Flags) -> Arrays:
        last = np.empty(self.num_envs, object)
        rows = zip(*(array[over] for array in finals.values()), strict=True)
        last[over] = [dict(zip(finals, row, strict=True)) for row in rows]
        return {
            "final_obs": last,
            "_final_obs": over.copy(),
            "final_info": info,
            "_final_info": over.copy(),
        }


class MultiAgentVectorEnv(NativeVectorEnv[GameT]):
    """Many games of several agents. Arrays have the shape `(num_envs, agents, ...)`.

    `terminated` is set on the one step on which an agent's game ends for it. `info["active"]`
    marks the agents that take part in the next step, and `info["game_over"]` the games that ended.
    """

    _axes = 2

    @property
    def num_agents(self) -> int:
        return self._engine.layout["agents"]

    @property
    def active(self) -> Flags:
        """The agents that take part in the next step. The others' actions are ignored."""
        return self._engine.batch.active()

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Arrays, Arrays]:
        observations, _ = super().reset(seed=seed, options=options)
        return observations, {"active": self.active, "game_over": np.zeros(self.num_envs, np.bool_)}

    def _with_finals(self, info: Arrays, finals: Arrays, over: Flags) -> Arrays:
        # Agents also leave games that go on, so results stay at the top in every step.
        return info | super()._with_finals(
            {key: array.copy() for key, array in info.items()}, finals, over
        )
