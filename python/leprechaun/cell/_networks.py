"""Networks for the hex grid. They treat all leprechauns alike, all directions, and all colours."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad

from leprechaun._config.encoding import usual_encoding
from leprechaun._networks import Network, Tensors, across, head, part_sizes, rows_last
from leprechaun.cell._description import CELL
from leprechaun.cell._planes import find_sets

PUBLIC = ["BoardNetwork", "EntitiesNetwork", "HexConv2d"]

ABSENT = -30.0
"""The score of a leprechaun that is not there."""

_labels = usual_encoding(CELL, obs="entities").labels
# The numbers of each set that no symmetry of the board changes.
TARGETS = _labels("leprechauns").between("nearness", "rival_onward")
STEPS = _labels("directions").between("legal", "ground")
NEAREST_RIVAL = _labels("rivals").between("nearness", "to_leprechaun")
SHARE, SUPPLY = map(_labels("colors").index, ("share", "supply"))
TRADING, COST = _labels("observation").index("trading"), _labels("costs").index("cost")


class HexConv2d(nn.Conv2d):
    """A convolution over the cells within `radius` steps, which keeps the shape of the planes."""

    within_reach: Tensor

    def __init__(
        self, in_channels: int, out_channels: int, radius: int = 1, bias: bool = True
    ) -> None:
        super().__init__(in_channels, out_channels, 2 * radius + 1, padding=radius, bias=bias)
        offsets = torch.arange(2 * radius + 1)
        self.register_buffer(
            "within_reach", (offsets[:, None] - offsets).abs() <= radius, persistent=False
        )

    def forward(self, input: Tensor) -> Tensor:
        return conv2d(
            input.to(self.weight.dtype),
            self.weight * self.within_reach,
            self.bias,
            padding=self.padding,
        )


class SetNetwork(Network):
    """One small perceptron scores each leprechaun, and says how much each kind of step towards it counts.
    A direction's logit is the log-sum-exp of that over the leprechauns, plus what the step itself is worth.
    Each colour's level of a trade is drawn round a centre that another perceptron gives.

    For each row, `prepare` gives the `own` features; for each leprechaun whether it is `present`, its
    `targets` features and its `routes` by direction; the `steps` by direction; and for trades, whether
    it is `trading`, the `colors`, and the `costs` by leprechaun and colour.
    """

    def __init__(
        self,
        action_space: Any,
        width: int,
        own: int,
        targets: int,
        routes: int,
        steps: int,
        colors: int,
    ) -> None:
        super().__init__()
        self.levels = [*part_sizes(action_space), 0][1]
        self.own, self.target = nn.Linear(own, width), nn.Linear(targets, width)
        self.inner, self.scores = nn.Linear(width, width), head(width, 1 + routes)
        self.summary = nn.Linear(2 * width + own, 2 * width)
        self.gates, self.critic = head(2 * width, 1 + routes + steps), head(2 * width, 1, 1.0)
        if self.levels:
            self.color = nn.Linear(colors + 2, width)
            self.color_context = nn.Linear(2 * width, width)
            self.color_inner, self.level = nn.Linear(width, width), head(width, 2)

    def decide(self, prepared: Tensors) -> tuple[Tensor, Tensor]:
        # Rows go last, since torch is slow along short axes.
        present = rows_last(prepared["present"])
        count = max(1, int(present.view(torch.uint8).amax(dim=1).sum()))
        own, present = rows_last(prepared["own"]), present[:count]
        targets = rows_last(prepared["targets"][:, :count].transpose(1, 2))
        hidden = across(self.inner, _joined(self.target, targets, across(self.own, own))).relu_()
        score, weights = (
            across(self.scores, hidden)
            .unflatten(1, present.shape)
            .split([1, len(self.scores.weight) - 1])
        )
        score = score[0].masked_fill(~present, ABSENT)
        attention, hidden = score.softmax(dim=0) * present, hidden.unflatten(1, present.shape)
        there = hidden if present.all() else hidden * present
        pooled = there.sum(dim=1) / present.sum(dim=0).clamp(min=1), (hidden * attention).sum(dim=1)
        context = across(self.summary, torch.cat([*pooled, own])).relu_()
        nowhere, gates, step_gates = across(self.gates, context).split(
            [1, len(weights), prepared["steps"].shape[2]]
        )

        routes = rows_last(prepared["routes"][:, :count].permute(0, 3, 1, 2))
        towards = score[:, None] + ((weights + gates[:, None])[:, :, None] * routes).sum(dim=0)
        moves = torch.cat([towards, nowhere.expand(1, *towards.shape[1:])]).logsumexp(dim=0)
        moves = (
            moves + (step_gates[:, None] * rows_last(prepared["steps"].transpose(1, 2))).sum(dim=0)
        ).T
        values = across(self.critic, context)[0]
        if not self.levels:
            return moves, values
        rows = prepared["trading"].nonzero()[:, 0]
        trades = self._trade(
            prepared, rows, context.index_select(1, rows), attention.index_select(1, rows)
        )
        logits = moves.new_zeros(len(moves), 6 + 6 * self.levels).index_copy_(
            0, rows, pad(trades, (6, 0))
        )
        logits[:, :6] = moves
        return logits, values

    def _trade(self, prepared: Tensors, rows: Tensor, context: Tensor, attention: Tensor) -> Tensor:
        costs = rows_last(prepared["costs"].index_select(0, rows)[:, : len(attention)])
        needs = torch.stack([(costs * attention[:, None]).sum(dim=0), costs[:2].amax(dim=0)])
        colors = torch.cat(
            [rows_last(prepared["colors"].index_select(0, rows).transpose(1, 2)), needs]
        )
        hidden = _joined(self.color, colors, across(self.color_context, context))
        centre, sharpness = across(self.level, across(self.color_inner, hidden).relu_()).unflatten(
            1, colors.shape[1:]
        )
        levels = torch.arange(self.levels, device=rows.device) / (self.levels / 4) - 1.5
        misses = (levels[:, None] - centre[:, None]).square()
        return torch.flatten(-2 * sharpness.clamp(-4, 4).exp()[:, None] * misses, 0, 1).T


def _joined(layer: nn.Linear, members: Tensor, shared: Tensor) -> Tensor:
    """A hidden layer over `(features, members, rows)`, with an input that all members of a row share."""
    product: Tensor = torch.mm(layer.weight, members.flatten(1)).unflatten(1, members.shape[1:])
    return (product + (shared + layer.bias[:, None])[:, None]).relu_().flatten(1)


class BoardNetwork(SetNetwork):
    """For `obs="board"` and `"window"`, of any size. It finds the pieces in the planes, and describes
    each leprechaun by numbers that no symmetry of the board changes."""

    def __init__(self, observation_space: Any, action_space: Any, width: int = 32) -> None:
        super().__init__(action_space, width, own=12, targets=10, routes=1, steps=3, colors=5)

    def prepare(self, observations: Tensors) -> Tensors:
        return find_sets(
            observations["observation"],
            observations["features"].float(),
            with_colors=self.levels > 0,
        )


class EntitiesNetwork(SetNetwork):
    """For `obs="entities"`. It can be exported to a native policy."""

    obs = "entities"

    def __init__(self, observation_space: Any, action_space: Any, width: int = 32) -> None:
        own, routes, colors = (len(_labels(key)) for key in ("observation", "routes", "colors"))
        own += NEAREST_RIVAL.stop + 2
        super().__init__(action_space, width, own, TARGETS.stop, routes, STEPS.stop, colors)

    def prepare(self, observations: Tensors) -> Tensors:
        own, colors = observations["observation"], observations["colors"]
        # The supply of the scarcest colour that the map has, and the mean supply along a random walk.
        supplies = (
            (colors[..., SUPPLY] + 4 * (colors[..., SHARE] == 0)).amin(dim=1),
            (colors[..., SUPPLY] * colors[..., SHARE]).sum(dim=1),
        )
        prepared = {
            "own": torch.cat(
                [own, observations["rivals"][:, 0, NEAREST_RIVAL], torch.stack(supplies, dim=1)],
                dim=1,
            ),
            "present": observations["leprechaun_mask"].bool(),
            "targets": observations["leprechauns"][..., TARGETS],
            "routes": observations["routes"],
            "steps": observations["directions"][..., STEPS],
        }
        if self.levels:
            prepared |= {
                "trading": own[:, TRADING] > 0,
                "colors": colors,
                "costs": observations["costs"][..., COST],
            }
        return prepared

    def native_tensors(self) -> dict[str, Tensor]:
        return dict(self.state_dict())
