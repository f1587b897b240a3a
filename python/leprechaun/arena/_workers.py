"""Where games are played: on this machine's cores, or on a Ray cluster."""

import contextlib
import itertools
import os
import queue
import threading
from collections.abc import Callable, Container
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from leprechaun._extras import require
from leprechaun._players.workers import Stopped, Worker
from leprechaun.arena._plan import Row
from leprechaun.arena._playing import Dispatcher
from leprechaun.arena._schedule import Chunk

Collect = Callable[[list[Row]], None]


def run_here(
    dispatcher: Dispatcher, done: Container[int], collect: Collect, threads: int | None
) -> None:
    """Threads play the native games, and watch the workers. Other Python players stay on this
    thread, where Ctrl-C can reach them."""
    if threads is None:
        threads = (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
    plan, stop = dispatcher.plan, threading.Event()
    running: set[Future[list[Row]]] = set()
    workers = [dispatcher.worker() for _ in range(threads)]
    idle: queue.LifoQueue[Worker] = queue.LifoQueue()
    for worker in workers:
        idle.put(worker)

    def play(chunk: Chunk) -> list[Row]:
        worker = idle.get()
        try:
            return dispatcher.play(chunk, worker, stop.is_set)
        except Stopped:
            return []
        finally:
            idle.put(worker)

    def gather(at_most: int) -> None:
        while len(running) > at_most:
            for future in wait(running, 0.2, FIRST_COMPLETED).done:
                running.remove(future)
                collect(future.result())

    with contextlib.ExitStack() as cleanup:
        for worker in workers:
            cleanup.callback(worker.close)
        pool = cleanup.enter_context(ThreadPoolExecutor(threads))
        cleanup.callback(gather, at_most=0)
        cleanup.callback(stop.set)
        dispatcher.check_files(workers[-1])
        for chunk in plan.chunks(done, threads):
            if plan.is_native(chunk.table) or dispatcher.needs_worker(chunk.table):
                running.add(pool.submit(play, chunk))
                gather(at_most=threads)
            else:
                collect(dispatcher.play(chunk, workers[0]))
        gather(at_most=0)


def run_on_ray(
    dispatcher: Dispatcher, done: Container[int], collect: Collect, address: str
) -> None:
    ray = require("ray", "ray")
    with contextlib.closing(dispatcher.worker()) as worker:
        dispatcher.check_files(worker)
    connected = ray.is_initialized()
    if not connected:
        ray.init(address=address, log_to_driver=False, logging_level="error")
    running: list[Any] = []
    try:
        # A lost node's games are played again elsewhere, with the same results.
        play, shared, run = (
            ray.remote(max_retries=20)(_play_on_a_node),
            ray.put(dispatcher),
            os.urandom(8),
        )
        cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
        chunks = dispatcher.plan.chunks(done, cores)
        while True:
            running += [
                play.remote(shared, run, chunk)
                for chunk in itertools.islice(chunks, 2 * cores - len(running))
            ]
            if not running:
                return
            finished, running = ray.wait(running, timeout=0.2)
            for rows in ray.get(finished):
                collect(rows)
    finally:
        if connected:
            for task in running:
                ray.cancel(task)
        else:
            ray.shutdown()


_ON_THIS_NODE: dict[bytes, Worker] = {}


def _play_on_a_node(dispatcher: Dispatcher, run: bytes, chunk: Chunk) -> list[Row]:
    """Each of Ray's processes keeps one worker, for as long as it serves the same run."""
    if run not in _ON_THIS_NODE:
        while _ON_THIS_NODE:
            _ON_THIS_NODE.popitem()[1].close()
        _ON_THIS_NODE[run] = dispatcher.worker()
    return dispatcher.play(chunk, _ON_THIS_NODE[run])
