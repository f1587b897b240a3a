"""The answers of the opponents that Python runs, so that a game can be played again as it went."""

import contextlib
from collections.abc import Sequence

from leprechaun._documents import Fields
from leprechaun._play import forfeit
from leprechaun._players.agents import Question
from leprechaun._players.host import plain
from leprechaun._players.members import Seat
from leprechaun._players.processes import Failure


class Answers:
    """It gives the `stored` answers again, in their order, and then records new ones."""

    def __init__(self, stored: Sequence[Fields]) -> None:
        self.given, self._used = list(stored), 0

    def wrap(self, seat: object) -> object:
        """Bots and policies need no record, since the game's seed fixes their play."""
        if isinstance(seat, Seat) and not hasattr(seat, "modes"):  # only a policy's seat has them
            return _Recorded(seat, self)
        return seat

    def next(self, seat: Seat, question: Question) -> object:
        if self._used == len(self.given):
            self.given.append(_ask(seat, question))
        elif seat.traits.repeats:  # it is shown the view again, for its memory's sake
            with contextlib.suppress(OSError):
                _ask(seat, question)
        entry, self._used = self.given[self._used], self._used + 1
        if "error" in entry:
            return Failure(entry["error"])
        answer = entry.get("answer", NotImplemented)
        return tuple(answer) if isinstance(answer, list) else answer


def _ask(seat: Seat, question: Question) -> Fields:
    try:
        (answer,) = seat([question])  # type: ignore[operator]
        if isinstance(answer, BaseException):
            raise answer
        return {} if answer is NotImplemented else {"answer": plain(answer)}
    except BaseException as error:
        return {"error": forfeit(0, error)}


class _Recorded:
    is_batched = False

    def __init__(self, seat: Seat, answers: Answers) -> None:
        self._seat, self._answers = seat, answers

    def __call__(self, questions: Sequence[Question]) -> list[object]:
        return [self._answers.next(self._seat, question) for question in questions]
