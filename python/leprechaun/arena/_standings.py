"""What a tournament's rows say about its entrants."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from leprechaun._extras import require
from leprechaun._replay import Replay
from leprechaun._statistics import Estimate, mean, proportion, show
from leprechaun.arena._plan import Plan, Row, counts_in
from leprechaun.arena._playing import Dispatcher
from leprechaun.arena._ratings import rate
from leprechaun.arena._tables import Tabular
from leprechaun.text._minutes import notes, total

FIGURES = {"rank": ".2f", "win_rate": ".1%", "turns_to_win": ".1f", "rating": ".1f"}
HEADINGS = ["entrant", "games", "mean rank", "won", "turns to win", "rating"]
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
    """How often each error made it forfeit."""
    models: list[dict[str, Any]] = field(default_factory=list)
    """The settings of its language models."""
    counts: dict[str, int] = field(default_factory=dict)
    """Their calls, tokens and bad replies."""


class Standings(Tabular):
    """`rows` has a dict for each game, and `table` a `Standing` for each entrant, best rank first."""

    def __init__(self, plan: Plan, rows: list[Row]) -> None:
        self.rows = rows
        self._plan = plan

    @cached_property
    def table(self) -> list[Standing]:
        seats = range(self._plan.players)
        appearances: dict[str, list[tuple[Row, int]]] = defaultdict(list)
        for row in self.rows:
            for seat in seats:
                appearances[row[f"entrant_{seat}"]].append((row, seat))
        ratings = rate(self.rows, len(seats))
        standings = [
            _summarise(name, played, ratings[name], self._plan.game.times_wins)
            for name, played in appearances.items()
        ]
        return sorted(
            standings, key=lambda standing: (standing.rank.value, -standing.win_rate.value)
        )

    def replay(self, index: int | Mapping[str, Any]) -> Replay:
        """Plays the game of a row again, and checks that it ends in the same way. It takes the row, or
        its index. The game of a language model is read from `transcripts`."""
        if hasattr(index, "keys"):
            given: Any = index
            index = (
                given["index"] if given.get("tournament") == self._plan.identity else len(self.rows)
            )
            if not 0 <= index < len(self.rows) or given["seed"] != self.rows[index]["seed"]:
                raise ValueError("that row is of another tournament")
        return Dispatcher(self._plan).replay(self.rows[index])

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
        return [HEADINGS] + [
            [
                one.entrant,
                str(one.games),
                *(show(getattr(one, name), form) for name, form in FIGURES.items()),
            ]
            for one in self.table
        ]

    def _notes(self) -> list[str]:
        lines = []
        for one in (one for one in self.table if one.errors):
            errors = list(one.errors.items())
            causes = [
                f"{error} ({count})" if len(errors) > 1 else error
                for error, count in errors[:ERRORS_SHOWN]
            ]
            if others := sum(count for _, count in errors[ERRORS_SHOWN:]):
                causes.append(f"other errors ({others})")
            lines.append(
                f"{one.entrant} forfeited {sum(one.errors.values())} games: {'; '.join(causes)}"
            )
        for one in (one for one in self.table if one.models):
            lines += notes(one.entrant, one.models, one.counts)
        return lines


def _summarise(
    name: str, played: list[tuple[Row, int]], rating: Estimate, times_wins: bool
) -> Standing:
    wins = [(row, seat) for row, seat in played if row[f"status_{seat}"] == "won"]
    errors = Counter(row[f"error_{seat}"] for row, seat in played if row[f"error_{seat}"])
    models = json.loads(played[0][0].get(f"models_{played[0][1]}") or "[]")
    return Standing(
        entrant=name,
        games=len(played),
        rank=mean([(row["seed"], row[f"rank_{seat}"]) for row, seat in played]),
        win_rate=proportion(len(wins) / len(played), len({row["seed"] for row, _ in played})),
        turns_to_win=mean([(row["seed"], row[f"turn_{seat}"]) for row, seat in wins if times_wins]),
        rating=rating,
        errors=dict(errors.most_common()),
        models=models,
        counts=total(counts_in(row, seat) for row, seat in played) if models else {},
    )
