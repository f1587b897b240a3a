"""Many games, stepped by one native call."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from leprechaun._config.settings import check_names, defaults
from leprechaun._config.spaces import observation_space
from leprechaun._envs.base import Environment, GameT
from leprechaun._envs.engine import Engine
from leprechaun._envs.options import BatchOptions, BatchSettings, reset_options
from leprechaun._envs.per_game import PerGame
from leprechaun._games import Description
from leprechaun._replay import Replay

Arrays = dict[str, Any]
Flags = NDArray[np.bool_]
Seeds = int | Sequence[int | None] | None
Array = NDArray[np.generic]
Out = dict[str, Array] | tuple[dict[str, Array] | None, Array | None, Array | None, Array | None]
"""Arrays for the observations, or for those, the rewards, the terminations and the truncations."""


def _four_parts(out: Out) -> Sequence[object]:
    if isinstance(out, dict):
        return out, None, None, None
    if not isinstance(out, tuple | list) or len(out) != 4:
        raise TypeError(
            "out must be a dict of arrays for the observations, or the tuple "
            "(observations, rewards, terminated, truncated)"
        )
    return out


class NativeVectorEnv(PerGame, Environment[GameT], VectorEnv[Arrays, Any, Any]):
    """Many games of one agent. Arrays have the shape `(num_envs, ...)`."""

    _axes = 1

    def __init__(
        self,
        game: Description,
        num_envs: int,
        given: Mapping[str, Any],
        agents: int = 1,
        known: Mapping[str, Any] | None = None,
    ) -> None:
        own, known = defaults(BatchSettings), known or defaults(game.settings)
        check_names(given, {**known, **own})
        own |= {name: given[name] for name in own if name in given}
        mode = own["autoreset_mode"] = getattr(
            own["autoreset_mode"], "value", own["autoreset_mode"]
        )
        rest = {name: value for name, value in given.items() if name not in own}
        engine = Engine(game, BatchOptions(self._axes, num_envs, **own), agents, known, rest)
        self._attach(engine)
        self.num_envs, self.copy = int(num_envs), own["copy"]
        self.autoreset_mode = AutoresetMode(mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space: spaces.Space[Any] = observation_space(engine.layout)
        self.single_action_space = engine.actions.space()
        self._statuses = np.array(engine.layout["statuses"], dtype=object)
        self._seeds: Sequence[int] = ()
        self._is_seeded = False

    def __getattr__(self, name: str) -> Any:
        # The bounds of a batched space take more memory than the games, so they wait until used.
        if name not in ("observation_space", "action_space"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        setattr(self, name, batch_space(getattr(self, f"single_{name}"), self.num_envs))
        return getattr(self, name)

    @property
    def num_threads(self) -> int:
        return self._engine.batch.threads

    @property
    def np_random_seed(self) -> Any:
        """For each game, the seed that its stream of games began with."""
        return tuple(self._first_seeds())

    def _first_seeds(self) -> Sequence[int]:
        if not self._seeds:
            self._seeds = range(first := secrets.randbits(62), first + self.num_envs)
        return self._seeds

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None, out: Out | None = None
    ) -> tuple[Arrays, Arrays]:
        """`options` takes `"reset_mask"`, and `"games"`: a position for each game to start from.
        The observations are written to those of `out`."""
        chosen = reset_options(options, "reset_mask", "games")
        mask, games = chosen.get("reset_mask"), chosen.get("games")
        if not self._is_seeded and games is None:
            if seed is None:
                seed = self._first_seeds()[0]
            elif isinstance(seed, list | tuple) and len(seed) == self.num_envs:
                seed = [
                    fresh if own is None else own
                    for own, fresh in zip(seed, self._first_seeds(), strict=True)
                ]
        observations, info = self._engine.reset(
            seed, mask, games, None if out is None else _four_parts(out)[0]
        )
        self._note_seeds(seed, mask)
        self._show()
        rows = np.ones(self.num_envs, np.bool_) if mask is None else np.array(mask, np.bool_)
        return observations, {} if info is None else self._masked(info, rows)

    def _note_seeds(self, seed: Any, mask: Any) -> None:
        self._is_seeded = True
        if seed is None:
            return
        if not hasattr(seed, "__len__"):
            self._np_random = np.random.default_rng(seed)
            seed = range(int(seed), int(seed) + self.num_envs)
        if mask is not None or not isinstance(seed, range):
            rows = zip(
                seed,
                self._first_seeds(),
                [True] * self.num_envs if mask is None else mask,
                strict=True,
            )
            seed = [
                int(new) if is_reset and new is not None else old for new, old, is_reset in rows
            ]
        self._seeds = seed

    def step(
        self, actions: Any, out: Out | None = None
    ) -> tuple[Arrays, NDArray[np.float64], Flags, Flags, Arrays]:
        """Steps every game. With `out`, it writes to those arrays and returns them, and rewards may be
        float32."""
        engine = self._engine
        (observations, full), rewards, terminated, truncated, over, results, finals = (
            engine.batch.step(
                engine.actions.encode(actions), None if out is None else _four_parts(out)
            )
        )
        if full is not None:
            info = self._masked(full, np.ones(self.num_envs, np.bool_))
        else:
            info = {} if results is None else self._describe(results, terminated)
        info = self._complete(info, finals, over)
        self._show()
        return observations, rewards, terminated, truncated, info

    def action_masks(self) -> NDArray[np.int8]:
        """The current observations' masks."""
        return self._engine.batch.masks()

    def advice(self, strategy: str, partial: bool = False) -> Any:
        """The action of a built-in strategy in every game. Ask at every step, so that its memory keeps up.
        Without `partial`, it refuses a strategy whose play the actions cannot carry whole."""
        return self._engine.advice(strategy, partial)

    def game(self, index: int) -> GameT:
        """A copy of one game, hidden parts included."""
        game: GameT = self._engine.batch.game(index, False)
        return game

    def drawn(self, index: int) -> dict[str, Any]:
        """The board, the numbers and the players of one game."""
        return self._engine.drawn(index)

    @property
    def state_space(self) -> spaces.Box:
        """The space of one game's row of `state()`."""
        return self._state_space

    def state(self) -> NDArray[np.float32]:
        """Each game as one row of floats, for a centralised critic."""
        state: NDArray[np.float32] = self._engine.batch.state()["state"]
        return state

    def arrays(self) -> Arrays:
        """The raw pieces of every game, hidden ones included."""
        return self._engine.batch.arrays()

    def replay(self, index: int, previous: bool = False) -> Replay:
        """With `record=True` or `record=[index]`: that game so far, or the last that ended there."""
        return self._replay(index, previous)

    def render(self) -> Any:
        """A frame for each game. The window shows only the first."""
        if self.render_mode in (None, "human"):
            return self._render(0)
        return tuple(map(self._render, range(self.num_envs)))

    def close_extras(self, **kwargs: Any) -> None:
        self._close()

    def _masked(self, info: Arrays, rows: Flags) -> Arrays:
        """Lays an info out as Gymnasium does: a mask beside each key, and zeros for the games that lack
        it."""
        masked, others = {}, None if rows.all() else ~rows
        for name, values in info.items():
            if others is not None:
                values[others] = 0
            masked[name], masked[f"_{name}"] = values, rows.copy()
        return masked

    def _describe(self, results: NDArray[np.int64], ended: Flags) -> Arrays:
        status, *numbers = self._engine.layout["result_names"]
        info: Arrays = {status: np.empty(ended.shape, object), f"_{status}": ended.copy()}
        info[status][ended] = self._statuses[results[..., 0][ended]]
        for field, name in enumerate(numbers, 1):
            info |= {name: results[..., field].copy(), f"_{name}": ended.copy()}
        return info

    def _complete(self, info: Arrays, finals: Any, over: Flags) -> Arrays:
        """Adds what same-step autoreset tells of the games that have ended."""
        if finals is None:
            return info
        observations, full = finals
        last = np.empty(self.num_envs, object)
        rows = zip(*(array[over] for array in observations.values()), strict=True)
        last[over] = [dict(zip(observations, row, strict=True)) for row in rows]
        ended = {"final_obs": last, "_final_obs": over.copy(), "_final_info": over.copy()}
        if full is not None:
            return info | ended | {"final_info": self._masked(full, over)}
        return ended | {"final_info": info}
