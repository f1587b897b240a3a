"""A game between players as a table in normal form."""

import itertools
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._statistics import mean
from leprechaun.arena._plan import Plan, Row, as_deals, as_settings
from leprechaun.arena._tournament import check_resources, play_out

MOST_SEATS, MOST_ENTRIES = 16, 10_000_000


@dataclass(frozen=True, eq=False)
class Payoffs:
    players: list[str]
    """Their names, in the order of each axis."""
    table: NDArray[np.float64]
    """`table[a, b, ..., seat]` is that seat's mean payoff with `a` in seat 0, `b` in seat 1, and so on."""
    margins: NDArray[np.float64] = field(repr=False)
    """Half the width of each entry's 95% interval."""
    rows: list[Row] = field(repr=False)
    """One for each game, as in a tournament's file."""


def payoffs(
    game: str,
    players: Sequence[Any] | Mapping[str, Any],
    *,
    seats: int = 2,
    maps: Any = None,
    settings: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    seeds: int | Sequence[int] = 100,
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = True,
    move_seconds: float | None = None,
) -> Payoffs:
    """Plays every profile of the players: each way to fill the seats, with repeats, in any order.

    A game pays a seat the number of rivals that rank behind it, less those ahead, over the number of
    its rivals. Profiles that differ only in their order share their games. The other arguments are
    those of `tournament`.
    """
    check_resources(threads, ray, move_seconds)
    if not (isinstance(seats, Integral) and 2 <= seats <= MOST_SEATS):
        raise ValueError(f"seats must be a whole number from 2 to {MOST_SEATS}, not {seats!r}")
    deals = as_deals(seeds)
    plan = Plan(game, players, maps, as_settings(settings), deals, seats, move_seconds, "profiles")
    names = plan.names
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{twice[0]} is given twice")
    if len(names) ** seats * seats > MOST_ENTRIES:
        raise ValueError(f"the table would have more than {MOST_ENTRIES:,} entries")
    rows = play_out(plan, out, threads, ray, progress, "games")
    estimates = {key: mean(samples) for key, samples in _samples(plan, rows).items()}
    table, margins = np.empty((2, *[len(names)] * seats, seats))
    for profile in itertools.product(range(len(names)), repeat=seats):
        paid = [estimates[tuple(sorted(profile)), player] for player in profile]
        table[profile] = [each.value for each in paid]
        margins[profile] = [each.high - each.value for each in paid]
    return Payoffs(names, table, margins, rows)


def _samples(plan: Plan, rows: list[Row]) -> dict[tuple[tuple[int, ...], int], list[Any]]:
    """For each sorted profile and each player in it: its payoffs, each with its seed."""
    samples = defaultdict(list)
    for row in rows:
        seated = plan.tables[row["index"] % len(plan.tables)].seats
        for seat, player in enumerate(seated):
            samples[tuple(sorted(seated)), player].append((row["seed"], payoff(row, seat)))
    return samples


def payoff(row: Row, seat: int) -> float:
    ranks, own = (
        [rank for name, rank in row.items() if name.startswith("rank_")],
        row[f"rank_{seat}"],
    )
    return float(sum((own < other) - (own > other) for other in ranks) / (len(ranks) - 1))
