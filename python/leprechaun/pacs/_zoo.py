"""PACS for PettingZoo."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import AECEnv

from leprechaun import _native
from leprechaun._faces.engine import Form
from leprechaun._faces.zoo import ZooFace
from leprechaun._native import PacsGame as Game
from leprechaun.pacs._engine import PacsEngine

TEAMS = ("white", "black")


class PacsAECEnv(ZooFace[Game], AECEnv[str, dict[str, Any], Any]):
    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        engine = PacsEngine(Form(axes=2), **settings)
        rules = {
            key: value
            for key, value in settings.items()
            if key not in ("maze", "obs", "talk", "record")
        }
        self._seat(engine, Game(engine.mazes[0], seed=0, **rules).names, render_mode)
        self.metadata = {**self.metadata, "name": "pacs_v0", "is_parallelizable": False}
        self._shape = (
            max(maze.height for maze in engine.mazes),
            max(maze.width for maze in engine.mazes),
        )
        size = 9 * self._shape[0] * self._shape[1] + 3 * len(self.possible_agents) + 2
        self.state_space = spaces.Box(-1, 1, (size,), np.float32)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._engine.batch.reset([seed])
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {name: {} for name in self.agents}
        vars(self).pop("_skip_agent_selection", None)
        self.agent_selection = self.game.to_act or self.agents[0]
        self._show()

    def observe(self, agent: str) -> dict[str, Any]:
        return self._observation(
            _native.pacs_observe(self._engine.batch, [self.game.view(agent)]), 0
        )

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("nobody is playing: call reset()")
        agent, batch = self.agent_selection, self._engine.batch
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        # The team without the go has its action ignored.
        _, rewards, _, _, results, _ = batch.step([[self._checked(agent, action)] * 2])
        self._cumulative_rewards[agent] = 0.0
        teams = {name: TEAMS.index(name.split("_")[0]) for name in self.agents}
        self.rewards = {name: float(rewards[0, team]) for name, team in teams.items()}
        self._accumulate_rewards()
        if results is not None:
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = {
                name: batch.describe(results[0, team].tolist()) for name, team in teams.items()
            }
        self.agent_selection = self.game.to_act or self.agents[0]
        self._show()

    def state(self) -> NDArray[np.float32]:
        """Everything, for a centralised critic: walls, homes, elements, players, turn and lead."""
        game = self.game
        maze, players, loads = game.maze, game.players, game.loads
        planes = np.zeros((9, *self._shape))
        planes[:6, : maze.height, : maze.width] = [
            *maze.walls.transpose(2, 0, 1),
            maze.homes == 0,
            maze.homes == 1,
        ]
        for plane, cells in enumerate([game.apples, game.bonuses, game.mines], 6):
            planes[plane, cells[:, 0], cells[:, 1]] = 1
        places = (
            np.array([players.get(name, (-1, -1)) for name in self.possible_agents]) / self._shape
        )
        carried = np.array([min(loads.get(name, 0) / 7, 1) for name in self.possible_agents])
        lead = np.clip((game.score[0] - game.score[1]) / 32, -1, 1)
        clock = np.array([game.turn / game.settings["max_turns"], lead])
        return np.concatenate([planes.ravel(), places.ravel(), carried, clock], dtype=np.float32)


def env(**settings: Any) -> PacsAECEnv:
    """One agent a player and a ghost slot, each paid its team's reward. An empty slot gets no goes."""
    return PacsAECEnv(**settings)
