"""Whether the newest suites rank truly: `make suites`, after `make baselines`. It fails if one does not.

No built-in player may score clearly above one that clearly beats it face to face, and a policy that sees
only the mask and the clock may not score clearly above `greedy` on any task.
"""

import itertools
import sys

import numpy as np
import torch
from baselines import STRATEGIES
from leprechaun import arena, cell, learn, pacs
from leprechaun._config.encoding import Encoding
from leprechaun._games import game_called
from leprechaun._statistics import mean
from methods import Method, train_all
from torch import nn

UNSEEN = range(30_000_000, 30_000_100)


class Blind(nn.Module):
    def __init__(self, key, clock, outputs):
        super().__init__()
        self.key, self.clock = key, clock
        self.layers = nn.Sequential(
            nn.Linear(outputs + 1, 64), nn.ReLU(), nn.Linear(64, outputs + 1)
        )

    def forward(self, observations):
        clock = observations[self.key].flatten(1)[:, self.clock, None]
        outputs = self.layers(torch.cat([observations["action_mask"], clock], dim=1))
        return outputs[:, :-1], outputs[:, -1]


class BlindMethod(Method):
    def maker(self, task):
        encoding = Encoding.of(game_called(task.game), task.settings)
        key = "features" if encoding.obs == "centered" else "observation"
        clock = encoding.labels(key).index("turns_left" if task.game == "cell" else "last_turns")
        return lambda *spaces: Blind(key, clock, sum(encoding.actions.sizes))

    def train(self, task, seed):
        self._learn(task, seed, task=task.name, network=self.maker(task))

    def player(self, task, seed):
        return learn.load(self.folder(task, seed), network=self.maker(task))


BLIND = {game: BlindMethod(f"{game}-v1", "blind", seeds=range(1)) for game in STRATEGIES}


def advantage(game, one, other):
    """By seed. In CELL two of each sit at a table, and in PACS the teams play both colours."""
    if game == "cell":
        tables = [
            cell.play_many("generated:test", each * 2, seeds=UNSEEN)
            for each in ([one, other], [other, one])
        ]
        gaps = [
            [sum(each.ranks[1::2]) - sum(each.ranks[::2]) for each in games] for games in tables
        ]
    else:
        tables = [
            pacs.play_many("generated:test", *each, seeds=UNSEEN)
            for each in ([one, other], [other, one])
        ]
        gaps = [[np.sign(each.score[0] - each.score[1]) for each in games] for games in tables]
    return mean(UNSEEN, np.subtract(*gaps))


def inversions(game):
    for one, other in itertools.permutations(STRATEGIES[game], 2):
        gap = arena.compare(one, other, suite=game).difference
        if gap.low > 0 and advantage(game, one, other).high < 0:
            yield f"{one} scores {gap.value:.2f} above {other}, which beats it"


def blind_spots(game):
    scores = BLIND[game].score()
    print(scores)
    for name, gap in arena.compare(scores, "greedy").tasks.items():
        if gap.low > 0:
            yield f"the blind policy scores {gap.value:.2f} above greedy on {name}"


if __name__ == "__main__":
    train_all(BLIND.values())
    faults = [
        fault for game in STRATEGIES for check in (inversions, blind_spots) for fault in check(game)
    ]
    sys.exit("\n".join(faults) or None)
