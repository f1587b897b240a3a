"""Who sits where, and in which order the games are played."""

import itertools
import math
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Literal, NamedTuple

MOST_TABLES = 1_000_000
MOST_IN_A_CHUNK = 256
Seatings = Literal["rotations", "first stays", "profiles"]
"""All rotations of each lineup; those with the first entrant in seat 0; or lineups with repeats too."""


class Table(NamedTuple):
    """A board, a set of settings and an entrant for each seat, all by their index."""

    board: int
    settings: int
    seats: tuple[int, ...]


class Chunk(NamedTuple):
    """Games at one table. `deals` index the seeds."""

    table: int
    deals: list[int]


def lay_tables(
    names: Sequence[str], players: int, boards: int, settings: int, kind: Seatings
) -> list[Table]:
    count = len(names)
    choices = count + players - 1 if kind == "profiles" else count
    if boards * settings * math.comb(choices, min(choices, players)) * players > MOST_TABLES:
        raise ValueError(
            f"these entrants, maps and settings make more than {MOST_TABLES} games a seed"
        )
    if kind == "profiles":
        lineups = list(itertools.combinations_with_replacement(range(count), players))
    elif count >= players:
        lineups = list(itertools.combinations(range(count), players))
    else:
        shifts = range(count if players % count else 1)
        lineups = [tuple((shift + seat) % count for seat in range(players)) for shift in shifts]
    rotations = (lineup[shift:] + lineup[:shift] for lineup in lineups for shift in range(players))
    # A rotation that seats the same names again would only repeat a game.
    seatings = {tuple(names[entrant] for entrant in seats): seats for seats in rotations}
    kept = [seats for seats in seatings.values() if kind != "first stays" or seats[0] == 0]
    return list(itertools.starmap(Table, itertools.product(range(boards), range(settings), kept)))


def chunks(
    tables: int, deals: int, done: Container[int], parts: int, most: Callable[[int], int]
) -> Iterator[Chunk]:
    """The games that are left, in at least so many parts, early seeds first, so that some
    of them are a fair sample. `most(table)` is how many of its games may go together."""
    size = max(1, min(MOST_IN_A_CHUNK, tables * deals // parts))
    for start in range(0, deals, size):
        for table in range(tables):
            left = [
                deal
                for deal in range(start, min(start + size, deals))
                if deal * tables + table not in done
            ]
            step = min(size, most(table))
            yield from (
                Chunk(table, left[first : first + step]) for first in range(0, len(left), step)
            )
