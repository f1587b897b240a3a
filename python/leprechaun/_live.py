"""A game that waits for a caller from outside, such as a trainer or a page."""

import queue
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from leprechaun._config.recipe import Referee
from leprechaun._config.settings import check_names, defaults
from leprechaun._games import Description
from leprechaun._parts import Order
from leprechaun._play import Finished, play_games


class _Left(Exception):
    pass


class _Guest:
    """The agent in the caller's seat. The game's thread holds only this."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.news: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def move(self, view: Any) -> Any:
        self.news.put(view)
        if isinstance(answer := self.answers.get(), _Left):
            raise answer
        return answer

    def trade(self, view: Any, rates: Any) -> Any:
        return self.move(view)

    def host(self, play: Callable[[], list[Finished]]) -> None:
        try:
            self.news.put(play()[0])
        except BaseException as error:
            self.news.put(error)


def live_settings(game: Description, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of an environment that say what is played and by whom, with their defaults."""
    names = (game.board_setting, *game.numbers, *game.seat_settings, *game.guest_settings)
    usual = defaults(game.settings) | dict(game.guest_settings)
    check_names(given, known := {name: usual[name] for name in names})
    return known | dict(given)


class LiveGame:
    """It runs in the loop of all whole games, on a thread that sleeps while `view` waits for its answer.
    Without a `referee`, an opponent's exception reaches whichever call was waiting."""

    view: Any = None
    finished: Finished | None = None

    def __init__(
        self,
        game: Description,
        settings: Mapping[str, Any],
        seed: int,
        name: str,
        referee: Referee | None = None,
    ) -> None:
        self.game, self._guest = game, _Guest(name)
        self.side, players = game.with_guest(self._guest, settings)
        board, numbers = settings[game.board_setting], {key: settings[key] for key in game.numbers}

        def judge(side: int, error: BaseException) -> str:
            if isinstance(error, _Left):
                return str(error)
            if referee is None:
                raise error
            return referee(side, error)

        def play() -> list[Finished]:
            return play_games(game, board, players, numbers, [seed], True, referee=judge)

        threading.Thread(target=self._guest.host, args=[play], daemon=True).start()
        weakref.finalize(self, self._guest.answers.put, _Left("it was dropped")).atexit = False
        self._wait()

    def read(self, action: str) -> Order:
        """An action of the text interface. One that cannot be played raises `ValueError`."""
        if self.view is None:
            raise ValueError("the game is over")
        return self.game.prompts.read(self.view, action)

    def play(self, order: Order, ends_go: bool = True) -> None:
        """Unless it `ends_go`, a player that arrives with moves to spare is asked again."""
        first, (answer, rest) = self.view, order
        self._answer(answer)
        while rest and self._is_in_the_go_of(first) and (answer := rest(self.view)):
            self._answer(answer)
        if rest and ends_go and self._is_in_the_go_of(first):
            self._answer(self.read(self.game.prompts.PASS).answer)

    def leave(self, reason: str) -> None:
        """Forfeits, unless the game is over."""
        if self.view is not None:
            self._answer(_Left(reason))

    def _is_in_the_go_of(self, first: Any) -> bool:
        player = self.game.prompts.player
        now = self.view is not None and (self.view.turn, player(self.view))
        return now == (first.turn, player(first))

    def _answer(self, answer: Any) -> None:
        self._guest.answers.put(answer)
        self._wait()

    def _wait(self) -> None:
        self.view = None
        news = self._guest.news.get()
        if isinstance(news, BaseException):
            raise news
        if isinstance(news, Finished):
            self.finished = news
        else:
            self.view = news
