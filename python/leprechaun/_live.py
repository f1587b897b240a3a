"""A game that waits for a player from outside, such as a person at a page or a model in a trainer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from leprechaun._config.recipe import Referee
from leprechaun._config.settings import check_names, defaults
from leprechaun._games import Description
from leprechaun._native import Live
from leprechaun._parts import Order, Played
from leprechaun._play import Finished, recipe_of
from leprechaun._players.agents import Question
from leprechaun._players.members import Member, Seat, Traits
from leprechaun._players.seating import Seating, each_seat, side_names


class _Asked(Exception):
    """Pauses the game. Its argument is the view that needs an answer."""


class _Left(Exception):
    """Its argument is the reason for the forfeit."""


class _Outsider(Member, Seat):
    """The seat of the outside player. It is batched, so it is asked before a round changes anything."""

    is_batched, traits = True, Traits(is_batched=True)

    def __init__(self, name: str) -> None:
        self.name, self.answers = name, list[object]()

    def seat(self, games: int, shared: dict[object, object]) -> Self:
        return self

    def __call__(self, questions: Sequence[Question]) -> list[object]:
        if not self.answers:
            ((_, _, (_, view, *_)),) = questions
            raise _Asked(view)
        return [self.answers.pop()]


def live_settings(game: Description, given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that say what is played and by whom: those `given`, and the defaults of the rest."""
    names = (game.board_setting, *game.numbers, *game.seat_settings, *game.outsider_settings)
    usual = defaults(game.settings) | dict(game.outsider_settings)
    check_names(given, known := {name: usual[name] for name in names})
    return known | dict(given)


class LiveGame:
    """After `start`, `view` is what the outside player must answer, or `None` once the game is over.

    Without a `referee`, an opponent's exception reaches the caller, and the game cannot go on.
    `wrap` may replace each of the other seats.
    """

    view: Any = None

    def __init__(
        self,
        game: Description,
        settings: Mapping[str, Any],
        seed: int,
        name: str,
        referee: Referee | None = None,
        wrap: Callable[[object], object] = lambda seat: seat,
    ) -> None:
        def judge(side: int, error: BaseException) -> str:
            if isinstance(error, _Left):
                return str(error)
            if referee is None or isinstance(error, _Asked):
                raise error
            return referee(side, error)

        self.game, self._seed, self._outsider = game, seed, _Outsider(name)
        self.side, players = game.with_outsider(self._outsider, settings)
        lineup = Seating(game, 1, is_environment=False).entries(players, "players")
        lineup = each_seat(lineup, lambda seat: seat if seat is self._outsider else wrap(seat))
        numbers = {name: settings[name] for name in game.numbers}
        self._recipe = recipe_of(game, settings[game.board_setting], lineup, numbers)
        self._native = Live(self._recipe._replace(referee=judge), seed)

    def start(self) -> None:
        self._answer()

    def so_far(self) -> Finished:
        position, drawn, forfeits = self._native.so_far()
        return Finished(position, self._seed, side_names(self.game, self._recipe, drawn), forfeits)

    def read(self, action: str) -> Order:
        """Reads an action of the text interface. One that cannot be played raises `ValueError`."""
        if self.view is None:
            raise ValueError("the game is over")
        return self.game.prompts.read(self.view, action)

    def play(self, order: Order, ends_go: bool = True) -> Played:
        """Unless it `ends_go`, a player that arrives with moves to spare is asked again."""
        first, answer = self.view, order.answer
        while answer is not None:
            played = Played(order, self.view, answer)
            self._answer(answer)
            answer = order.rest(self.view) if order.rest and self._is_in_the_go_of(first) else None
        if order.rest and ends_go and self._is_in_the_go_of(first):
            self._answer(self.read(self.game.prompts.PASS).answer)
        return played

    def leave(self, reason: str) -> None:
        """Forfeits, unless the game is over."""
        if self.view is not None:
            self._answer(_Left(reason))

    def _is_in_the_go_of(self, earlier: Any) -> bool:
        player = self.game.prompts.player
        now = self.view is not None and (self.view.turn, player(self.view))
        return now == (earlier.turn, player(earlier))

    def _answer(self, *answer: object) -> None:
        self._outsider.answers[:], self.view = answer, None
        try:
            self._native.play()
        except _Asked as asked:
            (self.view,) = asked.args
