"""Where games are played: on this machine's cores, or on a Ray cluster."""

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from leprechaun._extras import require
from leprechaun._players.workers import Stopped, Worker, usable_cores
from leprechaun.arena._plan import Row
from leprechaun.arena._playing import ONE_PROCESS, Dispatcher
from leprechaun.arena._schedule import Chunk

Collect = Callable[[list[Row]], None]
MOST_IN_A_BUNDLE = 4096


class Venue(NamedTuple):
    cores: int
    play: Callable[[Iterable[Chunk], int, Collect], None]
    """Takes chunks, how many games they hold, and what gets their rows as they are finished."""


@contextlib.contextmanager
def here(dispatcher: Dispatcher, threads: int | None) -> Iterator[Venue]:
    """Threads play the native games, and watch the workers. Other Python players stay on this
    thread, where Ctrl-C can reach them. Games that wait for language models need no core."""
    cores = threads or usable_cores()
    plan, stop = dispatcher.plan, threading.Event()
    workers = [dispatcher.worker()]
    idle = list(workers)

    def play_one(chunk: Chunk) -> list[Row]:
        try:
            worker = idle.pop()
        except IndexError:
            workers.append(worker := dispatcher.worker())
        try:
            return [] if stop.is_set() else dispatcher.play(chunk, worker, stop.is_set)
        except Stopped:
            return []
        finally:
            idle.append(worker)

    def play(chunks: Iterable[Chunk], games: int, collect: Collect) -> None:
        running: set[Future[list[Row]]] = set()

        def gather(at_most: int) -> None:
            while len(running) > at_most:
                for future in wait(running, 0.2, FIRST_COMPLETED).done:
                    running.remove(future)
                    # Once the run has failed, the other games that are finished still count.
                    if not (stop.is_set() and future.exception()):
                        collect(future.result())

        try:
            for chunk in chunks:
                if connections > 1 and dispatcher.only_waits(chunk.table):
                    running.add(callers.submit(play_one, chunk))
                elif plan.models(chunk.table):
                    collect(play_one(chunk))
                elif plan.is_native(chunk.table) or dispatcher.needs_worker(chunk.table):
                    running.add(pool.submit(play_one, chunk))
                else:
                    collect(dispatcher.play(chunk, workers[0]))
                gather(at_most=cores + connections)
            gather(at_most=0)
        except BaseException:
            stop.set()
            gather(at_most=0)
            raise

    try:
        dispatcher.check_files(workers[0])
        connections = min(dispatcher.connections(), threads or dispatcher.connections())
        with ThreadPoolExecutor(cores) as pool, ThreadPoolExecutor(connections or 1) as callers:
            yield Venue(cores, play)
    finally:
        with ThreadPoolExecutor(cores) as closers:
            list(closers.map(Worker.close, workers))


@contextlib.contextmanager
def on_ray(dispatcher: Dispatcher, address: str) -> Iterator[Venue]:
    ray = require("ray", "ray")
    with contextlib.closing(dispatcher.worker()) as worker:
        dispatcher.check_files(worker)
    if any(models.has_limit for models in dispatcher.plan.models()):
        raise ValueError(f"{ONE_PROCESS}, so it cannot be applied on Ray")
    if dispatcher.plan.transcripts:
        raise ValueError("transcripts are written by this machine, so they cannot be kept on Ray")
    connected = ray.is_initialized()
    if not connected:
        ray.init(address=address, log_to_driver=False, logging_level="error")
    running: list[Any] = []

    def play(chunks: Iterable[Chunk], games: int, collect: Collect) -> None:
        # A worker takes time to start, so a task that needs one gets many games.
        bundles = _bundles(chunks, games // (2 * cores) if dispatcher.has_workers else 1)
        while True:
            running.extend(
                task.remote(shared, bundle)
                for bundle in itertools.islice(bundles, at_once - len(running))
            )
            if not running:
                return
            for stream in ray.wait(running, timeout=0.2)[0]:
                if (rows := next(stream, None)) is None:
                    running.remove(stream)
                else:
                    collect(ray.get(rows))

    try:
        # A lost node's games are played again elsewhere, with the same results.
        task, shared = ray.remote(max_retries=20)(_play_on_a_node), ray.put(dispatcher)
        cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
        at_once = dispatcher.connections() or 2 * cores
        yield Venue(cores, play)
    finally:
        if connected:
            for stream in running:
                ray.cancel(stream)
        else:
            ray.shutdown()


def _bundles(chunks: Iterable[Chunk], games: int) -> Iterator[list[Chunk]]:
    bundle, held = [], 0
    for chunk in chunks:
        bundle.append(chunk)
        held += len(chunk.deals)
        if held >= games or len(bundle) == MOST_IN_A_BUNDLE:
            yield bundle
            bundle, held = [], 0
    if bundle:
        yield bundle


def _play_on_a_node(dispatcher: Dispatcher, bundle: list[Chunk]) -> Iterator[list[Row]]:
    """The worker ends with the task, since Ray would kill one that is left over."""
    with contextlib.closing(dispatcher.worker()) as worker:
        rows, sent = [], time.monotonic()
        for chunk in bundle:
            rows += dispatcher.play(chunk, worker)
            if time.monotonic() - sent > 0.2 or dispatcher.plan.models():
                yield rows
                rows, sent = [], time.monotonic()
    yield rows
