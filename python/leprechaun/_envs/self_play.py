"""Batches in which Python plays several sides."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space

from leprechaun._envs.base import GameT
from leprechaun._envs.batch import Arrays, Flags, NativeBatch, Seeds
from leprechaun._envs.spaces import observation_space
from leprechaun._games import Description


class MultiAgentVectorEnv(NativeBatch[GameT]):
    """Many games of several agents. Arrays have the shape `(num_envs, agents, ...)`.

    `terminated` is set on the one step on which an agent's game ends for it. `info["active"]`
    marks the agents that take part in the next step, and `info["game_over"]` the games that ended.
    Gymnasium's wrappers know no axis for agents, and take `flat()`.
    """

    _axes = 2
    spec = None
    closed = False

    def __init__(
        self,
        game: Description,
        num_envs: int,
        agents: int,
        known: Mapping[str, Any],
        given: Mapping[str, Any],
    ) -> None:
        super().__init__(game, num_envs, agents, known, given)
        self.single_observation_space = batch_space(self.single_observation_space, self.num_agents)
        self.single_action_space = batch_space(self.single_action_space, self.num_agents)

    @property
    def num_agents(self) -> int:
        return self._engine.agents

    @property
    def active(self) -> Flags:
        """The agents that take part in the next step. The others' actions are ignored."""
        return self._engine.batch.active()

    @property
    def unwrapped(self) -> Self:
        return self

    @property
    def np_random(self) -> np.random.Generator:
        self._np_random = self._np_random or np.random.default_rng()
        return self._np_random

    def flat(self) -> "FlatVectorEnv":
        """The same games as a Gymnasium `VectorEnv`, with a row for each agent of each game."""
        return FlatVectorEnv(self)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, Arrays]:
        observations, info = super().reset(seed=seed, options=options)
        return observations, info | {
            "active": self.active,
            "game_over": np.zeros(self.num_envs, np.bool_),
        }

    def close(self, **kwargs: Any) -> None:
        self.close_extras()
        self.closed = True

    def _complete(self, info: Arrays, finals: Any, over: Flags) -> Arrays:
        # Agents also leave games that go on, so results stay at the top in every step.
        if finals is not None:
            info = info | super()._complete(
                {key: array.copy() for key, array in info.items()}, finals, over
            )
        return info | {"active": self.active, "game_over": over}


class FlatVectorEnv(VectorEnv[Arrays, Any, Any]):
    """Row `game * agents + agent` of a self-play batch. An agent that has left its game gets no
    reward until the next one starts, and `info["active"]` is false for it."""

    def __init__(self, games: MultiAgentVectorEnv[Any]) -> None:
        self.games, self._agents = games, games.num_agents
        self.num_envs = games.num_envs * self._agents
        self.metadata, self.render_mode = games.metadata, games.render_mode
        self.single_observation_space = observation_space(games._engine.layout)
        self.single_action_space = games._engine.actions.space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, Arrays]:
        """Seeds and positions are by game. A `reset_mask` is by row, and resets each game that it touches."""
        if options and "reset_mask" in options:
            options = options | {"reset_mask": self._by_game(options["reset_mask"]).any(axis=1)}
        observations, info = self.games.reset(seed=seed, options=options)
        return _each(self._by_row, observations), self._flat_info(info)

    def step(self, actions: Any) -> tuple[Arrays, Any, Any, Any, Arrays]:
        *arrays, info = self.games.step(_each(self._by_game, actions))
        observations, rewards, terminated, truncated = (
            _each(self._by_row, each) for each in arrays
        )
        return observations, rewards, terminated, truncated, self._flat_info(info)

    def action_masks(self) -> Any:
        return self._by_row(self.games.action_masks())

    def advice(self, strategy: str) -> Any:
        return _each(self._by_row, self.games.advice(strategy))

    def render(self) -> Any:
        frames = self.games.render()
        return frames and tuple(frame for frame in frames for _ in range(self._agents))

    def close_extras(self, **kwargs: Any) -> None:
        self.games.close()

    def _by_game(self, rows: Any) -> Any:
        rows = np.asarray(rows)
        if rows.shape[:1] != (self.num_envs,):
            raise ValueError(
                f"expected a row for each of {self.num_envs} agents, not the shape {rows.shape}"
            )
        return rows.reshape(-1, self._agents, *rows.shape[1:])

    def _by_row(self, array: Any) -> Any:
        if array.ndim == 1:  # one value for the whole game
            return array.repeat(self._agents)
        return array.reshape(self.num_envs, *array.shape[2:])

    def _flat_info(self, info: Arrays) -> Arrays:
        flat: Arrays = _each(self._by_row, info)
        for row in flat.get("_final_obs", np.zeros(0)).nonzero()[0]:
            flat["final_obs"][row] = {
                key: values[row % self._agents] for key, values in flat["final_obs"][row].items()
            }
        return flat | {
            f"_{key}": np.ones(self.num_envs, np.bool_) for key in ("active", "game_over")
        }


def _each(change: Callable[[Any], Any], value: Any) -> Any:
    return (
        {key: _each(change, part) for key, part in value.items()}
        if isinstance(value, Mapping)
        else change(value)
    )
