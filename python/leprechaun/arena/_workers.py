"""Where games are played: on this machine's cores, or on a Ray cluster."""

import contextlib
import itertools
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from leprechaun._extras import require
from leprechaun._play import MOST_AT_ONCE
from leprechaun._players.members import Traits, traits_of
from leprechaun._players.processes import is_lost, usable_cores
from leprechaun.arena._entrants import close, programs
from leprechaun.arena._plan import Plan, Record
from leprechaun.arena._playing import Chunk, play
from leprechaun.arena._schedule import Fixture

Collect = Callable[[list[Record]], None]
CHUNKS_FOR_A_CORE, FEWEST_IN_A_MESSAGE, MOST_IN_A_BUNDLE = 8, 32, 4096


def _chunks(
    plan: Plan, fixtures: Mapping[int, Fixture], parts: int
) -> Iterator[tuple[Chunk, Traits]]:
    """Early seeds come first, so that some of the games are a fair sample. More parts lose less to an
    interruption, and fewer make larger batches."""
    tables, size = defaultdict(list), max(1, min(MOST_AT_ONCE, len(fixtures) // parts))
    if programs(plan.entrants):  # a message to a process costs as much as many answers
        size = max(size, min(FEWEST_IN_A_MESSAGE, len(fixtures) * CHUNKS_FOR_A_CORE // parts))
    for number, (table, _) in fixtures.items():
        tables[table].append(number)
    traits_at = {table: traits_of([each.player for each in plan.seated(table)]) for table in tables}
    for start in range(0, max(map(len, tables.values()), default=0), size):
        for table, numbers in tables.items():
            traits, taken = traits_at[table], numbers[start : start + size]
            step = (
                size if plan.is_native(table) or (traits.is_batched and traits.interleaves) else 1
            )
            for some in (taken[first : first + step] for first in range(0, len(taken), step)):
                yield Chunk(table, some, [fixtures[number][1] for number in some]), traits


def _connections(plan: Plan) -> int:
    return traits_of([entrant.player for entrant in plan.entrants]).connections


def _is_whole(record: Record) -> bool:
    """Whether a game counts. The signal that stops a run may have ended an agent's process too, which is no
    forfeit."""
    return not any(is_lost(outcome.error) for outcome in record.outcomes)


def play_here(
    plan: Plan,
    fixtures: Mapping[int, Fixture],
    collect: Collect,
    threads: int | None,
    is_kept: bool,
) -> None:
    """Threads play the native games, and those of agents with processes of their own. Other Python players
    stay on this thread, where Ctrl-C can reach them. Games that wait for a server need no core."""
    cores, stop, running = threads or usable_cores(), threading.Event(), set[Future[list[Record]]]()
    most, parts = _connections(plan), cores * (CHUNKS_FOR_A_CORE if is_kept else 1)
    connections = min(most, threads or most)
    for program in programs(plan.entrants):
        program.stop = stop

    def gather(at_most: int) -> None:
        while len(running) > at_most:
            for future in wait(running, 0.2, FIRST_COMPLETED).done:
                running.remove(future)
                if not stop.is_set():
                    collect(future.result())
                elif not future.exception():
                    collect(list(filter(_is_whole, future.result())))

    def play_one(chunk: Chunk) -> list[Record]:
        is_taped = is_kept and plan.is_taped(chunk.table)
        return [] if stop.is_set() else play(plan, chunk, is_taped, stop.is_set)

    with ThreadPoolExecutor(cores) as pool, ThreadPoolExecutor(connections or 1) as callers:
        try:
            for chunk, traits in _chunks(plan, fixtures, parts):
                if traits.needs_main_thread or (traits.connections and connections == 1):
                    collect(play_one(chunk))
                else:
                    running.add((callers if traits.connections else pool).submit(play_one, chunk))
                gather(at_most=2 * cores + connections)
            gather(at_most=0)
        except BaseException:
            stop.set()
            gather(at_most=0)
            raise


@contextlib.contextmanager
def connected(plan: Plan, address: str) -> Iterator[None]:
    ray = require("ray", "ray")
    if reason := traits_of([entrant.player for entrant in plan.entrants]).pinned:
        raise ValueError(f"{reason}, so it cannot be applied on Ray")
    with contextlib.ExitStack() as held:
        if not ray.is_initialized():
            ray.init(address=address, log_to_driver=False, logging_level="error")
            held.callback(ray.shutdown)
        yield


def play_on_ray(plan: Plan, fixtures: Mapping[int, Fixture], collect: Collect) -> None:
    ray = require("ray", "ray")
    # A lost node's games are played again elsewhere.
    task, shared = ray.remote(max_retries=20)(_play_on_a_node), ray.put(plan)
    cores, running = max(1, int(ray.cluster_resources().get("CPU", 1))), list[Any]()
    chunks = [chunk for chunk, _ in _chunks(plan, fixtures, cores * CHUNKS_FOR_A_CORE)]
    # An agent's process takes time to start, so a task that needs one gets many games.
    size = min(MOST_IN_A_BUNDLE, len(chunks) // (2 * cores) * bool(programs(plan.entrants))) or 1
    bundles = (chunks[first : first + size] for first in range(0, len(chunks), size))
    most = _connections(plan) or 2 * cores
    try:
        while True:
            room = most - len(running)
            running += [task.remote(shared, bundle) for bundle in itertools.islice(bundles, room)]
            if not running:
                return
            for stream in ray.wait(running, timeout=0.2)[0]:
                if (records := next(stream, None)) is None:
                    running.remove(stream)
                else:
                    collect(ray.get(records))
    finally:
        for stream in running:
            ray.cancel(stream)


def _play_on_a_node(plan: Plan, bundle: list[Chunk]) -> Iterator[list[Record]]:
    records, sent = [], time.monotonic()
    try:
        for chunk in bundle:
            records += play(plan, chunk, plan.is_taped(chunk.table))
            if time.monotonic() - sent > 0.2 or plan.counted:
                yield records
                records, sent = [], time.monotonic()
    finally:
        close(plan.entrants)  # Ray would kill a process that is left over
    yield records
