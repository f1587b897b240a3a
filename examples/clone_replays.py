"""From a folder of CELL replays to arrays, and from those to an agent that moves as one of the players did.

If the folder does not exist, it is first filled with games of `planner`.
"""

import argparse
from pathlib import Path

import gymnasium
import numpy as np
import torch
from leprechaun import Replay, arena, cell, learn

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, nargs="?", default=Path("replays"))
parser.add_argument("--player", default="planner", help="its name in the replays, such as human")
arguments = parser.parse_args()

if not arguments.folder.exists():
    arguments.folder.mkdir(parents=True)
    for seed in range(100):
        replay = cell.play("generated", ["planner", "greedy"] * 2, seed=seed).replay
        replay.save(arguments.folder / f"{seed}.json")

moves = [
    (view, action)
    for replay in map(Replay.load, sorted(arguments.folder.glob("*.json")))
    for seat, name in enumerate(replay.players)
    if name == arguments.player
    for view, action in replay.decisions(seat)
    if view.phase == "move" and view.legal_moves()[action]
]
if not moves:
    parser.error(f"{arguments.folder} holds no moves of {arguments.player}")
observations = cell.observe([view for view, _ in moves], obs="entities")
actions = np.array([action for _, action in moves])

torch.manual_seed(0)
env = gymnasium.make("leprechaun/Cell-v0", obs="entities")
network = learn.networks.EntitiesNetwork(env.observation_space, env.action_space)
optimizer = torch.optim.Adam(network.parameters(), lr=5e-3)
for rows in np.random.default_rng(0).integers(len(actions), size=(600, 128)):
    logits, _ = network({key: values[rows] for key, values in observations.items()})
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(logits, torch.as_tensor(actions[rows])).backward()
    optimizer.step()

# The clone has learned only moves, so a strategy trades for it.
learn.export(network, "clone.safetensors", "cell", trader="planner")
clone = "clone.safetensors:sample=false"
standings = arena.tournament("cell", [clone, "planner", "greedy"], maps="generated:test")
print(standings)
print(f"From {len(actions)} moves, the clone's lead in rank over greedy is", end=" ")
print(f"{standings['greedy'].rank.value - standings[clone].rank.value:.2f}")
