"""Which games a tournament is made of, and the row that each becomes."""

import hashlib
import itertools
import json
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from leprechaun._config.recipe import as_list, pin_board
from leprechaun._config.settings import copied
from leprechaun._games import Outcome, game_called
from leprechaun._native import __version__
from leprechaun._play import play_games
from leprechaun._text import printable
from leprechaun.arena._entrants import Entrant, enrol
from leprechaun.arena._schedule import MOST_IN_A_CHUNK, Chunk, Seatings, chunks, lay_tables
from leprechaun.text._agent import COUNTS
from leprechaun.text._minutes import Models

VERSION = 3
Row = dict[str, Any]
Counts = Mapping[str, int]


def as_settings(given: Any) -> Sequence[Mapping[str, Any]]:
    return [given or {}] if given is None or isinstance(given, Mapping) else given


def as_deals(seeds: Any) -> Sequence[int]:
    if isinstance(seeds, Integral):
        return range(int(seeds))
    return seeds if isinstance(seeds, range) else list(seeds)


class Plan:
    transcripts: Path | None = None
    """The folder that keeps the games of language models."""
    parts = 8
    """Chunks for each worker, at least. More lose less to an interruption, and fewer make larger batches."""

    def __init__(
        self,
        game: str,
        entrants: Sequence[Any] | Mapping[str, Any],
        maps: Any,
        settings: Sequence[Mapping[str, Any]],
        seeds: Sequence[int],
        players: int | None,
        move_seconds: float | None,
        seatings: Seatings = "rotations",
    ) -> None:
        self.game, self.seeds, self.move_seconds = game_called(game), seeds, move_seconds
        self.entrants = enrol(self.game, entrants)
        self.names = [entrant.name for entrant in self.entrants]
        sources = as_list(self.game.default_board if maps is None else maps)
        self.boards = [pin_board(self.game, source) for source in sources]
        samples = [self.game.Board.load(board, 0) for board in self.boards]
        self.board_names = [
            os.fspath(source)
            if isinstance(source, str | os.PathLike)
            else board.name or f"map {index}"
            for index, (source, board) in enumerate(zip(sources, samples, strict=True))
        ]
        self.settings = [copied(dict(choice)) for choice in settings]
        self.settings_texts = [
            json.dumps(choice, sort_keys=True, default=lambda n: n.tolist())
            for choice in self.settings
        ]
        self.players = players if players is not None else self.game.sides or len(self.entrants)
        self._check()
        self.tables = lay_tables(
            self.names, self.players, len(self.boards), len(self.settings), seatings
        )
        texts = [board.to_text() for board in samples]
        identity = [game, self.names, self.players, self.board_names, self.settings_texts, texts]
        identity += [seatings] * (seatings == "profiles")
        self.identity = "t" + hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:11]

    def _check(self) -> None:
        """What is wrong shows now, not an hour into the run."""
        if not (self.boards and self.settings and self.seeds):
            raise ValueError(
                "a tournament needs at least one map, one set of settings and one seed"
            )
        seeds = [self.seeds[0], self.seeds[-1]] if isinstance(self.seeds, range) else self.seeds
        if bad := [
            seed
            for seed in seeds
            if not isinstance(seed, Integral) or isinstance(seed, bool) or int(seed) < 0
        ]:
            raise ValueError(f"a seed must be a whole number, 0 or more, not {bad[0]!r}")
        if not isinstance(self.seeds, range) and len({int(seed) % 2**64 for seed in seeds}) < len(
            seeds
        ):
            raise ValueError("a seed is given twice, and would count twice")
        for board, choice in itertools.product(self.boards, self.settings):
            play_games(
                self.game, board, [self.game.strategies[0]] * self.players, choice, [], False
            )

    def __len__(self) -> int:
        return len(self.tables) * len(self.seeds)

    def seated(self, table: int) -> list[Entrant]:
        return [self.entrants[seat] for seat in self.tables[table].seats]

    def is_native(self, table: int) -> bool:
        return all(entrant.is_bot for entrant in self.seated(table))

    def models(self, table: int | None = None) -> list[Models]:
        """At a table, or at any. Those in files are known once the files have been checked."""
        entrants = self.entrants if table is None else self.seated(table)
        return [entrant.models for entrant in entrants if entrant.models]

    def transcript(self, index: int) -> Path | None:
        """Where a game's replay is kept, with its `.jsonl` beside it."""
        is_kept = self.transcripts and self.models(index % len(self.tables))
        return Path(self.transcripts or "", f"{self.identity}-{index}.json") if is_kept else None

    def chunks(self, done: Container[int], workers: int) -> Iterator[Chunk]:
        def most(table: int) -> int:
            is_batched = any(entrant.is_batched for entrant in self.seated(table))
            is_cheap = self.is_native(table) or (is_batched and not self.models(table))
            return MOST_IN_A_CHUNK if is_cheap else 1

        return chunks(len(self.tables), len(self.seeds), done, self.parts * workers, most)

    def fixture(self, index: int) -> Row:
        """The columns of a game's row that are known before it is played."""
        deal, table = divmod(index, len(self.tables))
        board, choice, _ = self.tables[table]
        return {
            "version": VERSION,
            "release": __version__,
            "tournament": self.identity,
            "game": self.game.name,
            "index": index,
            "map": printable(self.board_names[board]),
            "settings": self.settings_texts[choice],
            "seed": int(self.seeds[deal]),
        }

    def row(self, index: int, outcomes: Sequence[Outcome], counts: Sequence[Counts] = ()) -> Row:
        """`counts` go by seat. Only a tournament with language models has columns for them."""
        row = self.fixture(index)
        for seat, (entrant, outcome) in enumerate(
            zip(self.seated(index % len(self.tables)), outcomes, strict=True)
        ):
            row[f"entrant_{seat}"] = printable(entrant.name)
            row[f"rank_{seat}"], row[f"status_{seat}"] = outcome.rank, outcome.status
            row[f"turn_{seat}"], row[f"score_{seat}"] = outcome.turn, outcome.score
            row[f"error_{seat}"] = printable(outcome.error[:500])
        for seat, entrant in enumerate(
            self.seated(index % len(self.tables)) if self.models() else ()
        ):
            row[f"models_{seat}"] = json.dumps(entrant.models.settings) if entrant.models else ""
            row |= {f"{name}_{seat}": counts[seat][name] if counts else 0 for name in COUNTS}
        return row


def counts_in(row: Row, seat: int) -> Counts:
    return {name: row[f"{name}_{seat}"] for name in COUNTS}
