"""CELL's settings, and what shared code needs to know of it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Annotated, Any, TypedDict

import numpy as np

from leprechaun._config.one_of import OneOf, as_one_of
from leprechaun._config.recipe import as_list
from leprechaun._config.settings import About, defaults
from leprechaun._envs.options import CommonSettings
from leprechaun._games import Actions, Answer, Description, Outcome, SeatT, Tape
from leprechaun.cell import _native
from leprechaun.cell._actions import ExactTrades

MapSource = _native.Map | str | PathLike[str]
Maps = MapSource | Sequence[MapSource] | OneOf[Any]
Number = int | OneOf[int]
FORFEITED_TRADE = [[-1] * 6, [0] * 6]


class Variants(TypedDict, total=False):
    goal: Annotated[Number, About(4, "The multiple of marbles that wins.")]
    max_rate: Annotated[float | OneOf[float], About(2.0, "Rates are uniform from 1 up to this.")]
    collision: Annotated[
        str | OneOf[str],
        About("scare", 'With "lottery", one of those who arrive together gets the trade.'),
    ]


class Settings(CommonSettings, Variants, total=False):
    map: Annotated[
        Maps, About("meadow", 'A name, a path, a Map or "generated", or a list or OneOf of them.')
    ]
    marbles: Annotated[Number, About(20, "What each player starts with, of each colour.")]
    leprechauns: Annotated[Number, About(5, "How many are on the board.")]
    max_turns: Annotated[Number, About(100, "The game ends after this turn.")]
    opponents: Annotated[
        Sequence[Any],
        About(("greedy",) * 3, "A player, or a OneOf of players and None, for each further seat."),
    ]
    obs: Annotated[
        str, About("board", f"One of {', '.join(name for name, *_ in _native.OBSERVATIONS)}.")
    ]
    trade: Annotated[str, About("auto", '"auto", "reserves", "portfolio" or "exact".')]
    trader: Annotated[
        Any, About("greedy", 'With trade="auto", the strategy that trades for the agent.')
    ]
    reward: Annotated[
        str | Mapping[str, float],
        About(
            "progress",
            '"progress", "win" or "rank", or weights over those and the counts of events.',
        ),
    ]
    illegal: Annotated[
        str, About("forfeit", 'What an illegal action leads to: "forfeit", "random" or "raise".')
    ]


SELF_PLAY = defaults(Settings) | {"opponents": ()}


class Cell(Description):
    name = "cell"
    board_setting = "map"
    default_board = "meadow"
    numbers = ("marbles", "leprechauns", "max_turns", *Variants.__annotations__)
    shaping_settings = ("obs", "trade")
    seat_settings = ("opponents",)
    settings = Settings
    versions = (
        {},
        # A trade pays a few hundredths of "progress", which a fresh critic's own noise would drown.
        {"obs": "centered", "map": "generated", "reward": {"progress": 20}, "info": "full"},
    )
    statuses = ("playing", "won", "stuck", "disqualified")
    taped_actions = ("moves", "trade")
    times_wins = True

    def encoding(self, settings: Mapping[str, Any]) -> dict[str, object]:
        return {name: settings[name] for name in ("obs", "trade", "trader")}

    def crowd(self, settings: Mapping[str, Any]) -> tuple[int, int]:
        seats = 1 + len(as_list(settings["opponents"])) if "opponents" in settings else 0
        return seats, max(as_one_of(settings.get("leprechauns", 0)).choices)

    def modes(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        trader = settings["trader"]
        if not isinstance(trader, str | PathLike | _native.Bot):
            raise TypeError(
                f"trader must be a strategy's name or a bot, not {type(trader).__name__}"
            )
        if trader == "greedy":
            trader = None  # the engine's own rule is greedy's
        elif settings["trade"] != "auto":
            raise ValueError(
                f"trader needs trade='auto': with {settings['trade']!r} the agent trades itself"
            )
        elif not isinstance(trader, _native.Bot):
            trader = _native.Bot(trader)
        return {name: settings[name] for name in ("obs", "trade", "illegal")} | {"trader": trader}

    def lineup(self, seated: Mapping[str, Any], learner: SeatT, agents: int) -> list[SeatT]:
        return [*[learner] * agents, *seated["opponents"]]

    def with_outsider(self, outsider: Any, settings: Mapping[str, Any]) -> tuple[int, list[Any]]:
        return 0, [outsider, *as_list(settings["opponents"])]

    def outcomes(self, game: _native.Game, forfeits: Mapping[int, str]) -> list[Outcome]:
        turns = [turn or game.turn for turn in game.exit_turn]
        marbles = game.sacks.sum(axis=1).tolist()
        errors = [forfeits.get(seat, "") for seat in range(len(turns))]
        return list(map(Outcome, game.ranks(), game.status, turns, marbles, errors))

    def answers(self, game: _native.Game, tape: Tape) -> list[Answer]:
        if game.phase == "move":
            moves = enumerate(next(tape)["moves"])
            return [Answer(seat, seat, move) for seat, move in moves if move is not None]
        trades = [(seat, next(tape)["trade"]) for seat in game.offers]
        return [
            Answer(seat, seat, tuple(map(np.array, trade)))
            for seat, trade in trades
            if trade != FORFEITED_TRADE
        ]

    def actions(self, modes: Mapping[str, Any], sizes: Sequence[int]) -> Actions:
        return ExactTrades(sizes) if modes["trade"] == "exact" else Actions(sizes)


CELL = Cell(_native, _native.Map)
