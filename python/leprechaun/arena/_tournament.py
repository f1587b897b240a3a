import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

from leprechaun.arena._plan import Plan, Row
from leprechaun.arena._standings import Standings
from leprechaun.arena._store import Store
from leprechaun.arena._workers import run_here, run_on_ray


def tournament(
    game: str,
    entrants: Sequence[Any] | Mapping[str, Any],
    *,
    maps: Any = None,
    settings: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    seeds: int | Sequence[int] = 100,
    players: int | None = None,
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = True,
) -> Standings:
    """Plays every seating of the entrants on every map, with every set of settings and every seed.

    Args:
        game: `"cell"` or `"pacs"`.
        entrants: Strategies' names, bots, agents, classes of agents or policies. A dict names them.
        maps: Maps or mazes, as the environments take them.
        settings: Keywords of `play`, or a list of such dicts.
        seeds: A list, or how many from 0.
        players: Seats at a CELL table. By default, one for each entrant.
        out: A `.csv` or `.parquet` file. Games that it already holds are not played again.
        threads: For native games. By default, one a core.
        ray: The address of a Ray cluster to play on instead.
        progress: Whether to show a progress bar.
    """
    from rich.console import Console
    from rich.progress import Progress

    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"threads must be from 1 to 1024, not {threads}")
    choices = [settings or {}] if settings is None or isinstance(settings, Mapping) else settings
    plan = Plan(
        game,
        entrants,
        maps,
        choices,
        range(seeds)
        if isinstance(seeds, int)
        else seeds
        if isinstance(seeds, range)
        else list(seeds),
        players,
    )
    ledger = Ledger(plan, None if out is None else Store(out))
    console = Console(stderr=True)
    with Progress(console=console, disable=not progress, transient=True) as bar:
        task = bar.add_task("games", total=len(plan), completed=len(ledger.done))

        def collect(rows: list[Row]) -> None:
            ledger.add(rows)
            bar.update(task, completed=len(ledger.done))

        try:
            if ray is None:
                run_here(plan, ledger.done, collect, threads)
            else:
                run_on_ray(plan, ledger.done, collect, ray)
        finally:
            ledger.save()
    return Standings(plan, ledger.rows())


class Ledger:
    """The games played so far, saved often enough that a kill loses little."""

    def __init__(self, plan: Plan, store: Store | None) -> None:
        rows = store.read() if store else []
        if store and not all(map(plan.owns, rows)):
            raise ValueError(
                f"{store.path} holds games of another tournament, or other seeds: choose another file"
            )
        self.done: dict[int, Row] = {}
        self._store, self._saved, self._due = store, len(rows), time.monotonic()
        self.add(rows)

    def rows(self) -> list[Row]:
        return [self.done[index] for index in sorted(self.done)]

    def add(self, rows: list[Row]) -> None:
        if self._store:
            self._store.prepare(rows)
        self.done.update((row["index"], row) for row in rows)
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if self._store and len(self.done) != self._saved:
            start = time.monotonic()
            self._store.write(self.rows())
            self._saved = len(self.done)
            # The file is written whole, so the pauses grow with it.
            self._due = time.monotonic() + max(1.0, 10 * (time.monotonic() - start))
