"""Where games are played: on this machine's cores, or on a Ray cluster."""

import itertools
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from leprechaun._extras import require
from leprechaun._loading import LOADED_FILES
from leprechaun.arena._plan import Chunk, Plan, Row

Collect = Callable[[list[Row]], None]


def run_here(plan: Plan, done: Mapping[int, Row], collect: Collect, threads: int | None) -> None:
    """Native games go to threads. Python's stay on this one, where Ctrl-C can reach them."""
    if threads is None:
        threads = (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
    stop = threading.Event()
    running: set[Future[list[Row]]] = set()

    def gather(at_most: int) -> None:
        while len(running) > at_most:
            for future in wait(running, 0.2, FIRST_COMPLETED).done:
                collect(future.result())
                running.remove(future)

    with ThreadPoolExecutor(threads) as pool:
        try:
            for chunk in plan.chunks(done, threads):
                if plan.is_native(chunk.table):
                    running.add(pool.submit(plan.play, chunk, stop.is_set))
                    gather(at_most=threads)
                else:
                    collect(plan.play(chunk))
            gather(at_most=0)
        finally:
            stop.set()
            gather(at_most=0)


def run_on_ray(plan: Plan, done: Mapping[int, Row], collect: Collect, address: str) -> None:
    ray = require("ray", "ray")
    connected = ray.is_initialized()
    if not connected:
        ray.init(address=address, log_to_driver=False, logging_level="error")
    running: list[Any] = []
    try:
        for module in LOADED_FILES:
            ray.cloudpickle.register_pickle_by_value(module)
        # A lost node's games are played again elsewhere, with the same results.
        play, shared = ray.remote(max_retries=20)(_play), ray.put(plan)
        cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
        chunks: Iterator[Chunk] = plan.chunks(done, cores)
        while True:
            running += [
                play.remote(shared, chunk)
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


def _play(plan: Plan, chunk: Chunk) -> list[Row]:
    return plan.play(chunk)
