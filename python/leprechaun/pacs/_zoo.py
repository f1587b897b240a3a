"""PACS for PettingZoo."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import AECEnv

from leprechaun._config.settings import defaults, takes
from leprechaun._envs.base import one_info
from leprechaun._envs.engine import Engine
from leprechaun._envs.options import BatchOptions
from leprechaun._envs.zoo import ZooEnvironment
from leprechaun._native import observe
from leprechaun.pacs._description import PACS, TEAMS, SelfPlaySettings
from leprechaun.pacs._native import Game


def _team(agent: str) -> int:
    return TEAMS.index(agent.split("_")[0])


class PacsAECEnv(ZooEnvironment[Game], AECEnv[str, dict[str, Any], Any]):
    @takes(SelfPlaySettings)
    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        """One agent for each player and ghost slot."""
        given = {"render_mode": render_mode, **settings}
        engine = Engine(PACS, BatchOptions(axes=2), 2, defaults(SelfPlaySettings), given)
        white = PACS.player_names(engine.layout["extent"]["players"], 1)
        names = [name.replace("white", team) for name in white for team in TEAMS]
        self._seat(engine, names, is_parallel=False)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._shown, info = self._reset(seed, options)
        self._position = self.game
        self.agents = self._position.names
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {name: one_info(info, (0, _team(name))) for name in self.agents}
        vars(self).pop("_skip_agent_selection", None)
        self.agent_selection = self._position.to_act or self.agents[0]
        self._show()

    def observe(self, agent: str) -> dict[str, Any]:
        if "_position" not in vars(self):
            raise ResetNeeded("there is no game yet: call reset() first")
        engine = self._engine
        if engine.settings["obs"] == "destinations" and agent == self._position.to_act:
            # Only the batch has the player's memory.
            own = {key: rows[:, _team(agent)].copy() for key, rows in self._shown.items()}
            return self._observation(own, 0)
        modes, extent = PACS.modes(engine.settings), tuple(engine.layout["extent"].values())
        return self._observation(observe(PACS.name, modes, extent, [self._position.view(agent)]), 0)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded("nobody is playing: call reset()")
        agent, batch = self.agent_selection, self._engine.batch
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        # The team without the go has its action ignored.
        actions = [[self._checked(agent, action)] * 2]
        (self._shown, info), rewards, _, _, _, results, _ = batch.step(actions)
        self._cumulative_rewards[agent] = 0.0
        self.rewards = {name: float(rewards[0, _team(name)]) for name in self.agents}
        self._accumulate_rewards()
        if info is not None:
            self.infos = {name: self._since_its_step(name, info, agent) for name in self.agents}
        elif results is not None:
            self.infos = {
                name: batch.describe(results[0, _team(name)].tolist()) for name in self.agents
            }
        if results is not None:
            self.terminations = dict.fromkeys(self.agents, True)
        self._position = self.game
        self.agent_selection = self._position.to_act or self.agents[0]
        self._show()

    def advice(self, strategy: str, partial: bool = False) -> Any:
        """The action of a built-in strategy for the selected agent. Ask at every step."""
        return self._advice(strategy, partial)[_team(self.agent_selection)]

    def action_masks(self) -> NDArray[np.int8]:
        """The flat mask of the selected agent."""
        mask: NDArray[np.int8] = self._engine.batch.masks()[0, _team(self.agent_selection)]
        return mask

    def _since_its_step(self, name: str, info: dict[str, Any], mover: str) -> dict[str, Any]:
        """Counts, the only arrays of an info, add up as rewards do."""
        now, before = one_info(info, (0, _team(name))), self.infos[name]
        if name == mover:
            return now
        return now | {key: before[key] + value for key, value in now.items() if np.ndim(value)}
