"""How time and memory grow with threads, games, cells, players and turns: `make scaling` (Linux)."""

import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import gymnasium
from cases import batch, measure
from leprechaun import cell

BASE = {"obs": "vector", "advice": "greedy"}
GROWTH = {
    "4096 games, side 8, 4 players, 100 turns": {},
    "10 x games": {"games": 40_960},
    "10 x cells (side 24), 3 x marbles for the longer walks": {"map": 24, "marbles": 60},
    "10 x cells, the same marbles": {"map": 24},
    "10 x players and leprechauns": {"opponents": ["greedy"] * 39, "leprechauns": 50},
    "10 x players, the same leprechauns": {"opponents": ["greedy"] * 39},
    "10 x turns": {"max_turns": 1000},
}


def resident():
    """MB."""
    return int(Path("/proc/self/statm").read_text(encoding="utf-8").split()[1]) * 4096 / 1e6


def grown(change):
    return (
        BASE
        | change
        | ({"map": cell.Map.generate("mixed", change["map"], 0)} if "map" in change else {})
    )


def memory_of(change):
    before, case = resident(), batch(warm_up=3, **grown(change | {"advice": None}))
    return case and resident() - before


def drift():
    envs = gymnasium.make_vec("leprechaun/Cell-v0", 4096, obs="vector", illegal="random")
    envs.reset(seed=0)
    actions, readings = envs.action_space.sample(), []
    for step in range(100_000_000 // 4096):
        envs.step(actions)
        if step % 4000 == 400:
            readings.append(round(resident(), 1))
    return readings


def alone(function, *arguments):
    """In a new process, whose memory tells of nothing else."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def whole_games(threads):
    """What a second core can give here: threads that share nothing, and never wait."""
    boards = [cell.Map.load() for _ in range(threads)]

    def timed():
        start = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(
                pool.map(
                    lambda board: cell.play_many(board, ["planner"] * 4, seeds=range(500)), boards
                )
            )
        return threads, time.perf_counter() - start

    return timed, 0


def ratio(speeds, name, base):
    return median(a / b for a, b in zip(speeds[name], speeds[base], strict=True))


if __name__ == "__main__":
    print(
        "| games | two threads / one | default / one | two independent threads / one |\n|---|---|---|---|"
    )
    for games in (1, 16, 256, 512, 1024, 2048, 4096):
        cases = {
            threads: batch(games=games, num_threads=threads, obs="vector")
            for threads in (1, 2, None)
        }
        speeds = measure(cases | {"one": whole_games(1), "two": whole_games(2)}, 11)
        ratios = [ratio(speeds, *pair) for pair in [(2, 1), (None, 1), ("two", "one")]]
        print("|", games, *(f"| {value:.2f}" for value in ratios), "|")
    print("\n| CELL, vector | time a step of one game | memory, MB |\n|---|---|---|")
    speeds = measure(
        {name: batch(warm_up=60, **grown(change)) for name, change in GROWTH.items()}, 7
    )
    for name, change in GROWTH.items():
        print(
            f"| {name} | {ratio(speeds, next(iter(GROWTH)), name):.2f} | {alone(memory_of, change):.0f} |"
        )
    print(f"| a million games | | {alone(memory_of, {'games': 1_000_000}):.0f} |")
    print(f"\nMB in use over 100 million steps: {alone(drift)}")
