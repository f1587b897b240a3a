"""Decisions that are learned from in shuffled batches."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

PACKED = "packed"
"""Among a network's prepared inputs, this one has a row for each allowed action of each decision."""


class Samples:
    """From parts that each hold some decisions, with their masks as `".masks"`."""

    def __init__(self, parts: Sequence[Mapping[str, Tensor]]) -> None:
        self.columns = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
        self._packed = self.columns.pop(PACKED, None)
        if self._packed is not None:
            self._counts = self.columns[".masks"].sum(dim=1)
            self._ends = self._counts.cumsum(0)

    def take(self, chosen: Tensor) -> dict[str, Tensor]:
        batch = {name: column.index_select(0, chosen) for name, column in self.columns.items()}
        if self._packed is not None:
            counts = self._counts[chosen]
            shifts = (self._ends[chosen] - counts.cumsum(0)).repeat_interleave(counts)
            rows = shifts + torch.arange(len(shifts), device=shifts.device)
            batch[PACKED] = self._packed.index_select(0, rows)
        return batch
