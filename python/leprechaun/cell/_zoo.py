"""CELL for PettingZoo."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from leprechaun._faces.engine import Form
from leprechaun._faces.zoo import ZooFace
from leprechaun._native import CellGame as Game
from leprechaun.cell._engine import CellEngine

ByAgent = dict[str, Any]


class CellParallelEnv(ZooFace[Game], ParallelEnv[str, ByAgent, Any]):
    def __init__(self, agents: int = 2, render_mode: str | None = None, **settings: Any) -> None:
        engine = CellEngine(Form(axes=2), agents=agents, **{"opponents": (), **settings})
        self._seat(engine, [f"player_{seat}" for seat in range(agents)], render_mode)
        self.metadata = {**self.metadata, "name": "cell_v0", "is_parallelizable": True}
        self._width = max(2 * board.side - 1 for board in engine.maps)
        size = self._width**2 + 8 * (agents + len(engine.opponents)) + 2 * engine.leprechauns + 2
        self.state_space = spaces.Box(-1, 2, (size,), np.float32)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        arrays = self._engine.batch.reset([seed])
        self.agents = list(self.possible_agents)
        observations = {name: self._observation(arrays, (0, seat)) for name, seat in self._seats()}
        self._show()
        return observations, {name: {} for name in self.agents}

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise ResetNeeded("nobody is playing: call reset()")
        batch, seats = self._engine.batch, self._seats()
        arrays, rewards, ended, _, results, _ = batch.step(self._gather(actions))
        infos: ByAgent = {name: {} for name in self.agents}
        if results is not None:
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

    def state(self) -> NDArray[np.float32]:
        """Everything, for a centralised critic: colours, positions, sacks, leprechauns, turn, phase."""
        game = self.game
        colors = np.pad(
            game.map.colors, (0, self._width - len(game.map.colors)), constant_values=-1
        )
        parts = [
            colors / 5,
            game.positions / self._width,
            np.minimum(game.sacks / (24 * game.marbles), 2),
            game.leprechauns / self._width,
            np.array([game.turn / game.max_turns, game.phase == "trade"]),
        ]
        return np.concatenate([part.ravel() for part in parts], dtype=np.float32)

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


class CellAECEnv(parallel_to_aec_wrapper[str, ByAgent, Any]):
    """Refuses a bad action when it is given, not when the last agent has chosen."""

    env: CellParallelEnv

    def step(self, action: Any) -> None:
        if not getattr(self, "agents", None):
            raise ResetNeeded("nobody is playing: call reset()")
        if not self.terminations[self.agent_selection]:
            self.env._checked(self.agent_selection, action)
        super().step(action)


def parallel_env(agents: int = 2, **settings: Any) -> CellParallelEnv:
    """Agents `player_0`, ... with the settings of `leprechaun/Cell-v0`, and no opponents unless given."""
    return CellParallelEnv(agents, **settings)


def env(agents: int = 2, **settings: Any) -> AECEnv[str, ByAgent, Any]:
    """`parallel_env`, with the agents choosing in turn. Nobody sees another's choice."""
    return CellAECEnv(CellParallelEnv(agents, **settings))
