"""Whether stored games are those of today's entrants, judged by playing some of them again.

No digest can find all that a Python player depends on, such as a file or a library's own state.
"""

import itertools
import math
import random
import time
import warnings
from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean, stdev

from leprechaun._players.workers import CRASHED, TOO_SLOW
from leprechaun.arena._entrants import Entrant
from leprechaun.arena._plan import Row
from leprechaun.arena._playing import Dispatcher
from leprechaun.arena._schedule import Chunk
from leprechaun.arena._workers import Venue

LEAST_GAMES = 16
"""Of each entrant. While they are quick, up to a quarter of its games are played."""
SECONDS_FOR_MORE_GAMES = 1
SECONDS_FOR_MORE_REPEATS = 20
CLEAR_SHIFT = 5
"""In standard errors, by which the results of an entrant with luck of its own must have moved."""


class Changed(ValueError):
    pass


def check_stored(
    dispatcher: Dispatcher,
    venue: Venue,
    stored: Mapping[int, Row],
    unsigned: Collection[int],
    source: object,
) -> None:
    """Raises `Changed`, or warns of entrants that cannot be checked. Games that are `unsigned` were
    stored without fingerprints."""
    trial = _Trial(dispatcher, venue, stored)
    trial.sample(unsigned)
    if not trial.differing():
        return
    trial.repeat()
    unseeded = trial.blamed(trial.varying())
    explained = {index for entrant in unseeded for index in trial.games[entrant]}
    changed = trial.blamed(trial.differing() - explained) or list(
        filter(trial.has_shifted, unseeded)
    )
    if changed:
        first = min(trial.differing().intersection(trial.games[changed[0]]))
        raise Changed(
            f"{source}: {_names(changed)} has changed since game {first} was played, "
            "which now ends differently. The file was left as it is"
        )
    warnings.warn(
        f"{source}: {_names(unseeded)} has luck that no seed fixes, so its stored games cannot be "
        "checked. They are kept: if it has changed, choose another file",
        stacklevel=4,
    )


def _names(entrants: list[Entrant]) -> str:
    return " or ".join(entrant.name for entrant in entrants)


class _Trial:
    """Stored games that have been played again, by their index."""

    def __init__(self, dispatcher: Dispatcher, venue: Venue, stored: Mapping[int, Row]) -> None:
        self._dispatcher, self._plan = dispatcher, dispatcher.plan
        self._venue, self._stored = venue, stored
        self._again: dict[int, list[Row]] = defaultdict(list)
        self.games: dict[Entrant, list[int]] = defaultdict(list)

    def sample(self, unsigned: Collection[int]) -> None:
        candidates, count = self._candidates(unsigned), LEAST_GAMES
        deadline = time.monotonic() + SECONDS_FOR_MORE_GAMES
        asked: set[int] = set()
        while True:
            chosen = {
                index
                for games in candidates.values()
                for index in games[: max(LEAST_GAMES, min(count, len(games) // 4))]
            }
            if chosen == asked:
                break
            self._play(chosen - asked, 1)
            asked, count = chosen, 2 * count
            if self.differing() or time.monotonic() > deadline:
                break
        for entrant, games in candidates.items():
            self.games[entrant] = [index for index in games if index in self._again]

    def repeat(self) -> None:
        """The fewer games differ, the more repeats it takes to rule out a rare stroke of luck."""
        deadline, repeats = time.monotonic() + SECONDS_FOR_MORE_REPEATS, 1
        while repeats == 1 or (
            repeats < min(32, 1000 ** (1 / len(self.differing())))
            and not self.varying()
            and time.monotonic() < deadline
        ):
            self._play(list(self._again), 3)
            repeats += 3

    def differing(self) -> set[int]:
        return {
            index
            for index, rows in self._again.items()
            if any(self._ending(row) != self._ending(self._stored[index]) for row in rows)
        }

    def varying(self) -> set[int]:
        return {
            index for index, rows in self._again.items() if len(set(map(self._ending, rows))) > 1
        }

    def blamed(self, games: set[int]) -> list[Entrant]:
        """Few entrants that between them sat in all these games. Those who are as likely all count."""
        blamed = []
        while games:
            shares = {
                entrant: fmean(index in games for index in own)
                for entrant, own in self.games.items()
                if own
            }
            likeliest = [entrant for entrant in shares if shares[entrant] == max(shares.values())]
            games = games.difference(*(self.games[entrant] for entrant in likeliest))
            blamed += likeliest
        return blamed

    def has_shifted(self, entrant: Entrant) -> bool:
        """Whether its ranks, turns or scores have moved by far more than its luck explains."""
        games = self.games[entrant]
        for figure in ("rank", "turn", "score") if len(games) >= LEAST_GAMES // 2 else ():
            columns = {index: f"{figure}_{self._seated(index).index(entrant)}" for index in games}
            shifts = [
                fmean(row[name] for row in self._again[index]) - self._stored[index][name]
                for index, name in columns.items()
            ]
            if abs(fmean(shifts)) > CLEAR_SHIFT * stdev(shifts) / math.sqrt(len(shifts)):
                return True
        return False

    def _candidates(self, unsigned: Collection[int]) -> dict[Entrant, list[int]]:
        """The games of each entrant that no fingerprint vouches for. Tables take turns."""
        if not unsigned and all(entrant.is_bot for entrant in self._plan.entrants):
            return {}
        tables: dict[int, list[int]] = defaultdict(list)
        for index in random.Random(0).sample(sorted(self._stored), len(self._stored)):
            tables[index % len(self._plan.tables)].append(index)
        steady: dict[Entrant, list[int]] = defaultdict(list)
        crashed: dict[Entrant, list[int]] = defaultdict(list)
        for index in itertools.chain.from_iterable(itertools.zip_longest(*tables.values())):
            if index is None or self._has_error(self._stored[index], TOO_SLOW):
                continue
            if self._plan.models(index % len(self._plan.tables)):
                continue  # its calls would be paid for again
            has_crashed = self._has_error(self._stored[index], CRASHED)
            if has_crashed and not self._dispatcher.needs_worker(index % len(self._plan.tables)):
                continue
            for entrant in dict.fromkeys(self._seated(index)):
                if not entrant.is_bot or (entrant.has_weights and index in unsigned):
                    (crashed if has_crashed else steady)[entrant].append(index)
        # A crash may be the machine's doing, and counts only where there is nothing else to go by.
        return {entrant: games[:2] for entrant, games in crashed.items()} | steady

    def _play(self, games: Collection[int], times: int) -> None:
        """Repeats go in one chunk, so that a generator that an entrant keeps has moved on."""
        deals: dict[int, list[int]] = defaultdict(list)
        for index in sorted(games):
            deal, table = divmod(index, len(self._plan.tables))
            deals[table] += [deal] * times
        chunks = [Chunk(table, each) for table, each in deals.items()]
        self._venue.play(chunks, len(games) * times, self._collect)

    def _collect(self, rows: list[Row]) -> None:
        for row in rows:
            if not self._has_error(row, TOO_SLOW):
                self._again[row["index"]].append(row)

    def _seated(self, index: int) -> list[Entrant]:
        return self._plan.seated(index % len(self._plan.tables))

    def _has_error(self, row: Row, reason: str) -> bool:
        return any(row[f"error_{seat}"].startswith(reason) for seat in range(self._plan.players))

    def _ending(self, row: Row) -> tuple[object, ...]:
        names = itertools.product(("rank", "status", "turn", "score"), range(self._plan.players))
        return tuple(row[f"{name}_{seat}"] for name, seat in names)
