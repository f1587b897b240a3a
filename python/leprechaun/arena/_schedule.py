"""Who sits where in which game."""

import itertools
import math
import random
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

Kind = Literal["rotations", "first stays", "profiles", "sample"]
"""All rotations of each lineup; those with the first entrant in seat 0; lineups with repeats too; or the
rotations of some lineups."""


class Table(NamedTuple):
    """A board, a set of settings and an entrant for each seat, all by their index."""

    board: int
    settings: int
    seats: tuple[int, ...]


Fixture = tuple[Table, int]
"""A table and a seed."""


def count_lineups(entrants: int, seats: int, kind: Kind) -> int:
    return math.comb(entrants + seats - 1 if kind == "profiles" else max(entrants, seats), seats)


def seatings(places: Sequence[int], seats: int, kind: Kind) -> list[tuple[int, ...]]:
    """Yields the seatings of a table. `places` has each entrant as often as it was given."""
    if kind == "profiles":
        lineups = list(itertools.combinations_with_replacement(places, seats))
    elif (count := len(places)) >= seats:
        lineups = list(itertools.combinations(places, seats))
    else:
        shifts = range(count if seats % count else 1)
        lineups = [
            tuple(places[(shift + seat) % count] for seat in range(seats)) for shift in shifts
        ]
    # A rotation that seats the same entrants again would only repeat a game.
    rotations = dict.fromkeys(
        each[shift:] + each[:shift] for each in lineups for shift in range(seats)
    )
    return [each for each in rotations if kind != "first stays" or each[0] == 0]


def sample(
    entrants: int, seats: int, games: int, stored: Mapping[int, tuple[int, ...]]
) -> list[tuple[int, ...]]:
    """The seats of each game. A lineup plays its rotations in a row, and is made of those who have played
    least, and of those the ones who have met least. A lineup of which a game is `stored` stands, so a run
    resumes as it would have gone on, and a late entrant plays until it has caught up."""
    known = {
        index // seats: each[-(index % seats) :] + each[: -(index % seats)]
        for index, each in stored.items()
    }
    played, met = np.zeros(entrants), np.zeros((entrants, entrants))
    planned: list[tuple[int, ...]] = []
    least = max(games, 1 + max(stored, default=0))
    while len(planned) < least or np.ptp(played) > 1:
        if not (lineup := known.get(len(planned) // seats, ())):
            luck = random.Random(len(planned))
            cost = played * 1e9 + [luck.random() for _ in range(entrants)]
            for _ in range(seats):
                lineup += (chosen := int(cost.argmin()),)
                cost += met[chosen]
                cost[chosen] += 1e18
        np.add.at(played, list(lineup), 1)
        met[np.ix_(lineup, lineup)] += 1
        planned += [lineup[shift:] + lineup[:shift] for shift in range(seats)]
    return planned[:least] if len(planned) < least + seats else planned
