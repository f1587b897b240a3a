"""What a tournament's rows say about its entrants."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from leprechaun._replay import Replay
from leprechaun.arena._plan import Plan, Row

Z = 1.959964
"""Half the width of a 95% interval, in standard errors."""


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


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


class Standings:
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
        ratings = _rate(self.rows, seats)
        standings = [
            _summarise(name, played, ratings[name]) for name, played in appearances.items()
        ]
        return sorted(
            standings, key=lambda standing: (standing.rank.value, -standing.win_rate.value)
        )

    def replay(self, index: int) -> Replay:
        """Plays the game of that row again, and checks that it ends in the same way."""
        return self._plan.replay(self.rows[index])

    def __getitem__(self, entrant: str) -> Standing:
        return {standing.entrant: standing for standing in self.table}[entrant]

    def __repr__(self) -> str:
        def show(estimate: Estimate, form: str) -> str:
            return (
                "-"
                if math.isnan(estimate.value)
                else "{} ({} to {})".format(*(format(x, form) for x in estimate))
            )

        lines = [["entrant", "games", "mean rank", "won", "turns to win", "rating"]]
        for one in self.table:
            figures = [
                show(one.rank, ".2f"),
                show(one.win_rate, ".1%"),
                show(one.turns_to_win, ".1f"),
                show(one.rating, ".1f"),
            ]
            lines.append([one.entrant, str(one.games), *figures])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        text = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        for one in self.table:
            text += [
                f"{one.entrant} forfeited {count} games: {error}"
                for error, count in list(one.errors.items())[:3]
            ]
        return "\n".join(text)


def _summarise(name: str, played: list[tuple[Row, int]], rating: Estimate) -> Standing:
    wins = [(row, seat) for row, seat in played if row[f"status_{seat}"] == "won"]
    errors = Counter(row[f"error_{seat}"] for row, seat in played if row[f"error_{seat}"])
    return Standing(
        entrant=name,
        games=len(played),
        rank=_mean([(row["seed"], row[f"rank_{seat}"]) for row, seat in played]),
        win_rate=_proportion(len(wins) / len(played), len({row["seed"] for row, _ in played})),
        turns_to_win=_mean(
            [(row["seed"], row[f"turn_{seat}"]) for row, seat in wins if row["game"] == "cell"]
        ),
        rating=rating,
        errors=dict(errors.most_common()),
    )


def _mean(samples: Sequence[tuple[int, int]]) -> Estimate:
    """Games with one seed share their luck, so the seeds, not the games, count as independent."""
    if not samples:
        return Estimate(math.nan, math.nan, math.nan)
    mean = fmean(value for _, value in samples)
    residuals: dict[int, float] = defaultdict(float)
    for seed, value in samples:
        residuals[seed] += value - mean
    freedom = len(residuals) - 1
    if freedom == 0:
        return Estimate(mean, -math.inf, math.inf)
    error = math.sqrt(
        sum(residual**2 for residual in residuals.values()) * (freedom + 1) / freedom
    ) / len(samples)
    return Estimate(mean, mean - _student(freedom) * error, mean + _student(freedom) * error)


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t: from a table, then by its expansion, to within 1%."""
    if freedom <= 3:
        return (12.706, 4.303, 3.182)[freedom - 1]
    return Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)


def _proportion(share: float, seeds: int) -> Estimate:
    """Wilson's interval, as if each seed were one game."""
    pull = Z**2 / seeds
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))


def _rate(rows: Sequence[Row], seats: range) -> dict[str, Estimate]:
    from openskill.models import PlackettLuce

    if len(seats) < 2:
        return defaultdict(lambda: Estimate(math.nan, math.nan, math.nan))
    # Entrants do not change during a tournament, so no drift is added.
    model = PlackettLuce(tau=0.0)
    beliefs: dict[str, tuple[float, float]] = defaultdict(lambda: (model.mu, model.sigma))
    for row in rows:
        names = [row[f"entrant_{seat}"] for seat in seats]
        rated = model.rate(
            [[model.rating(*beliefs[name])] for name in names],
            [row[f"rank_{seat}"] for seat in seats],
        )
        for name in set(names):
            copies = [team[0] for other, team in zip(names, rated, strict=True) if other == name]
            beliefs[name] = fmean(copy.mu for copy in copies), fmean(copy.sigma for copy in copies)
    return {
        name: Estimate(mu, mu - Z * sigma, mu + Z * sigma) for name, (mu, sigma) in beliefs.items()
    }
