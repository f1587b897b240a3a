"""Networks for PACS's planes and its destinations."""

import copy
from typing import Any, Self, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from leprechaun._config.encoding import Encoding
from leprechaun._networks import (
    PACKED,
    Network,
    Spaces,
    Tensors,
    head,
    layers_like,
    part_sizes,
    renamed_layers,
    rows_last,
)
from leprechaun.pacs._description import PACS
from leprechaun.pacs._native import ROLES

PUBLIC = ["DestinationsNetwork", "MazeNetwork"]

_planes, _features = map(
    Encoding.of(PACS, {"obs": "window", "max_ghosts": 1}).labels, ("observation", "features")
)
WALLS = _planes.starting("wall_")
OWN_HOME, OTHER_HOME, SELF = map(_planes.index, ("own_home", "opponent_home", "self"))
# The planes that a player may head for or flee from.
TARGETS = [
    _planes.index(name)
    for name in ("own_home", "apple", "bonus", *(f"opponent_{role}" for role in ROLES))
]
CAME, CAN_GO = map(_features.starting, ("came_", "can_go_"))
# The messages of both teams' ghosts come last, slot after slot.
GHOSTS = _features.index("own_ghost_0_says_0")
GHOST_SLOT = len(_features) - GHOSTS
RADIUS = 4
FADING, FLOOD_STEPS = 0.8, 7
# Adam moves every weight at one pace, at which the outputs would take long to grow large enough.
OUTPUT_SCALE = 3
# The first features name the role. Their weights start large, so that each role has units of its own.
ROLE_GAIN = 10


class DestinationsNetwork(Network):
    """For `obs="destinations"`. One perceptron scores each row that is there, and the others get a logit
    of 0. A second one values the first row, which is the choice to stop."""

    obs = "destinations"

    def __init__(self, observation_space: Any, action_space: Any, width: int = 48) -> None:
        super().__init__()
        features = observation_space["observation"].shape[1]
        self.actor = _perceptron(features, width, width // 2, gain=0.01)
        self.critic = _perceptron(features, 96, 64, gain=1.0)

    def prepare(self, observations: Tensors) -> Tensors:
        rows, mask = observations["observation"].float(), observations["action_mask"].bool()
        there = rows.flatten(0, 1).index_select(0, mask.flatten().nonzero()[:, 0])
        return {PACKED: there, "mask": mask, "stop": rows[:, 0]}

    def decide(self, prepared: Tensors) -> tuple[Tensor, Tensor]:
        scores, mask = OUTPUT_SCALE * self.actor(prepared[PACKED])[:, 0], prepared["mask"]
        logits = scores.new_zeros(mask.shape).masked_scatter(mask, scores)
        return logits, OUTPUT_SCALE * self.critic(prepared["stop"])[:, 0]

    def perceptron(self) -> nn.Sequential:
        """The actor alone, as a native policy runs it on each row."""
        actor = copy.deepcopy(self.actor)
        for weights in actor[-1].parameters():
            weights.data *= OUTPUT_SCALE
        return actor

    @classmethod
    def _shaped_like(cls, spaces: Spaces, weights: Tensors, activation: str) -> Self:
        network, (*hidden, last, _) = cls(*spaces), layers_like(weights, "actor", activation)
        network.actor = nn.Sequential(*hidden, head(cast(nn.Linear, last).in_features, 1))
        return network

    @classmethod
    def _weights_of_policy(cls, tensors: Tensors) -> Tensors:
        weights = renamed_layers(tensors, "actor")
        return weights | {name: weights[name] / OUTPUT_SCALE for name in list(weights)[-2:]}


def _perceptron(inputs: int, first: int, second: int, gain: float) -> nn.Sequential:
    layer = nn.Linear(inputs, first)
    layer.weight.data[:, : len(ROLES)] *= ROLE_GAIN
    return nn.Sequential(
        layer,
        nn.ReLU(inplace=True),
        nn.Linear(first, second),
        nn.ReLU(inplace=True),
        head(second, 1, gain),
    )


class MazeNetwork(Network):
    """For `obs="board"` and `"window"`, with any maze and any number of ghosts.

    It looks at the window round the player. A flood through its corridors tells how near each kind of
    thing is by way of each first step, and one perceptron judges all four steps from that.
    """

    def __init__(self, observation_space: Any, action_space: Any, width: int = 64) -> None:
        super().__init__()
        own, step = GHOSTS + GHOST_SLOT + len(TARGETS), len(TARGETS) + 5
        self.own = nn.Linear(own, width)
        self.step = nn.Linear(step, width)
        self.inner = nn.Linear(width, width)
        self.summary, self.moves = nn.Linear(2 * width, width), head(width, 2)
        self.others = head(width, sum(part_sizes(action_space)) - 8)
        self.critic = head(width, 1, 1.0)

    def prepare(self, observations: Tensors) -> Tensors:
        planes, features = observations["observation"], observations["features"].float()
        window = rows_last(_window(planes)).float()
        nearness = _flood(window)
        reached = nearness.flatten(1, 2)
        targets = torch.stack(
            [(reached * window[plane].flatten(0, 1)).amax(dim=1) for plane in TARGETS], dim=2
        )
        # Home is often out of the window: it lies in the maze's top half for one team, which its plane shows.
        rows, cols = (
            _pull(planes[:, OWN_HOME].sum(dim=axis), planes[:, SELF].sum(dim=axis))
            for axis in (2, 1)
        )
        came = features[:, CAME].T
        extras = [
            reached.sum(dim=1) / 8,
            came,
            came.roll(2, 0),
            features[:, CAN_GO].T,
            torch.stack([-rows, cols, rows, -cols]),
        ]
        ghosts = features[:, GHOSTS:].unflatten(1, (-1, GHOST_SLOT)).amax(dim=1)
        return {
            "own": torch.cat(
                [
                    features[:, :GHOSTS],
                    ghosts,
                    targets.amax(dim=0),
                ],
                dim=1,
            ),
            "steps": torch.cat([targets, torch.stack(extras, dim=2)], dim=2).transpose(0, 1),
        }

    def decide(self, prepared: Tensors) -> tuple[Tensor, Tensor]:
        own = self.own(prepared["own"])
        hidden = self.inner((self.step(prepared["steps"]) + own[:, None]).relu_()).relu_()
        context = self.summary(torch.cat([hidden.mean(dim=1), own.relu()], dim=1)).relu_()
        (walk, mine), others = self.moves(hidden).unbind(dim=2), self.others(context)
        return torch.cat([walk, others[:, :1], walk + mine, others[:, 1:]], dim=1), self.critic(
            context
        )[:, 0]


def _window(planes: Tensor) -> Tensor:
    """The cells round the player. A window is its own."""
    if planes.shape[2:] == (2 * RADIUS + 1,) * 2 and planes[:, SELF, RADIUS, RADIUS].all():
        return planes
    row, col = torch.unravel_index(planes[:, SELF].flatten(1).argmax(dim=1), planes.shape[2:])
    windows = pad(planes, [RADIUS] * 4).unfold(2, 2 * RADIUS + 1, 1).unfold(3, 2 * RADIUS + 1, 1)
    return windows[torch.arange(len(planes)), :, row, col]


def _flood(window: Tensor) -> Tensor:
    """How near each cell is by way of each first step, fading to 0, as `(first step, row, col, rows)`."""
    north, east, south, west = (1 - window[WALLS]) * FADING
    is_open = 1 - window[OTHER_HOME]
    is_open[RADIUS, RADIUS] = 0
    near = torch.zeros_like(window[WALLS])
    for first, (down, across) in enumerate([(-1, 0), (0, 1), (1, 0), (0, -1)]):
        near[first, RADIUS + down, RADIUS + across] = 1 - window[first, RADIUS, RADIUS]
    for _ in range(FLOOD_STEPS):
        near *= is_open
        spread = near.clone()
        spread[:, :-1].clamp_(min=(near * north)[:, 1:])
        spread[:, 1:].clamp_(min=(near * south)[:, :-1])
        spread[:, :, 1:].clamp_(min=(near * east)[:, :, :-1])
        spread[:, :, :-1].clamp_(min=(near * west)[:, :, 1:])
        near = spread
    return near * is_open


def _pull(homes: Tensor, own: Tensor) -> Tensor:
    """Along one axis: the sign of the way to the nearest home."""
    offsets = torch.arange(homes.shape[1], device=homes.device) - own.argmax(dim=1, keepdim=True)
    nearest = (offsets.abs() + 1000 * (homes == 0)).argmin(dim=1, keepdim=True)
    return (offsets.gather(1, nearest)[:, 0].sign() * homes.any(dim=1)).float()
