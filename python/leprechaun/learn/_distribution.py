"""A masked choice for each part of an action, at a fraction of the stock distribution's cost."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from leprechaun._native import draw_actions

FORBIDDEN = -1e9


class MaskedParts:
    """The parts after the first have one size, and in most rows allow only one option. Those rows skip them.

    Options lie along the first axis, since torch is several times slower along a short last one.
    """

    def __init__(self, logits: Tensor, sizes: list[int], masks: Any) -> None:
        first, self._others = sizes[0], len(sizes) - 1
        masks = torch.ones_like(logits) if masks is None else torch.as_tensor(masks)
        masks = masks.to(logits.device).reshape(logits.shape).bool().contiguous()
        self._inputs = logits, masks, sizes
        leading, later = (
            logits.split([first, sum(sizes[1:])], dim=1) if self._others else (logits, logits)
        )
        self._first = _log_softmax(leading.T, masks[:, :first].T)
        if self._others:
            allowed = masks[:, first:]
            self._rows = (allowed.sum(dim=1, dtype=torch.int16) > self._others).nonzero()[:, 0]
            by_option = (
                each.index_select(0, self._rows).T.contiguous().unflatten(0, (self._others, -1))
                for each in (later, allowed)
            )
            self._rest = _log_softmax(*(each.transpose(0, 1) for each in by_option))

    def get_actions(self, deterministic: bool = False) -> Tensor:
        logits, masks, sizes = self._inputs
        seeds = None if deterministic else torch.randint(2**62, (len(masks),)).numpy()
        arrays = logits.detach().float().cpu().numpy(), masks.cpu().numpy().view(np.int8)
        actions, _ = draw_actions(np.ascontiguousarray(arrays[0]), arrays[1], sizes, seeds)
        return torch.as_tensor(actions, device=logits.device).squeeze(1)

    def log_prob(self, actions: Tensor) -> Tensor:
        actions = actions.long().reshape(-1, 1 + self._others)
        first = self._first.gather(0, actions[None, :, 0])[0]
        if not self._others:
            return first
        rest = self._rest.gather(0, actions[self._rows, 1:].T[None])[0]
        return first.index_add(0, self._rows, rest.sum(dim=0))

    def chances(self) -> Tensor:
        """The probability of each option of an action's first part, by row."""
        return self._first.clamp(min=-30).exp().T

    def entropy(self) -> Tensor:
        """The entropy. The mean of the later parts counts as much as the first part, or they would drown
        it."""
        first = _entropy(self._first)
        if not self._others:
            return first
        return first.index_add(0, self._rows, _entropy(self._rest).mean(dim=0))


def _log_softmax(logits: Tensor, allowed: Tensor) -> Tensor:
    return logits.contiguous().where(allowed.contiguous(), FORBIDDEN).log_softmax(dim=0)


def _entropy(log_probs: Tensor) -> Tensor:
    # The floor spares `exp` its slow path for underflow.
    floored = log_probs.clamp(min=-30)
    return -(floored.exp() * floored).sum(dim=0)
