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
        layers = [
            layer
            for layer in network.modules()
            if isinstance(layer, nn.Linear | nn.Conv2d) and not getattr(layer, "is_head", False)
        ]
        is_ours = type(network).__module__.startswith("leprechaun.")
        self._matrices = (
            [layer.weight for layer in layers] if is_ours else _Tracer(network, layers).inner
        )

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_matrices": self._matrices}

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        gradients = {matrix: matrix.grad for matrix in self._matrices if matrix.grad is not None}
        for matrix, gradient in gradients.items():
            self._move(matrix, gradient)
            matrix.grad = None  # so that Adam passes over it
        super().step()
        for matrix, gradient in gradients.items():
            matrix.grad = gradient
        return loss

    def _move(self, matrix: Tensor, gradient: Tensor) -> None:
        state = self.state[matrix]
        if "momentum" not in state:
            # Adam loads no state that lacks a step.
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(matrix))
        state["step"] += 1
        state["momentum"].lerp_(gradient, 1 - MOMENTUM)
        update = _orthogonalised(gradient.lerp(state["momentum"], MOMENTUM).flatten(1))
        # This gives the update the size of Adam's, so that one rate serves both.
        rate = self.param_groups[0]["lr"] * 0.3 * max(update.shape) ** 0.5
        matrix.sub_(update.view_as(matrix), alpha=rate)


class _Tracer:
    """Finds the `inner` weights among some layers of a user's network: those that feed another layer.
    It looks at the input of each, the first time that it is trained."""

    def __init__(self, network: nn.Module, layers: list[Any]) -> None:
        self.inner: list[Any] = []
        self._unplaced = {layer.weight for layer in layers}
        self._hooks = {
            layer: layer.register_forward_pre_hook(self._trace)
            for layer in network.modules()
            if isinstance(layer, nn.Linear | nn.Conv2d)
        }

    def _trace(self, layer: Any, inputs: tuple[Tensor, ...]) -> None:
        if not torch.is_grad_enabled():
            return
        self._hooks.pop(layer).remove()
        nodes: list[Any] = [each.grad_fn for each in inputs]
        seen = set()
        while nodes:
            if (node := nodes.pop()) is None or node in seen:
                continue
            seen.add(node)
            nodes += [earlier for earlier, _ in node.next_functions]
            if (weight := getattr(node, "variable", None)) in self._unplaced:
                self._unplaced.remove(weight)
                self.inner.append(weight)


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
