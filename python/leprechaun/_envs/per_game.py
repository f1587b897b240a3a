"""A batch's answers for each of its games, as if they were environments of their own."""

from collections.abc import Sequence
from typing import Any

from gymnasium.utils import seeding

FOR_ALL_GAMES = ("action_masks", "advice", "arrays", "state")
BY_INDEX = ("drawn", "replay")
THE_SAME_FOR_ALL = (
    "entity_names",
    "feature_names",
    "metadata",
    "plane_names",
    "player_names",
    "render_mode",
    "spec",
    "state_space",
    "status_names",
)


class PerGame:
    """`call`, `get_attr` and `set_attr`, as `SyncVectorEnv` has them."""

    num_envs: int

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """What a method of that name returns for each game, or the value of that attribute."""
        return tuple(self._answers(name, range(self.num_envs), args, kwargs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Keeps a value of your own for each game. Settings change through `configure`."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise ValueError(
                f"expected {self.num_envs} values, one for each game, not {len(values)}"
            )
        for game, value in enumerate(values):
            self._note(name, game, value)

    def _note(self: Any, name: str, game: int, value: Any) -> None:
        if name in self._engine.settings or hasattr(self, name):
            raise AttributeError(
                f"{name} cannot be set for single games: use configure() and OneOf"
            )
        vars(self).setdefault("_notes", {}).setdefault(name, {})[game] = value

    def _has(self, name: str) -> bool:
        own = (
            "game",
            "render",
            "configure",
            "np_random",
            "np_random_seed",
            "observation_space",
            "action_space",
        )
        return name in (
            *FOR_ALL_GAMES,
            *BY_INDEX,
            *THE_SAME_FOR_ALL,
            *own,
            *vars(self).get("_notes", {}),
        )

    def _answers(self: Any, name: str, games: Sequence[int], args: Any, kwargs: Any) -> list[Any]:
        if not self._has(name):
            raise AttributeError(f"the games of a native batch have no {name!r} of their own")
        if name in FOR_ALL_GAMES:
            whole = getattr(self, name)(*args, **kwargs)
            if isinstance(whole, dict):
                return [{key: values[game] for key, values in whole.items()} for game in games]
            return [whole[game] for game in games]
        if name in (*BY_INDEX, "game"):
            return [getattr(self, name)(game, *args, **kwargs) for game in games]
        if name == "render":
            return [
                self._render(game) if self.render_mode != "human" or game == games[0] else None
                for game in games
            ]
        if name == "configure":
            if len(set(games)) < self.num_envs:
                raise ValueError(
                    "configure() is for all games of a batch: use OneOf to let them differ"
                )
            return [self.configure(*args, **kwargs)] * len(games)
        if name in ("np_random", "np_random_seed"):
            seeds = [self._first_seeds()[game] for game in games]
            return (
                seeds
                if name == "np_random_seed"
                else [seeding.np_random(seed)[0] for seed in seeds]
            )
        if name in THE_SAME_FOR_ALL or name in ("observation_space", "action_space"):
            return [getattr(self, name if name in THE_SAME_FOR_ALL else f"single_{name}")] * len(
                games
            )
        if missing := [game for game in games if game not in self._notes[name]]:
            raise AttributeError(f"game {missing[0]} has no {name!r}")
        return [self._notes[name][game] for game in games]
