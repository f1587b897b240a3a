"""What the native code deals games from."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from leprechaun._config.one_of import as_one_of
from leprechaun._games import Description

Referee = Callable[[int, BaseException], str]
"""Gets a side and what its player raised. It returns the reason for a forfeit, or raises to end all games."""


class Choices(NamedTuple):
    """What one setting can be: as the user gave it, and as the native code takes it."""

    given: tuple[Any, ...]
    native: list[Any]
    weights: tuple[float, ...]

    @classmethod
    def of(cls, value: Any, prepare: Callable[[Any], Any] = lambda choice: choice) -> "Choices":
        one_of = as_one_of(value)
        return cls(one_of.choices, list(map(prepare, one_of.choices)), one_of.weights)


LEARNER, UNSWAPPED = Choices.of("agent"), Choices.of(False)


class Recipe(NamedTuple):
    game: str
    boards: Choices
    numbers: dict[str, Choices]
    lineup: list[Choices]
    modes: dict[str, Any]
    agents: int = 0
    reward: dict[str, float] = {}  # noqa: RUF012 (nothing changes it)
    full_info: bool = False
    seated: dict[str, Any] = {}  # noqa: RUF012
    """The entries of the lineup, by the setting that names them."""
    swapped: Choices = UNSWAPPED
    """Whether the agent plays the second side."""
    referee: Referee | None = None


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def is_generated(source: Any) -> bool:
    return isinstance(source, str) and source.split(":")[0] == "generated"


def pin_board(game: Description, source: Any) -> Any:
    """Reads a board's file now, so that copies and other machines do not need it."""
    board = game.Board.load(source, 0)
    return source if is_generated(source) else board


def board_choices(game: Description, boards: Any) -> Choices:
    return Choices.of(boards, lambda deck: [pin_board(game, source) for source in as_list(deck)])


def side_choices(game: Description, team: Any) -> Choices:
    def is_second(name: Any) -> bool:
        if not (isinstance(name, str) and name in game.teams):
            raise ValueError(f"team must be {' or '.join(game.teams)}, or a OneOf, not {name!r}")
        return name == game.teams[1]

    choices = Choices.of(team, is_second)
    return UNSWAPPED if choices.native == [False] else choices


def number_choices(numbers: Mapping[str, Any]) -> dict[str, Choices]:
    return {name: Choices.of(value) for name, value in numbers.items()}
