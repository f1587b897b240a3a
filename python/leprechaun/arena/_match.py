"""One game in progress, asked and answered in the same way whatever the game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Outcome(NamedTuple):
    """How a game ended for one seat."""

    rank: int
    status: str
    turn: int
    score: int
    error: str = ""


class Question(NamedTuple):
    seat: int
    player: int
    """Differs from the seat where that is a team's."""
    method: str
    arguments: tuple[Any, ...]
    """The first is the view."""


class Failure(NamedTuple):
    """Stands in for the answer of an entrant that gave none."""

    error: str


class Match(ABC):
    statuses: Sequence[str]
    times_wins = False
    """Whether the turn of a win is worth reporting."""
    game: Any

    def __init__(self, board: Any, seats: int, settings: Mapping[str, Any], seed: int) -> None:
        self.seed, self.errors = seed, [""] * seats
        self.game = self.deal(board, seats, settings, seed)

    @staticmethod
    @abstractmethod
    def deal(board: Any, seats: int, settings: Mapping[str, Any], seed: int) -> Any: ...

    @staticmethod
    @abstractmethod
    def outcomes(game: Any, errors: Sequence[str]) -> list[Outcome]: ...

    @abstractmethod
    def seat(self, bot: Any, seat: int) -> Any:
        """A copy of a bot that plays as it would natively."""

    @abstractmethod
    def questions(self) -> list[Question]:
        """None once the game is over, and at most one for each seat."""

    @abstractmethod
    def answer(self, answers: dict[int, Any]) -> None:
        """By seat. A `Failure`, or an answer that makes no sense, forfeits."""

    @staticmethod
    def stand_in(method: str) -> Any:
        """The bot that answers for an agent without that method, if it is optional."""
        return None
