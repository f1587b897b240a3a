import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from leprechaun._files import exclusively
from leprechaun._players.workers import check_move_seconds
from leprechaun.arena._plan import Plan, Row, as_deals, as_settings
from leprechaun.arena._playing import Dispatcher
from leprechaun.arena._resuming import check_stored
from leprechaun.arena._standings import Standings
from leprechaun.arena._store import Store
from leprechaun.arena._workers import here, on_ray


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
    move_seconds: float | None = None,
    transcripts: str | os.PathLike[str] | None = None,
) -> Standings:
    """Plays every seating of the entrants on every map, with every set of settings and every seed.

    Args:
        game: `"cell"` or `"pacs"`.
        entrants: Players of any kind. A dict names them.
        maps: Maps or mazes, as the environments take them.
        settings: Keywords of `play`, or a list of such dicts.
        seeds: A list, or how many from 0.
        players: Seats at a CELL table. By default, one for each entrant.
        out: A `.csv` or `.parquet` file. Games that it already holds are kept, once some
            games of each Python entrant have been played again and have ended as they did.
        threads: Games at a time, natively or in worker processes. By default, one a core.
        ray: The address of a Ray cluster to play on instead.
        progress: Whether to show a progress bar.
        move_seconds: How long a Python entrant may take over one answer before it forfeits the game.
        transcripts: A folder for the replay and the transcript of each game with a language model.
    """
    check_resources(threads, ray, move_seconds)
    plan = Plan(game, entrants, maps, as_settings(settings), as_deals(seeds), players, move_seconds)
    plan.transcripts = None if transcripts is None else Path(transcripts)
    return Standings(plan, play_out(plan, out, threads, ray, progress, "games"))


def check_resources(threads: int | None, ray: str | None, move_seconds: float | None) -> None:
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"threads must be from 1 to 1024, not {threads}")
    if threads is not None and ray is not None:
        raise ValueError("threads is for this machine: on Ray, the cluster's own cores are used")
    check_move_seconds(move_seconds)


def play_out(
    plan: Plan,
    out: str | os.PathLike[str] | None,
    threads: int | None,
    ray: str | None,
    progress: bool,
    title: str,
) -> list[Row]:
    """All rows of a plan, in order. Those that `out` holds are kept, unless it raises `Changed`."""
    from rich.console import Console
    from rich.progress import Progress

    dispatcher = Dispatcher(plan)
    screen = Console(stderr=True)
    is_shown = progress and (screen.is_terminal or screen.is_jupyter)
    bar = Progress(console=screen, disable=not is_shown, transient=True)
    with (
        here(dispatcher, threads) if ray is None else on_ray(dispatcher, ray) as venue,
        contextlib.ExitStack() as held,
    ):
        # Refusals come before the lock, whose file stays.
        store = Store(plan, out)
        if plan.transcripts and not plan.models():
            raise ValueError("transcripts are kept of language models, and none takes part")
        if out is not None:
            held.enter_context(exclusively(out))
        if is_shown:  # an older rich ends even a hidden bar with an empty line
            held.enter_context(bar)
        store.read()
        if plan.transcripts:
            plan.transcripts.mkdir(parents=True, exist_ok=True)
        task = bar.add_task(title, total=len(plan), completed=len(store.rows))

        def collect(rows: list[Row]) -> None:
            store.add(rows)
            bar.update(task, completed=len(store.rows))

        try:
            check_stored(dispatcher, venue, store.rows, store.unsigned, out)
            left = len(plan) - len(store.rows)
            venue.play(plan.chunks(store.rows, venue.cores), left, collect)
        finally:
            store.save()
            for entrant in plan.entrants if out else ():
                entrant.note_memory()
    return [store.rows[index] for index in sorted(store.rows)]
