"""A game of CELL under a tournament's referee."""

from collections.abc import Mapping, Sequence
from typing import Any

from leprechaun._players import describe
from leprechaun.arena import _match
from leprechaun.arena._match import Failure, Outcome, Question
from leprechaun.cell._native import Bot, Game
from leprechaun.cell._policy import ENGINE_TRADER

ILLEGAL_TRADE = ([-1] * 6, [0] * 6)


class Match(_match.Match):
    statuses = ("playing", "won", "stuck", "disqualified")
    times_wins = True

    @staticmethod
    def deal(board: Any, seats: int, settings: Mapping[str, Any], seed: int) -> Game:
        return Game(board, seats, seed=seed, **settings)

    @staticmethod
    def outcomes(game: Game, errors: Sequence[str]) -> list[Outcome]:
        turns = [turn or game.turn for turn in game.exit_turn]
        return list(
            map(Outcome, game.ranks(), game.status, turns, game.sacks.sum(axis=1).tolist(), errors)
        )

    def seat(self, bot: Bot, seat: int) -> Bot:
        return bot.seated(self.seed, seat)

    @staticmethod
    def stand_in(method: str) -> Bot | None:
        return ENGINE_TRADER if method == "trade" else None

    def questions(self) -> list[Question]:
        game = self.game
        if game.phase == "move":
            playing = [seat for seat, status in enumerate(game.status) if status == "playing"]
            return [Question(seat, seat, "move", (game.view(seat),)) for seat in playing]
        return [
            Question(seat, seat, "trade", (game.view(seat), rates))
            for seat, rates in game.offers.items()
        ]

    def answer(self, answers: dict[int, Any]) -> None:
        try:
            self._apply(self.game, answers)
        except Exception:
            # Find out whose answers are malformed, by trying each alone.
            for seat, answer in answers.items():
                try:
                    self._apply(
                        self.game.copy(), dict.fromkeys(answers, Failure("")) | {seat: answer}
                    )
                except Exception as error:
                    answers[seat] = Failure(describe(error))
            self._apply(self.game, answers)
        status = self.game.status
        for seat, answer in answers.items():
            if status[seat] == "disqualified":
                self.errors[seat] = (
                    answer.error if isinstance(answer, Failure) else f"illegal play: {answer}"
                )

    def _apply(self, game: Game, answers: dict[int, Any]) -> None:
        forfeits = [seat for seat, answer in answers.items() if isinstance(answer, Failure)]
        if game.phase == "move":
            game.move([answers.get(seat) for seat in range(len(self.errors))], forfeits)
        else:
            game.trade(answers | dict.fromkeys(forfeits, ILLEGAL_TRADE))
