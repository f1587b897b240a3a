"""What a tournament's rows say about its entrants."""

import math
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from leprechaun._extras import require
from leprechaun._players.members import Report
from leprechaun._replay import Replay
from leprechaun._statistics import Estimate, mean, proportion, show
from leprechaun.arena._entrants import close
from leprechaun.arena._plan import Plan, Record, Row
from leprechaun.arena._playing import replay_of
from leprechaun.arena._ratings import rate
from leprechaun.arena._tables import Tabular
from leprechaun.viewer._league import Board, Listed, write_league

Place = str | os.PathLike[str] | None
FIGURES = {"rank": ".2f", "win_rate": ".1%", "turns_to_win": ".1f", "rating": ".1f"}
HEADINGS = {"rank": "mean rank", "win_rate": "won", "turns_to_win": "turns to win"}
ERRORS_SHOWN = 3


@dataclass(frozen=True)
class Standing:
    entrant: str
    games: int
    rank: Estimate
    win_rate: Estimate
    turns_to_win: Estimate
    rating: Estimate
    errors: dict[str, int]
    """How often each error made the entrant forfeit."""
    models: list[dict[str, Any]] = field(default_factory=list)
    """The settings of its language models."""
    counts: dict[str, int] = field(default_factory=dict)
    """The models' calls, tokens and bad replies."""


class Standings(Tabular):
    """`rows` has a dict for each game, and `table` a `Standing` for each entrant, best rank first."""

    def __init__(self, plan: Plan, rows: list[Record], transcripts: Place = None) -> None:
        self._plan, self._records, self._transcripts = plan, rows, transcripts
        self.left_out = plan.left_out
        """For each file of a folder that did not load, why."""

    @cached_property
    def rows(self) -> list[Row]:
        return list(map(self._plan.row, self._records))

    @cached_property
    def table(self) -> list[Standing]:
        plan, records, standings = self._plan, self._records, []
        who = np.array([record.table.seats for record in records])
        ranks, statuses, turns, _, errors = zip(
            *(each for one in records for each in one.outcomes), strict=True
        )
        rank, turn = np.reshape(ranks, who.shape), np.reshape(turns, who.shape)
        won = np.reshape([status == "won" for status in statuses], who.shape)
        numbers = dict[int, int]()
        seeds = np.array([numbers.setdefault(record.seed, len(numbers)) for record in records])
        for index, rating in enumerate(rate(who, rank, seeds, len(plan.names))):
            games, seats = own = (who == index).nonzero()
            wins = won[own] & plan.game.times_wins
            report = plan.report(records, index) if plan.counted else Report()
            causes = Counter(
                filter(None, (errors[at] for at in (games * who.shape[1] + seats).tolist()))
            )
            standings.append(
                Standing(
                    entrant=plan.names[index],
                    games=len(games),
                    rank=mean(seeds[games], rank[own], (1, who.shape[1])),
                    win_rate=proportion(float(won[own].mean()), len(np.unique(seeds[games]))),
                    turns_to_win=mean(seeds[games][wins], turn[own][wins], (1, math.inf)),
                    rating=rating,
                    errors=dict(causes.most_common()),
                    models=list(report.settings),
                    counts=dict(report.counts),
                )
            )
        return sorted(
            standings, key=lambda standing: (standing.rank.value, -standing.win_rate.value)
        )

    def replay(self, index: int | Mapping[str, Any]) -> Replay:
        """The game of a row, or of a row's index."""
        if hasattr(index, "keys"):
            given: Any = index
            row = self._plan.row(self._records[index := int(given["index"]) % len(self._records)])
            if any(
                given[name] != row[name] for name in ("tournament", "index", "seed", "entrant_0")
            ):
                raise ValueError("that row is of another tournament")
        record = self._records[index]
        kept = Path(self._transcripts or "", f"{record.unsigned}-{record.number}.json")
        if self._transcripts is not None and record.unsigned and kept.exists():
            return Replay.load(kept)
        try:
            return replay_of(self._plan, record)
        finally:
            close(self._plan.seated(record.table) if not record.tape else ())

    def to_html(self, folder: str | os.PathLike[str]) -> Path:
        """Writes a leaderboard with replays of each entrant into a folder, and returns its first page."""
        games = {name: list[Listed]() for name in self._plan.names}
        for number, table, seed, outcomes, *_ in self._records:
            names = [self._plan.names[who] for who in table.seats]
            for name, outcome in dict(zip(names, outcomes, strict=True)).items():
                games[name].append(Listed(number, seed, names, outcome.rank, outcome.error))
        title = f"{self._plan.game.name.upper()}, {len(self._records):,} games"
        ranks, seats = [one.rank for one in self.table], self._plan.rules.seats
        board = Board(title, self._cells(), ranks, seats, self._notes(), games)
        return write_league(Path(folder), board, self.replay)

    def __getitem__(self, entrant: str) -> Standing:
        return {standing.entrant: standing for standing in self.table}[entrant]

    def to_pandas(self) -> Any:
        """`table` as a `DataFrame` by entrant. Each figure has its interval in `NAME_low` and `NAME_high`."""
        records = [
            {"entrant": one.entrant, "games": one.games, "forfeits": sum(one.errors.values())}
            | {
                name + end: value
                for name in FIGURES
                for end, value in zip(("", "_low", "_high"), getattr(one, name), strict=True)
            }
            | one.counts
            for one in self.table
        ]
        return require("pandas", "pandas").DataFrame(records).set_index("entrant")

    def _cells(self) -> list[list[str]]:
        shown = [name for name in FIGURES if name != "turns_to_win" or self._plan.game.times_wins]
        rows = [
            [
                one.entrant,
                str(one.games),
                *(show(getattr(one, name), FIGURES[name]) for name in shown),
            ]
            for one in self.table
        ]
        return [["entrant", "games", *(HEADINGS.get(name, name) for name in shown)], *rows]

    def _notes(self) -> list[str]:
        notes = [note for one in self.table for note in forfeits(one.entrant, one.errors)]
        for one in self.table:
            notes += Report(one.models, one.counts).notes(one.entrant)
        return notes + [f"{name} did not play: {why}" for name, why in self.left_out.items()]


def forfeits(name: str, errors: Mapping[str, int]) -> list[str]:
    """The note on an entrant's errors, if it has any."""
    listed = list(errors.items())
    causes = [
        f"{error} ({count})" if len(listed) > 1 else error for error, count in listed[:ERRORS_SHOWN]
    ]
    if others := sum(count for _, count in listed[ERRORS_SHOWN:]):
        causes.append(f"other errors ({others})")
    return [f"{name} forfeited {sum(errors.values())} games: {'; '.join(causes)}"] if errors else []
