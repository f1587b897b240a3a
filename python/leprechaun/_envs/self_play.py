"""Batches in which Python plays several sides."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space

from leprechaun._config.spaces import observation_space
from leprechaun._envs.base import GameT
from leprechaun._envs.batch import Arrays, Flags, NativeVectorEnv, Out, Seeds
from leprechaun._games import Description


class MultiAgentVectorEnv(NativeVectorEnv[GameT]):
    """Many games of several agents. Arrays have the shape `(num_envs, agents, ...)`.

    `terminated` is set on the one step on which an agent's game ends for it. `info["active"]`
    marks the agents that take part in the next step, and `info["game_over"]` the games that ended.
    Wrappers that keep a number for each environment know no axis for agents, and take `flat()`.
    """

    _axes = 2

    def __init__(
        self,
        game: Description,
        num_envs: int,
        agents: int,
        known: Mapping[str, Any],
        given: Mapping[str, Any],
    ) -> None:
        super().__init__(game, num_envs, given, agents, known)
        self.single_observation_space = batch_space(self.single_observation_space, self.num_agents)
        self.single_action_space = batch_space(self.single_action_space, self.num_agents)

    @property
    def num_agents(self) -> int:
        return self._engine.agents

    @property
    def active(self) -> Flags:
        """The agents that take part in the next step. The others' actions are ignored."""
        return self._engine.batch.active()

    def flat(self) -> "FlatVectorEnv":
        """The same games as a Gymnasium `VectorEnv`, with a row for each agent of each game."""
        return FlatVectorEnv(self)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None, out: Out | None = None
    ) -> tuple[Arrays, Arrays]:
        observations, info = super().reset(seed=seed, options=options, out=out)
        return observations, info | {
            "active": self.active,
            "game_over": np.zeros(self.num_envs, np.bool_),
        }

    def _complete(self, info: Arrays, finals: Any, over: Flags) -> Arrays:
        # Agents also leave games that go on, so results stay at the top in every step.
        if finals is not None:
            info = info | super()._complete(
                {key: array.copy() for key, array in info.items()}, finals, over
            )
        return info | {"active": self.active, "game_over": over}


class FlatVectorEnv(VectorEnv[Arrays, Any, Any]):
    """Row `game * agents + agent` of a self-play batch.

    All rows of a game end together, since they reset together. An agent that leaves early is paid at
    once, and then idles with `info["active"]` false. So an episode's return is the agent's own, and
    its length is the game's.
    """

    def __init__(self, games: MultiAgentVectorEnv[Any]) -> None:
        self.games, self._agents = games, games.num_agents
        self.num_envs = games.num_envs * self._agents
        self.metadata, self.render_mode = games.metadata, games.render_mode
        self.single_observation_space = observation_space(games._engine.layout)
        self.single_action_space = games._engine.actions.space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._results: Arrays = {}

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, Arrays]:
        """Seeds and positions are by game. A `reset_mask` is by row, and resets each game that it touches."""
        if options and "reset_mask" in options:
            options = options | {"reset_mask": self._by_game(options["reset_mask"]).any(axis=1)}
        observations, info = self.games.reset(seed=seed, options=options)
        self._forget_results((options or {}).get("reset_mask", ...))
        return _each(self._by_row, observations), self._flat_info(info)

    def step(self, actions: Any) -> tuple[Arrays, Any, Any, Any, Arrays]:
        observations, rewards, left, truncated, info = self.games.step(
            _each(self._by_game, actions)
        )
        over = info["game_over"]
        # Only those who were still playing are truncated.
        terminated = over[:, None] & (left | ~truncated)
        if not self.games._engine.layout["info"]:
            info = self._with_results_at_the_end(info, over)
        observations, rewards, terminated, truncated = (
            _each(self._by_row, each) for each in (observations, rewards, terminated, truncated)
        )
        return observations, rewards, terminated, truncated, self._flat_info(info)

    def action_masks(self) -> Any:
        return self._by_row(self.games.action_masks())

    def advice(self, strategy: str, partial: bool = False) -> Any:
        return _each(self._by_row, self.games.advice(strategy, partial))

    def render(self) -> Any:
        frames = self.games.render()
        return frames and tuple(frame for frame in frames for _ in range(self._agents))

    def close_extras(self, **kwargs: Any) -> None:
        self.games.close()

    def _with_results_at_the_end(self, info: Arrays, over: Flags) -> Arrays:
        """Holds an agent's result back until its row ends."""
        for name in filter(info.__contains__, self.games._engine.layout["result_names"]):
            values, left = info.pop(name), info.pop(f"_{name}")
            if name not in self._results:
                self._results |= {name: values, f"_{name}": left}
            self._results[name][left] = values[left]
            self._results[f"_{name}"] |= left
        if not over.any():
            return info
        results = {key: _blank_like(held) for key, held in self._results.items()}
        for key, held in self._results.items():
            results[key][over] = held[over]
        self._forget_results(over)
        return info | results | ({"final_info": results} if "final_info" in info else {})

    def _forget_results(self, games: Any) -> None:
        for held in self._results.values():
            held[games] = _blank_like(held)[games]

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


def _blank_like(array: Any) -> Any:
    return np.full_like(array, None if array.dtype == object else 0)


def _each(change: Callable[[Any], Any], value: Any) -> Any:
    return (
        {key: _each(change, part) for key, part in value.items()}
        if isinstance(value, Mapping)
        else change(value)
    )
