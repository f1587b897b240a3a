import torch
from torch import Tensor

from leprechaun._networks import PACKED, Tensors


class Seen:
    """A rollout's prepared inputs and masks. The next rollout reuses their memory."""

    MASKS = ".masks"

    def __init__(self) -> None:
        self._columns: dict[str, Tensor] = {}
        self._packed, self._end = torch.empty(0), 0

    def put(self, step: int, steps: int, prepared: Tensors, masks: Tensor) -> Tensors:
        """Stores a step's inputs, and returns the stored copy, which is contiguous."""
        device = next(iter(prepared.values())).device
        rows = {**prepared, self.MASKS: masks.to(device).view(torch.bool)}
        packed = {PACKED: rows.pop(PACKED)} if PACKED in rows else {}
        for more in packed.values():
            start = self._end if step else 0
            self._end = start + len(more)
            if len(self._packed) < self._end:
                room = more.new_empty(self._end, *more.shape[1:])
                self._packed = torch.cat([self._packed[:start].to(more), room])
            self._packed[start : self._end] = more
        if len(self._columns.get(self.MASKS, ())) != steps:
            self._columns = {key: each.new_empty(steps, *each.shape) for key, each in rows.items()}
        kept = {name: self._columns[name][step].copy_(each) for name, each in rows.items()}
        del kept[self.MASKS]
        return kept | packed

    def finish(self) -> None:
        if self._end:
            self._counts = self._columns[self.MASKS].flatten(0, 1).sum(dim=1)
            self._ends = self._counts.cumsum(0)

    def take(self, chosen: Tensor) -> tuple[Tensors, Tensor]:
        columns = self._columns.items()
        inputs = {name: column.flatten(0, 1).index_select(0, chosen) for name, column in columns}
        if self._end:
            counts = self._counts[chosen]
            shifts = (self._ends[chosen] - counts.cumsum(0)).repeat_interleave(counts)
            rows = shifts + torch.arange(len(shifts), device=shifts.device)
            inputs[PACKED] = self._packed.index_select(0, rows)
        return inputs, inputs.pop(self.MASKS)
