"""A masked choice for each part of an action, at a fraction of the stock distribution's cost."""

from typing import Any

import torch
from torch import Tensor

FORBIDDEN = -1e9


def part_sizes(action_space: Any) -> list[int]:
    if hasattr(action_space, "nvec"):
        return list(action_space.nvec.tolist())
    if not hasattr(action_space, "n"):
        raise ValueError("a network needs a Discrete or a MultiDiscrete action space")
    return [int(action_space.n)]


class MaskedParts:
    """The parts after the first have one size, and in most rows allow only 0. Those rows skip them.

    Options lie along the first axis, since torch is several times slower along a short last one.
    """

    def __init__(self, logits: Tensor, sizes: list[int], masks: Any) -> None:
        first, self._others = sizes[0], len(sizes) - 1
        masks = (
            torch.ones_like(logits)
            if masks is None
            else torch.as_tensor(masks, device=logits.device)
        )
        masks = masks.reshape(logits.shape).bool()
        self._first = _log_softmax(logits[:, :first].T, masks[:, :first].T)
        if self._others:
            allowed = masks[:, first:].unflatten(1, (self._others, -1))
            self._rows = allowed[:, :, 1:].flatten(1).any(dim=1).nonzero()[:, 0]
            rest = logits[self._rows, first:].unflatten(1, (self._others, -1))
            self._rest = _log_softmax(rest.permute(2, 0, 1), allowed[self._rows].permute(2, 0, 1))

    def get_actions(self, deterministic: bool = False) -> Tensor:
        first = _choose(self._first, deterministic)
        if not self._others:
            return first
        actions = first.new_zeros(len(first), 1 + self._others)
        actions[:, 0], actions[self._rows, 1:] = first, _choose(self._rest, deterministic)
        return actions

    def log_prob(self, actions: Tensor) -> Tensor:
        actions = actions.long().reshape(-1, 1 + self._others)
        first = self._first.gather(0, actions[None, :, 0])[0]
        if not self._others:
            return first
        return first.index_add(
            0, self._rows, self._rest.gather(0, actions[None, self._rows, 1:])[0].sum(dim=1)
        )

    def entropy(self) -> Tensor:
        """The mean over the later parts counts as much as the first, or they would drown it."""
        first = _entropy(self._first)
        return (
            first.index_add(0, self._rows, _entropy(self._rest).mean(dim=1))
            if self._others
            else first
        )


def _log_softmax(logits: Tensor, allowed: Tensor) -> Tensor:
    return logits.contiguous().masked_fill(~allowed, FORBIDDEN).log_softmax(dim=0)


def _choose(log_probs: Tensor, deterministic: bool) -> Tensor:
    if deterministic:
        return log_probs.argmax(dim=0)
    sums = log_probs.exp().cumsum(dim=0)
    return (sums <= torch.rand_like(sums[0]) * sums[-1] * (1 - 1e-6)).sum(dim=0)


def _entropy(log_probs: Tensor) -> Tensor:
    # The floor spares `exp` its slow path for underflow.
    floored = log_probs.clamp(min=-30)
    return -(floored.exp() * floored).sum(dim=0)
