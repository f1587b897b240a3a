"""A game of PACS under a tournament's referee."""

from collections.abc import Mapping, Sequence
from typing import Any

from leprechaun._players import describe
from leprechaun.arena import _match
from leprechaun.arena._match import Failure, Outcome, Question
from leprechaun.pacs._native import Bot, Game

STOP = 4


class Match(_match.Match):
    """A forfeit settles the score. The other team still has to play a copy of the game out, against
    one that stands still, since a team that would have failed too has not won."""

    statuses = ("won", "lost", "drawn", "disqualified")

    def __init__(self, board: Any, seats: int, settings: Mapping[str, Any], seed: int) -> None:
        super().__init__(board, seats, settings, seed)
        self._played: Game = self.game
        self._players = {name: player for player, name in enumerate(self.game.names)}

    @staticmethod
    def deal(board: Any, seats: int, settings: Mapping[str, Any], seed: int) -> Game:
        return Game(board, seed=seed, **settings)

    @staticmethod
    def outcomes(game: Game, errors: Sequence[str]) -> list[Outcome]:
        merits = [(not error, score) for error, score in zip(errors, game.score, strict=True)]
        outcomes = []
        for own, other, error in zip(merits, merits[::-1], errors, strict=True):
            status = (
                "disqualified"
                if error
                else "won"
                if own > other
                else "lost"
                if own < other
                else "drawn"
            )
            outcomes.append(
                Outcome(1 if status in ("won", "drawn") else 2, status, game.turn, own[1], error)
            )
        return outcomes

    def seat(self, bot: Bot, seat: int) -> Bot:
        return bot.seated(self.seed)

    def questions(self) -> list[Question]:
        while (name := self._played.to_act) and not all(self.errors):
            player = self._players[name]
            if not self.errors[player % 2]:
                return [Question(player % 2, player, "move", (self._played.view(name),))]
            self._played.step(STOP)
        return []

    def answer(self, answers: dict[int, Any]) -> None:
        ((seat, answer),) = answers.items()
        if not isinstance(answer, Failure):
            try:
                return (
                    self._played.step(*answer)
                    if isinstance(answer, tuple)
                    else self._played.step(answer)
                )
            except Exception as error:
                answer = Failure(describe(error))
        self.errors[seat], self._played = answer.error, self._played.copy()
