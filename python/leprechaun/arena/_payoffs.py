"""A game between players as a table in normal form."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from leprechaun._games import Outcome, game_called
from leprechaun._statistics import mean
from leprechaun.arena._entrants import Entrants, enrolled, entries_of
from leprechaun.arena._plan import Plan, Row, Rules, Settings
from leprechaun.arena._standings import Place, Standings
from leprechaun.arena._tournament import Options, play_out

MOST_SEATS, MOST_ENTRIES = 16, 10_000_000


@dataclass(frozen=True, eq=False)
class Payoffs:
    players: list[str]
    """The players' names, in the order of each axis."""
    table: NDArray[np.float64]
    """`table[a, b, ..., seat]` is that seat's mean payoff with `a` in seat 0, `b` in seat 1, and so on."""
    margins: NDArray[np.float64] = field(repr=False)
    """How far each entry's 95% interval reaches from it, on its longer side."""
    rows: list[Row] = field(repr=False)
    """A row for each game, as in a tournament's file."""
    notes: list[str] = field(default_factory=list)
    """Notes on forfeits, which count as games lost, and on the moves that were drawn for a language
    model."""


def payoffs(
    game: str,
    players: Entrants,
    *,
    seats: int = 2,
    maps: object = None,
    settings: Settings = None,
    seeds: int | Sequence[int] = 100,
    out: Place = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = True,
    move_seconds: float | None = None,
    trust: bool = False,
) -> Payoffs:
    """Plays every profile of the players: each way to fill the seats, with repeats, in any order.

    A game pays a seat the number of rivals that rank behind it, less those ahead, over the number of
    its rivals. In CELL, whose seats are alike, profiles that differ only in their order share their games.
    The other arguments are those of `tournament`.
    """
    options = Options(out, threads, ray, progress, move_seconds, None, trust)
    description = game_called(game)
    if not (hasattr(seats, "__index__") and 2 <= seats <= MOST_SEATS):
        raise ValueError(f"seats must be a whole number from 2 to {MOST_SEATS}, not {seats!r}")
    listed = entries_of(description, players)
    names = [entry.name for entry in listed]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{twice[0]} is given twice")
    if len(names) ** seats * seats > MOST_ENTRIES:
        raise ValueError(f"the table would have more than {MOST_ENTRIES:,} entries")
    rules = Rules(description, maps, settings, seeds, seats)
    rules.check_size(rules.full_size(len(names), "profiles"))
    with enrolled(description, listed, move_seconds) as entered:
        records = play_out(plan := Plan(rules, entered, "profiles"), options)

    def key(profile: Sequence[int], seat: int) -> tuple[tuple[int, ...], int]:
        """Identifies an entry of the table. Entries with one key share their games."""
        return (
            (tuple(profile), seat) if description.teams else (tuple(sorted(profile)), profile[seat])
        )

    samples = defaultdict(list)
    for record, seat in itertools.product(records, range(seats)):
        samples[key(record.table.seats, seat)].append(
            (str(record.seed), payoff(record.outcomes, seat))
        )
    entries = {}
    for (profile, part), paid in samples.items():
        # Payoffs add up to 0, so one player in seats that are alike gets exactly that.
        most = float(bool(description.teams) or len(set(profile)) > 1)
        deals, values = zip(*paid, strict=True)
        value, low, high = mean(deals, values, (-most, most))
        entries[profile, part] = value, max(value - low, high - value)
    table, margins = np.empty((2, *[len(plan.names)] * seats, seats))
    for profile in itertools.product(range(len(plan.names)), repeat=seats):
        table[profile], margins[profile] = np.transpose(
            [entries[key(profile, seat)] for seat in range(seats)]
        )
    standings = Standings(plan, records)
    return Payoffs(
        [each.name for each in plan.entrants], table, margins, standings.rows, standings._notes()
    )


def payoff(outcomes: Sequence[Outcome], seat: int) -> float:
    own = outcomes[seat].rank
    return sum((own < other.rank) - (own > other.rank) for other in outcomes) / (len(outcomes) - 1)
