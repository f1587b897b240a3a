"""Muon for a network's inner matrices, and Adam for its other weights."""

from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
# These coefficients are Keller Jordan's, who published Muon.
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Adam):
    """torch's own Muon works in bfloat16, which most processors only emulate, and takes no vectors."""

    takes_modules = True

    def __init__(self, network: nn.Module, lr: float) -> None:
        super().__init__(network.parameters(), lr, eps=1e-5, fused=True)
        inner = (layer for layer in network.modules() if not getattr(layer, "is_head", False))
        self._matrices = [
            layer.weight for layer in inner if isinstance(layer, nn.Linear | nn.Conv2d)
        ]
        self._momenta: dict[int, Tensor] = {}

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for index, matrix in enumerate(self._matrices):
            if matrix.grad is None:
                continue
            gradient, matrix.grad = matrix.grad.flatten(1), None  # so that Adam passes over it
            momentum = self._momenta.setdefault(index, torch.zeros_like(gradient))
            momentum.lerp_(gradient, 1 - MOMENTUM)
            update = _orthogonalised(gradient.lerp_(momentum, MOMENTUM))
            # This gives the update the size of Adam's, so that one rate serves both.
            matrix.sub_(
                update.view_as(matrix),
                alpha=self.param_groups[0]["lr"] * 0.3 * max(update.shape) ** 0.5,
            )
        super().step()


def _orthogonalised(matrix: Tensor) -> Tensor:
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide: Tensor = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-7)
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(5):
        square = wide @ wide.T
        wide = torch.addmm(
            wide, torch.addmm(square, square, square, beta=cubic, alpha=quintic), wide, beta=linear
        )
    return wide.T.contiguous() if is_tall else wide
