"""Which games a tournament is made of, and the record that each becomes."""

import hashlib
import itertools
import json
import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from leprechaun._config.recipe import as_list, pin_board
from leprechaun._config.settings import copied, defaults
from leprechaun._games import Description, Outcome
from leprechaun._native import __version__
from leprechaun._play import play_games, should_record
from leprechaun._players.members import Report
from leprechaun._text import printable
from leprechaun.arena import _schedule
from leprechaun.arena._entrants import Entrant, Field
from leprechaun.arena._schedule import Fixture, Kind, Table

VERSION = 3
MOST_RESULTS = 10_000_000
"""Games times seats."""
Row = dict[str, Any]
Settings = Mapping[str, object] | Sequence[Mapping[str, object]] | None


class Record(NamedTuple):
    """One game that has been played."""

    number: int
    table: Table
    seed: int
    outcomes: Sequence[Outcome]
    reports: Sequence[Report] = ()
    tape: bytes = b""
    """The game's replay, compressed. A game between native players needs none, since its seed fixes it."""
    release: str = __version__
    unsigned: str = ""
    """If the file did not record who its entrants were: the digest that its tournament had."""


class Rules:
    """All of a tournament but its entrants. What is wrong shows now, not an hour into the run."""

    def __init__(
        self,
        game: Description,
        maps: object,
        settings: Settings,
        seeds: int | Sequence[int],
        seats: int,
    ) -> None:
        self.game, self.seats = game, seats
        sources = as_list(game.default_board if maps is None else maps)
        choices = (
            [settings or {}] if settings is None or isinstance(settings, Mapping) else settings
        )
        self.seeds = _checked(seeds)
        if not (sources and choices and self.seeds):
            raise ValueError(
                "a tournament needs at least one map, one set of settings and one seed"
            )
        if not (hasattr(seats, "__index__") and 1 <= seats <= 256):
            raise ValueError(f"players must be from 1 to 256, not {seats!r}")
        self.boards = [pin_board(game, source) for source in sources]
        samples = [game.Board.load(board, 0) for board in self.boards]
        self.board_names = [
            printable(
                str(source)
                if isinstance(source, str | os.PathLike)
                else board.name or f"map {index}"
            )
            for index, (source, board) in enumerate(zip(sources, samples, strict=True))
        ]
        self.settings = [copied(dict(choice)) for choice in choices]
        self.settings_texts = [
            json.dumps(choice, sort_keys=True, default=lambda n: n.tolist())
            for choice in self.settings
        ]
        self.setups = list(itertools.product(range(len(sources)), range(len(choices))))
        for board, choice in itertools.product(self.boards, self.settings):
            play_games(game, board, [game.strategies[0]] * seats, choice, [], False)
        texts = [board.to_text() for board in samples]
        self.identity = [game.name, int(seats), self.board_names, self.settings_texts, texts]

    def full_size(self, entrants: int, kind: Kind) -> int:
        """An upper bound on the games of a full tournament."""
        rotations = 1 if kind == "first stays" and self.game.sides else self.seats
        lineups = _schedule.count_lineups(entrants, self.seats, kind)
        return lineups * rotations * len(self.setups) * len(self.seeds)

    def check_size(self, games: int) -> None:
        if games * self.seats > MOST_RESULTS:
            raise ValueError(
                f"these entrants, maps, settings and seeds make {games:,} games, and with {self.seats} "
                f"players the limit is {MOST_RESULTS // self.seats:,}: give fewer seeds, or sample with games"
            )


def _checked(given: Any) -> Sequence[int]:
    seeds, most = range(int(given)) if isinstance(given, Integral) else given, MOST_RESULTS + 1
    first = seeds[:most] if isinstance(seeds, range) else list(itertools.islice(seeds, most))
    if len(first) > MOST_RESULTS:
        raise ValueError(f"a tournament takes at most {MOST_RESULTS:,} seeds")
    for seed in [*first[:1], *first[-1:]] if isinstance(first, range) else first:
        if not isinstance(seed, Integral) or isinstance(seed, bool) or int(seed) < 0:
            raise ValueError(f"a seed must be a whole number, 0 or more, not {seed!r}")
    if not isinstance(first, range) and len({int(seed) % 2**64 for seed in first}) < len(first):
        raise ValueError("a seed is given twice, and would count twice")
    return first if isinstance(first, range) else list(map(int, first))


class Plan:
    def __init__(self, rules: Rules, field: Field, kind: Kind, games: int = 0) -> None:
        """`games` is the size of a sample."""
        self.rules, self.game, self.kind, self._games = rules, rules.game, kind, games
        self.entrants, self.left_out = list(dict.fromkeys(field.entrants)), field.left_out
        self.names = [printable(entrant.name) for entrant in self.entrants]
        self.counted = [
            *dict.fromkeys(name for each in self.entrants for name in each.traits.counted)
        ]
        places = list(map(self.entrants.index, field.entrants))
        seatings = [] if games else _schedule.seatings(places, rules.seats, kind)
        self.tables = [Table(*setup, seats) for setup in rules.setups for seats in seatings]
        self.identity = (
            "t" + hashlib.sha256(json.dumps([*rules.identity, kind]).encode()).hexdigest()[:11]
        )

    def seated(self, table: Table) -> list[Entrant]:
        return [self.entrants[seat] for seat in table.seats]

    def is_native(self, table: Table) -> bool:
        return all(self.entrants[seat].is_native for seat in table.seats)

    def is_taped(self, table: Table) -> bool:
        settings = defaults(self.game.settings) | self.rules.settings[table.settings]
        return not self.is_native(table) and should_record(None, settings.get("max_turns", 0))

    def usual(self, number: int) -> Fixture:
        """The game with this number, if no entrant has joined late. In a sample, its seats are still
        open."""
        setups, seeds = self.rules.setups, self.rules.seeds
        if self.tables:
            deal, table = divmod(number, len(self.tables))
            return self.tables[table], seeds[deal % len(seeds)]
        deal, setup = divmod(number // self.rules.seats, len(setups))
        return Table(*setups[setup], ()), seeds[deal % len(seeds)]

    def missing(self, stored: Mapping[int, Record]) -> dict[int, Fixture]:
        """The games still to play, by number. Stored games keep their numbers, and the others take the free
        ones."""
        if self.tables:
            done = {(record.table, record.seed) for record in stored.values()}
            every = ((table, seed) for seed in self.rules.seeds for table in self.tables)
            free = (number for number in itertools.count() if number not in stored)
            return dict(zip(free, (each for each in every if each not in done), strict=False))
        known = {number: record.table.seats for number, record in stored.items()}
        planned = _schedule.sample(len(self.entrants), self.rules.seats, self._games, known)
        usual = ((number, seats, *self.usual(number)) for number, seats in enumerate(planned))
        return {
            n: (table._replace(seats=seats), seed)
            for n, seats, table, seed in usual
            if n not in stored
        }

    def report(self, records: Sequence[Record], entrant: int) -> Report:
        seated = (
            zip(each.table.seats, each.reports, strict=False) for each in records if each.reports
        )
        return Report.total(report for seats in seated for who, report in seats if who == entrant)

    def row(self, record: Record) -> Row:
        """A game's row. It has columns for reports only if some player of the tournament reports."""
        table = record.table
        row = {
            "version": VERSION,
            "release": record.release,
            "tournament": record.unsigned or self.identity,
            "game": self.game.name,
            "index": record.number,
            "map": self.rules.board_names[table.board],
            "settings": self.rules.settings_texts[table.settings],
            "seed": record.seed,
        }
        for seat, (who, outcome) in enumerate(zip(table.seats, record.outcomes, strict=True)):
            row[f"entrant_{seat}"], row[f"rank_{seat}"] = self.names[who], outcome.rank
            row[f"status_{seat}"], row[f"turn_{seat}"] = outcome.status, outcome.turn
            row[f"score_{seat}"], row[f"error_{seat}"] = outcome.score, outcome.error
        for seat in range(len(table.seats)) if self.counted else ():
            settings, counts, _ = record.reports[seat] if record.reports else Report()
            row[f"models_{seat}"] = json.dumps(settings) if settings else ""
            row |= {f"{name}_{seat}": counts.get(name, 0) for name in self.counted}
        return row
