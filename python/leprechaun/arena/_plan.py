"""Which games a tournament is made of, and the row that each becomes."""

import hashlib
import itertools
import json
import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from leprechaun._faces.engine import as_list, is_generated
from leprechaun._loading import find_player
from leprechaun._replay import Replay, name_of
from leprechaun._text import printable
from leprechaun.arena._matches import MATCHES, Match, Outcome
from leprechaun.arena._referee import is_batched, referee

VERSION = 1
MOST_TABLES = 1_000_000
Row = dict[str, Any]


class Table(NamedTuple):
    """A map, a set of settings and an entrant for each seat, all by their index."""

    board: int
    settings: int
    seats: tuple[int, ...]


class Chunk(NamedTuple):
    """Games at one table. `deals` index the seeds."""

    table: int
    deals: list[int]


class Plan:
    def __init__(
        self,
        game: str,
        entrants: Sequence[Any] | Mapping[str, Any],
        maps: Any,
        settings: Sequence[Mapping[str, Any]],
        seeds: Sequence[int],
        players: int | None,
    ) -> None:
        if game not in MATCHES:
            raise ValueError(f"game must be one of {', '.join(MATCHES)}, not {game!r}")
        self.game, self.match, self.seeds = game, MATCHES[game], seeds
        self.names, self.entrants = self._enrol(entrants)
        sources = as_list(self.match.default_board if maps is None else maps)
        samples = [self.match.load(source) for source in sources]
        self.boards = [
            source if is_generated(source) else board
            for source, board in zip(sources, samples, strict=True)
        ]
        self.board_names = [
            os.fspath(source)
            if isinstance(source, str | os.PathLike)
            else board.name or f"map {index}"
            for index, (source, board) in enumerate(zip(sources, samples, strict=True))
        ]
        self.settings = [dict(choice) for choice in settings]
        self.settings_texts = [
            json.dumps(choice, sort_keys=True, default=lambda n: n.tolist())
            for choice in self.settings
        ]
        self.players = (
            players if players is not None else 2 if game == "pacs" else len(self.entrants)
        )
        if not (sources and settings and seeds):
            raise ValueError(
                "a tournament needs at least one map, one set of settings and one seed"
            )
        if not isinstance(seeds, range) and len(set(seeds)) < len(seeds):
            raise ValueError("a seed is given twice, and would count twice")
        # Bad settings show now, not an hour into the run.
        for board, choice in itertools.product(self.boards, self.settings):
            self.match(board, self.players, choice, min(seeds[0], seeds[-1]))
            self.match.play_natively(board, ["random"] * self.players, seeds=[], **choice)
        self.tables = self._lay_tables()
        identity = [
            game,
            self.names,
            self.players,
            self.board_names,
            self.settings_texts,
            [board.to_text() for board in samples],
        ]
        self.identity = "t" + hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:11]

    def _enrol(self, entrants: Sequence[Any] | Mapping[str, Any]) -> tuple[list[str], list[Any]]:
        if isinstance(entrants, str) or not entrants:
            raise ValueError(
                f"entrants must be a list or a dict that is not empty, not {entrants!r}"
            )
        named = (
            list(entrants.items())
            if isinstance(entrants, Mapping)
            else [(name_of(each), each) for each in entrants]
        )
        module, firsts, found = self.match.module, dict(named[::-1]), []
        for name, entrant in named:
            if entrant is not firsts[name] and entrant != firsts[name]:
                raise ValueError(f"two different entrants are called {name!r}: name them in a dict")
            entrant = os.fspath(entrant) if isinstance(entrant, os.PathLike) else entrant
            entrant = (
                find_player(entrant, module.STRATEGIES) if isinstance(entrant, str) else entrant
            )
            if not (
                isinstance(entrant, str)
                or callable(entrant)
                or hasattr(entrant, "move")
                or is_batched(entrant)
            ):
                raise TypeError(f"{name} is neither a strategy's name nor an agent with move(view)")
            found.append(module.bot(entrant) if isinstance(entrant, str) else entrant)
        return [str(name) for name, _ in named], found

    def _lay_tables(self) -> list[Table]:
        count, players = len(self.entrants), self.players
        boards = list(itertools.product(range(len(self.boards)), range(len(self.settings))))
        if len(boards) * math.comb(count, min(count, players)) * players > MOST_TABLES:
            raise ValueError(
                f"these entrants, maps and settings make more than {MOST_TABLES} games a seed"
            )
        if count >= players:
            lineups = list(itertools.combinations(range(count), players))
        else:
            shifts = range(count if players % count else 1)
            lineups = [tuple((shift + seat) % count for seat in range(players)) for shift in shifts]
        rotations = (
            lineup[shift:] + lineup[:shift] for lineup in lineups for shift in range(players)
        )
        # A rotation that seats the same names again would only repeat a game.
        seatings = {tuple(self.names[entrant] for entrant in seats): seats for seats in rotations}
        return [
            Table(board, choice, seats) for board, choice in boards for seats in seatings.values()
        ]

    def __len__(self) -> int:
        return len(self.tables) * len(self.seeds)

    def is_native(self, table: int) -> bool:
        return all(
            isinstance(self.entrants[seat], self.match.module.Bot)
            for seat in self.tables[table].seats
        )

    def chunks(self, done: Mapping[int, Row], workers: int) -> Iterator[Chunk]:
        """The games that are left, early seeds first, so that a part of them is a fair sample."""
        size = max(1, min(256, len(self) // (8 * workers)))
        for start, table in (
            (start, table)
            for start in range(0, len(self.seeds), size)
            for table in range(len(self.tables))
        ):
            deals = [
                deal
                for deal in range(start, min(start + size, len(self.seeds)))
                if deal * len(self.tables) + table not in done
            ]
            together = self.is_native(table) or any(
                is_batched(self.entrants[seat]) for seat in self.tables[table].seats
            )
            step = size if together else 1
            yield from (
                Chunk(table, deals[first : first + step]) for first in range(0, len(deals), step)
            )

    def play(self, chunk: Chunk, stop: Callable[[], bool] | None = None) -> list[Row]:
        """Once `stop()` is true, only the rows of finished games."""
        if self.is_native(chunk.table):
            board, choice, seats = self.tables[chunk.table]
            bots, seeds = (
                [self.entrants[seat] for seat in seats],
                [self.seeds[deal] for deal in chunk.deals],
            )
            results = self.match.play_natively(
                self.boards[board], bots, seeds=seeds, stop=stop, **self.settings[choice]
            )
        else:
            results = [match.outcomes() for match in self.referee(chunk)]
        return [
            self.row(chunk.table, deal, outcomes)
            for deal, outcomes in zip(chunk.deals, results, strict=False)
        ]

    def referee(self, chunk: Chunk, **extra: Any) -> list[Match]:
        board, choice, seats = self.tables[chunk.table]
        settings = self.settings[choice] | extra
        matches = [
            self.match(self.boards[board], self.players, settings, self.seeds[deal])
            for deal in chunk.deals
        ]
        referee(matches, [self.entrants[seat] for seat in seats])
        return matches

    def row(self, table: int, deal: int, outcomes: Sequence[Outcome]) -> Row:
        board, choice, seats = self.tables[table]
        row: Row = {
            "version": VERSION,
            "tournament": self.identity,
            "game": self.game,
            "index": deal * len(self.tables) + table,
            "map": printable(self.board_names[board]),
            "settings": self.settings_texts[choice],
            "seed": int(self.seeds[deal]),
        }
        for seat, (entrant, (rank, status, turn, score, error)) in enumerate(
            zip(seats, outcomes, strict=True)
        ):
            row[f"entrant_{seat}"] = printable(self.names[entrant])
            row[f"rank_{seat}"], row[f"status_{seat}"] = rank, status
            row[f"turn_{seat}"], row[f"score_{seat}"] = turn, score
            row[f"error_{seat}"] = printable(error[:500])
        return row

    def replay(self, row: Row) -> Replay:
        deal, table = divmod(row["index"], len(self.tables))
        (match,) = self.referee(Chunk(table, [deal]), record=True)
        if self.row(table, deal, match.outcomes()) != row:
            raise ValueError(
                f"game {row['index']} went differently this time: an entrant has changed, or is not seeded"
            )
        return Replay.of(match.game, [self.names[seat] for seat in self.tables[table].seats])

    def owns(self, row: Row) -> bool:
        ours = row["tournament"] == self.identity and 0 <= row["index"] < len(self)
        return bool(ours and row["seed"] == self.seeds[row["index"] // len(self.tables)])
