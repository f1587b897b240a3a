"""What a language model's games cost in calls, and what connections gain against a slow server."""

import sys
import time
from pathlib import Path
from statistics import fmean

from leprechaun import arena, cell, pacs, text

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from chat import ChatServer


def seconds(server, connections):
    agent = text.Agent(text.openai("mock", server.address, connections=connections))
    start = time.perf_counter()
    arena.tournament("cell", [agent], settings={"max_turns": 4}, seeds=32, progress=False)
    return time.perf_counter() - start


def decisions(result, moment):
    return len({moment(view) for view, _ in result.replay.decisions(0)})


for name in ("planner", "greedy", "random"):
    games = cell.play_many(
        "generated:test", [name, *["planner"] * 3], seeds=range(200), record=True
    )
    calls = fmean(decisions(game, lambda view: (view.turn, view.phase)) for game in games)
    print(f"CELL, playing as {name} does: {calls:.0f} calls a game")
games = pacs.play_many("generated:test", "greedy", "greedy", seeds=range(10), record=True)
calls = fmean(decisions(game, lambda view: (view.turn, view.name)) for game in games)
print(f"PACS, a whole team: {calls:.0f} calls a game")

with ChatServer() as server:
    seconds(server, 16)  # the first call imports much of the library
    server.seconds = 0.2
    print(f"16 connections are {seconds(server, 1) / seconds(server, 16):.1f} times as fast as one")
