"""How well networks that know nothing of CELL learn it from `obs="centered"`, and what each choice in
those planes is worth. The learner is that of `examples/ppo_cell.py`.

    python benches/plain_networks.py perceptron --steps 1000000 --change no-fading
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "examples"))

import torch
from leprechaun import arena, cell
from ppo_cell import Perceptron, decide, train
from torch import nn

ROWS, COLS = torch.meshgrid(*[torch.arange(-5, 6)] * 2, indexing="ij")
DISTANCES = ((ROWS.abs() + COLS.abs() + (ROWS - COLS).abs()) / 2).clamp(min=1)
SCALES = torch.tensor([0.25, 2, 8, 8])[:, None, None]
CHANGES = {
    "none": lambda planes: planes,
    "no-ahead": lambda planes: planes * torch.tensor([1, 1, 1, 0])[:, None, None],
    "no-rim": lambda planes: (
        planes * ((DISTANCES < 5) | (planes * DISTANCES > 0.99 * SCALES) | (SCALES < 1))
    ),
    "no-scales": lambda planes: planes / SCALES,
    "no-fading": lambda planes: planes * DISTANCES / 4,
}


class Tanh(Perceptron):
    def __init__(self, space):
        super().__init__(space)
        self.trunk[1] = self.trunk[3] = nn.Tanh()


class Convolutional(Perceptron):
    """Two convolutions of 16 channels, the second with a stride of 2, and one layer of 64."""

    def __init__(self, space):
        super().__init__(space)
        first, second = nn.Conv2d(4, 16, 3, padding=1), nn.Conv2d(16, 16, 3, stride=2)
        self.eyes = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Flatten())
        self.trunk = nn.Sequential(
            nn.Linear(16 * 5 * 5 + space["features"].shape[0], 64), nn.ReLU()
        )

    def forward(self, observations):
        seen = self.eyes(observations["observation"].contiguous(memory_format=torch.channels_last))
        hidden = self.trunk(torch.cat([seen, observations["features"]], dim=1))
        return self.actor(hidden), self.critic(hidden)[:, 0]


NETWORKS = {"perceptron": Perceptron, "tanh": Tanh, "convolutional": Convolutional}


def standing(kind, change, steps, seed):
    class Changed(kind):
        def forward(self, seen):
            return super().forward(seen | {"observation": change(seen["observation"])})

    network = train(Changed, steps, seed)

    @torch.no_grad()
    def act(observations):
        seen = {key: torch.from_numpy(rows) for key, rows in observations.items()}
        return decide(network, seen)[0].sample().numpy()

    entrants = [cell.Policy(act, obs="centered", name="it"), "greedy", "greedy", "greedy"]
    options = {"maps": "generated:test", "seeds": 500, "threads": 1, "progress": False}
    return arena.tournament("cell", entrants, **options)["it"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("--change", choices=CHANGES, default="none")
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    torch.set_num_threads(1)
    kind, change = NETWORKS[given.network], CHANGES[given.change]
    found = [standing(kind, change, given.steps, seed) for seed in range(given.seeds)]
    won = ", ".join(f"{each.win_rate.value:.1%}" for each in found)
    ranks = ", ".join(f"{each.rank.value:.2f}" for each in found)
    print(f"| {given.network} | {given.change} | {given.steps:,} | {won} | {ranks} |")
