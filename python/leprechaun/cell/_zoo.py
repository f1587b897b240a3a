"""CELL for PettingZoo."""

from typing import Any, cast

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from leprechaun._config.settings import takes
from leprechaun._envs.base import one_info
from leprechaun._envs.engine import Engine
from leprechaun._envs.options import BatchOptions
from leprechaun._envs.zoo import ZooEnvironment
from leprechaun.cell._description import CELL, SELF_PLAY, Settings
from leprechaun.cell._native import Game

ByAgent = dict[str, Any]


class CellParallelEnv(ZooEnvironment[Game], ParallelEnv[str, ByAgent, Any]):
    @takes(Settings, opponents=())
    def __init__(self, agents: int = 2, render_mode: str | None = None, **settings: Any) -> None:
        """Several agents in one game of CELL."""
        given = {"render_mode": render_mode, **settings}
        engine = Engine(CELL, BatchOptions(axes=2), agents, SELF_PLAY, given)
        self._seat(engine, CELL.player_names(agents, agents), is_parallel=True)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        arrays, info = self._reset(seed, options)
        active = self._engine.batch.active()[0]
        self.agents = [
            name for name, plays in zip(self.possible_agents, active, strict=True) if plays
        ]
        observations = {name: self._observation(arrays, (0, seat)) for name, seat in self._seats()}
        self._show()
        return observations, {name: one_info(info, (0, seat)) for name, seat in self._seats()}

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise ResetNeeded("nobody is playing: call reset()")
        batch, seats = self._engine.batch, self._seats()
        (arrays, info), rewards, ended, _, _, results, _ = batch.step(self._gather(actions))
        infos: ByAgent = {name: one_info(info, (0, seat)) for name, seat in seats}
        if info is None and results is not None:
            infos |= {
                name: batch.describe(results[0, seat].tolist())
                for name, seat in seats
                if ended[0, seat]
            }
        self.agents = [name for name, seat in seats if not ended[0, seat]]
        self._show()
        return (
            {name: self._observation(arrays, (0, seat)) for name, seat in seats},
            {name: float(rewards[0, seat]) for name, seat in seats},
            {name: bool(ended[0, seat]) for name, seat in seats},
            {name: False for name, _ in seats},
            infos,
        )

    def advice(self, strategy: str, partial: bool = False) -> ByAgent:
        """The action of a built-in strategy for each agent. Ask at every step."""
        advice = self._advice(strategy, partial)
        return {name: advice[seat] for name, seat in self._seats()}

    def action_masks(self) -> ByAgent:
        """The flat mask of each agent."""
        masks = self._engine.batch.masks()[0]
        return {name: masks[seat] for name, seat in self._seats()}

    def _seats(self) -> list[tuple[str, int]]:
        playing = set(self.agents)
        return [(name, seat) for seat, name in enumerate(self.possible_agents) if name in playing]

    def _gather(self, actions: ByAgent) -> NDArray[np.int64]:
        if not hasattr(actions, "keys"):
            raise TypeError(f"actions must be a dict by agent, not {type(actions).__name__}")
        if strangers := actions.keys() - set(self.possible_agents):
            raise ValueError(f"there is no agent called {strangers.pop()!r}")
        if missing := [name for name in self.agents if name not in actions]:
            raise ValueError(f"{missing[0]} needs an action")
        checked = {seat: self._checked(name, actions[name]) for name, seat in self._seats()}
        gathered = np.zeros(
            (1, len(self.possible_agents), *next(iter(checked.values())).shape), np.int64
        )
        for seat, action in checked.items():
            gathered[0, seat] = action
        return gathered


class _WithoutState:
    def __init__(self, env: CellParallelEnv) -> None:
        self._env = env

    def __getattr__(self, name: str) -> Any:
        if name == "state_space":
            raise AttributeError(name)
        return getattr(self._env, name)


class CellAECEnv(parallel_to_aec_wrapper[str, ByAgent, Any]):
    """The AEC form. It refuses a bad action when it is given, not when the last agent has chosen."""

    env: CellParallelEnv

    def __init__(self, env: CellParallelEnv) -> None:
        # The base class reads `state_space` if there is one, which would fix its size too early.
        super().__init__(cast(Any, _WithoutState(env)))
        self.env = env

    def step(self, action: Any) -> None:
        if not getattr(self, "agents", None):
            raise ResetNeeded("nobody is playing: call reset()")
        if not self.terminations[self.agent_selection]:
            self.env._checked(self.agent_selection, action)
        super().step(action)

    def advice(self, strategy: str, partial: bool = False) -> Any:
        """The action of a built-in strategy for the selected agent. Ask at every step."""
        return self.env.advice(strategy, partial).get(self.agent_selection)

    def action_masks(self) -> Any:
        """The flat mask of the selected agent."""
        return self.env._engine.batch.masks()[0, self.possible_agents.index(self.agent_selection)]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(ZooEnvironment, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.env, name)

    def __dir__(self) -> list[str]:
        return sorted(
            {*super().__dir__(), *(name for name in dir(ZooEnvironment) if name[0] != "_")}
        )
