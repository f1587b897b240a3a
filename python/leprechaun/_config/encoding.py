"""How a learner or a network sees a game and acts in it."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import gymnasium
import numpy as np
from numpy.typing import NDArray

from leprechaun._config.recipe import Choices, Recipe, board_choices, number_choices
from leprechaun._config.settings import check_names, defaults
from leprechaun._config.spaces import dict_of
from leprechaun._games import Actions, Description, Extent, Observation
from leprechaun._native import describe_encoding, extent, observe

if TYPE_CHECKING:
    from leprechaun._native import _Field

NO_ROOM: Extent = (0, 0, 0, 0)


class Labels(tuple[str, ...]):
    """The names of an array's planes, or of the numbers along its last axis."""

    def between(self, first: str, last: str) -> slice:
        """The slice from the label `first` to the label `last`, both included."""
        return slice(self.index(first), self.index(last) + 1)

    def starting(self, prefix: str) -> slice:
        found = [name for name in self if name.startswith(prefix)]
        return self.between(found[0], found[-1])


@dataclass(frozen=True)
class Encoding:
    game: Description
    settings: Mapping[str, object]
    """The settings that decide what is seen and how actions are read. Policy files and runs store them."""
    room: Extent = NO_ROOM
    """Arrays are padded to at least these sizes."""

    @classmethod
    def of(cls, game: Description, given: Mapping[str, object]) -> Self:
        """Makes the encoding from an environment's settings, most of which it ignores. It refuses wrong
        ones."""
        known = defaults(game.settings)
        check_names(given, known)
        modes = cls(game, settings := game.encoding(known | dict(given))).modes
        return cls(game, settings, _room(game, given, modes))

    @classmethod
    def of_environment(cls, game: Description, given: Mapping[str, object]) -> Self:
        """As `of`, but padded exactly as an environment with these settings is."""
        return cls.of(game, defaults(game.settings) | dict(given))

    @functools.cached_property
    def modes(self) -> dict[str, object]:
        """The settings as the native code takes them."""
        unseated = dict.fromkeys(self.game.seat_settings)
        return self.game.modes({**defaults(self.game.settings), **self.settings, **unseated})

    @property
    def obs(self) -> str:
        return str(self.settings["obs"])

    @property
    def observation(self) -> Observation:
        return self.game.observations[self.obs]

    @functools.cached_property
    def actions(self) -> Actions:
        return self.game.actions(self.modes, self._described[1])

    @property
    def fields(self) -> "list[_Field]":
        return self._described[0]

    def spaces(self) -> tuple[gymnasium.spaces.Dict, gymnasium.Space[object]]:
        """The observation space and the action space."""
        return dict_of(self.fields), self.actions.space()

    def labels(self, key: str) -> Labels:
        (field,) = (field for field in self.fields if field["name"] == key)
        return Labels(label["name"] for label in field["labels"])

    def observe(self, views: Sequence[object]) -> dict[str, NDArray[np.generic]]:
        return observe(self.game.name, self.modes, self.room, views)

    def misfit(self, changes: Mapping[str, object]) -> str | None:
        """The first of these settings that a network for this encoding could not take."""
        shaping = (name for name in self.game.shaping_settings if name in changes)
        return next((name for name in shaping if changes[name] != self.settings[name]), None)

    @functools.cached_property
    def _described(self) -> "tuple[list[_Field], list[int]]":
        return describe_encoding(self.game.name, self.modes, self.room)


def _room(game: Description, given: Mapping[str, object], modes: dict[str, object]) -> Extent:
    """The sizes to pad to. Only the `given` settings count, so that arrays otherwise fit the games at
    hand."""
    boards = board_choices(game, given.get(game.board_setting, game.default_board))
    numbers = {name: given[name] for name in game.size_numbers if name in given}
    lineup = [Choices.of(game.Bot(game.strategies[0]))] * (game.sides or 1)
    recipe = Recipe(game.name, boards, number_choices(numbers), lineup, modes)
    (height, width, players, _), has_board = extent(recipe), game.board_setting in given
    seats, pieces = game.crowd(given)
    return height * has_board, width * has_board, max(seats, players * bool(numbers)), pieces


@functools.cache
def usual_encoding(game: Description, **settings: str | bool) -> Encoding:
    return Encoding.of(game, settings)
