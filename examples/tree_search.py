"""Batched PUCT for CELL, over imagined games, with a trained network's policy and value.

It trains a network unless `--run` already holds one. Then it rates the search, and the network alone.
"""

import argparse
import time
from pathlib import Path

import gymnasium
import numpy as np
import torch
from leprechaun import arena, cell, learn

SETTINGS = {"obs": "entities", "trader": "planner"}
# The critic's values are of rewards that the trainer has scaled and discounted so.
REWARD_SCALE, DISCOUNT = 20, 0.97
EXPLORATION = 0.5


class Forest:
    """A tree for each game of a batch. Every simulation adds one node to each tree, with one step of the
    batch and one call of the network. A node is a position in which the agent is to move."""

    def __init__(self, envs, network, roots, simulations):
        self.envs, self.network = envs, network
        self.trees, self.games = np.arange(len(roots)), [roots]
        nodes = len(roots), 1 + simulations
        self.reward, self.value, self.ended = (
            np.zeros(nodes),
            np.zeros(nodes),
            np.zeros(nodes, bool),
        )
        self.prior, self.visits, self.gains = np.zeros((3, *nodes, 6))
        self.child = np.zeros((*nodes, 6), int)  # 0 is the root, which is nobody's child
        self.judge(0, envs.reset(options={"games": roots})[0])
        for node in range(1, 1 + simulations):
            self.simulate(node)

    @torch.inference_mode()
    def judge(self, node, observations):
        logits, values = self.network(observations)
        logits[torch.as_tensor(observations["action_mask"] == 0)] = -1e9
        self.prior[:, node] = logits.softmax(dim=1).numpy()
        self.value[:, node] = values.numpy() * ~self.ended[:, node]

    def choose(self, trees, nodes):
        """A move's gain is what it has returned beyond the value of its position."""
        visits, prior = self.visits[trees, nodes], self.prior[trees, nodes]
        urge = EXPLORATION * prior * np.sqrt(1 + visits.sum(axis=1, keepdims=True))
        merit = (self.gains[trees, nodes] + urge) / (1 + visits)
        return np.where(prior > 0, merit, -np.inf).argmax(axis=1)

    def simulate(self, new):
        trees, nodes, path = self.trees, np.zeros_like(self.trees), []
        parents, moves = np.zeros((2, len(trees)), int)
        while len(trees):
            parents[trees], moves[trees] = nodes, self.choose(trees, nodes)
            path.append((trees, nodes, moves[trees]))
            nodes = self.child[path[-1]]
            goes_on = (nodes > 0) & ~self.ended[trees, nodes]
            trees, nodes = trees[goes_on], nodes[goes_on]

        # A position keeps its luck, so a move that ended the game before does so again.
        games = [self.games[node][tree] for tree, node in enumerate(parents.tolist())]
        self.envs.reset(options={"games": games})
        observations, rewards, self.ended[:, new], _, _ = self.envs.step(moves)
        self.games.append([self.envs.game(tree) for tree in range(len(games))])
        self.reward[:, new], self.child[self.trees, parents, moves] = REWARD_SCALE * rewards, new
        self.judge(new, observations)

        returns = self.value[:, new].copy()
        for edge in reversed(path):
            trees, nodes, _ = edge
            returns[trees] = self.reward[trees, self.child[edge]] + DISCOUNT * returns[trees]
            self.gains[edge] += returns[trees] - self.value[trees, nodes]
            self.visits[edge] += 1


class Search:
    """It is fair, since it sees only views. Each imagined game has a tree, in which `planner` plays the
    rivals and makes the trades, and their roots' visits are added up."""

    def __init__(self, network, imagined, simulations):
        self.network, self.imagined, self.simulations = network, imagined, simulations
        self.simulated, self.seconds = 0, 0.0

    def move_all(self, views):
        start = time.perf_counter()
        roots = [
            view.imagine(self.imagined * view.turn + draw, seat=0)
            for view in views
            for draw in range(self.imagined)
        ]
        rivals = ["planner"] * (len(views[0].status) - 1)
        envs = gymnasium.make_vec(
            "leprechaun/Cell-v0", len(roots), opponents=rivals, num_threads=1, **SETTINGS
        )
        envs.reset(seed=0)  # for the rivals' own luck
        visits = Forest(envs, self.network, roots, self.simulations).visits[:, 0]
        self.simulated += len(roots) * self.simulations
        self.seconds += time.perf_counter() - start
        return visits.reshape(len(views), self.imagined, 6).sum(axis=1).argmax(axis=1)

    def trade(self, view, rates):
        return cell.bot("planner").trade(view, rates)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs/search"))
    parser.add_argument("--steps", type=int, default=2_000_000, help="of training")
    parser.add_argument("--seeds", type=int, default=250, help="each is played from every seat")
    parser.add_argument("--imagined", type=int, default=16, help="games for each move")
    parser.add_argument("--simulations", type=int, default=16, help="in each of them")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    planners = ["planner"] * 3
    if not arguments.run.exists():
        options = {"map": "generated", "opponents": planners, "eval_games": 1, **SETTINGS}
        learn.train("cell", arguments.run, steps=arguments.steps, **options)
    network = learn.load(arguments.run).function.network
    search = Search(network, arguments.imagined, arguments.simulations)
    for name, player in [("the network", f"{arguments.run}:sample=false"), ("the search", search)]:
        standings = arena.tournament(
            "cell", [player, *planners], maps="generated:test", seeds=arguments.seeds, threads=1
        )
        (rank,) = (each.rank for each in standings.table if each.entrant != "planner")
        errors = {row[f"error_{seat}"] for row in standings.rows for seat in range(4)} - {""}
        assert not errors, errors
        print(f"{name} ranks {rank.value:.2f} ± {rank.high - rank.value:.2f}")
    print(f"{search.simulated / search.seconds:,.0f} simulations a second")
