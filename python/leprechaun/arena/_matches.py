"""One game in progress, asked and answered in the same way for CELL and PACS."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from leprechaun import cell, pacs
from leprechaun._loading import describe


class Outcome(NamedTuple):
    """How a game ended for one seat."""

    rank: int
    status: str
    turn: int
    score: int
    error: str = ""


class Question(NamedTuple):
    seat: int
    method: str
    arguments: tuple[Any, ...]


class Failure(NamedTuple):
    """Stands in for the answer of an entrant that raised."""

    error: str


class CellMatch:
    module = cell
    default_board = "meadow"
    ILLEGAL_TRADE = ([-1] * 6, [0] * 6)

    def __init__(self, board: Any, seats: int, settings: dict[str, Any], seed: int) -> None:
        self.game = cell.Game(board, seats, seed=seed, **settings)
        self.seed = seed
        self.errors = [""] * seats

    @staticmethod
    def load(board: Any) -> cell.Map:
        return cell.Map.load(board, 0)

    @staticmethod
    def play_natively(board: Any, bots: Sequence[Any], **settings: Any) -> list[list[Outcome]]:
        return [
            _cell_outcomes(result.game, [""] * len(bots))
            for result in cell.play_many(board, bots, **settings)
        ]

    def seat(self, bot: cell.Bot, seat: int) -> cell.Bot:
        return bot.seated(self.seed, seat)

    def questions(self) -> list[Question]:
        game = self.game
        if game.phase == "move":
            return [
                Question(seat, "move", (game.view(seat),))
                for seat, status in enumerate(game.status)
                if status == "playing"
            ]
        return [
            Question(seat, "trade", (game.view(seat), rates)) for seat, rates in game.offers.items()
        ]

    def answer(self, answers: dict[int, Any]) -> None:
        try:
            self._apply(self.game, answers)
        except (TypeError, ValueError):
            # Find out whose answers are malformed, by trying each alone.
            for seat, answer in answers.items():
                try:
                    self._apply(
                        self.game.copy(), dict.fromkeys(answers, Failure("")) | {seat: answer}
                    )
                except (TypeError, ValueError) as error:
                    answers[seat] = Failure(describe(error))
            self._apply(self.game, answers)
        for seat, answer in answers.items():
            if self.game.status[seat] == "disqualified":
                self.errors[seat] = (
                    answer.error if isinstance(answer, Failure) else f"illegal play: {answer}"
                )

    def _apply(self, game: cell.Game, answers: dict[int, Any]) -> None:
        forfeits = [seat for seat, answer in answers.items() if isinstance(answer, Failure)]
        if game.phase == "move":
            game.move([answers.get(seat) for seat in range(len(self.errors))], forfeits)
        else:
            game.trade(answers | dict.fromkeys(forfeits, self.ILLEGAL_TRADE))

    def outcomes(self) -> list[Outcome]:
        return _cell_outcomes(self.game, self.errors)


def _cell_outcomes(game: cell.Game, errors: list[str]) -> list[Outcome]:
    turns = [turn or game.turn for turn in game.exit_turn]
    return list(
        map(Outcome, game.ranks(), game.status, turns, game.sacks.sum(axis=1).tolist(), errors)
    )


class PacsMatch:
    module = pacs
    default_board = "orchard"

    def __init__(self, board: Any, seats: int, settings: dict[str, Any], seed: int) -> None:
        if seats != 2:
            raise ValueError(f"PACS has 2 players, not {seats}")
        self.game = pacs.Game(board, seed=seed, **settings)
        self.seed = seed
        self.errors = ["", ""]

    @staticmethod
    def load(board: Any) -> pacs.Maze:
        return pacs.Maze.load(board, 0)

    @staticmethod
    def play_natively(board: Any, bots: Sequence[Any], **settings: Any) -> list[list[Outcome]]:
        return [
            _pacs_outcomes(result.game, ["", ""])
            for result in pacs.play_many(board, *bots, **settings)
        ]

    def seat(self, bot: pacs.Bot, seat: int) -> pacs.Bot:
        return bot.seated(self.seed)

    def questions(self) -> list[Question]:
        name = self.game.to_act
        if name is None or any(self.errors):
            return []
        return [Question(int(name.startswith("black")), "move", (self.game.view(name),))]

    def answer(self, answers: dict[int, Any]) -> None:
        ((seat, answer),) = answers.items()
        if isinstance(answer, Failure):
            self.errors[seat] = answer.error
            return
        try:
            self.game.step(*answer) if isinstance(answer, tuple) else self.game.step(answer)
        except (TypeError, ValueError) as error:
            self.errors[seat] = describe(error)

    def outcomes(self) -> list[Outcome]:
        return _pacs_outcomes(self.game, self.errors)


def _pacs_outcomes(game: pacs.Game, errors: list[str]) -> list[Outcome]:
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
        outcomes.append(Outcome(1 + (own < other), status, game.turn, own[1], error))
    return outcomes


Match = CellMatch | PacsMatch
MATCHES: dict[str, type[Match]] = {"cell": CellMatch, "pacs": PacsMatch}
