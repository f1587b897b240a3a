"""Adam, and Muon for a network's inner matrices, over one flat vector of gradients."""

from collections.abc import Collection
from contextlib import ExitStack

import torch
from torch import Tensor, nn

from leprechaun._networks import Network, Tensors, decide
from leprechaun._runs.model import Model

MOMENTUM, DECAY, EPSILON = 0.9, 0.999, 1e-5
# These coefficients are Keller Jordan's, who published Muon.
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Optimizer:
    """Muon, with Adam for the rest. torch's own Muon works in bfloat16, which most processors only
    emulate."""

    def __init__(self, network: nn.Module, inner: Collection[str] = ()) -> None:
        """Muon moves the `inner` weights."""
        self.weights = _trained(network)
        self.means = torch.cat([torch.zeros_like(each).flatten() for each in self.weights.values()])
        self.squares, self._move, self._ahead = (self.means.clone() for _ in range(3))
        self.steps, self._moves, ahead = 0, self.by_name(self._move), self.by_name(self._ahead)
        self._inner = [(self._moves[name].flatten(1), ahead[name].flatten(1)) for name in inner]

    def by_name(self, flat: Tensor) -> dict[str, Tensor]:
        parts = iter(flat.split([each.numel() for each in self.weights.values()]))
        return {name: next(parts).view(each.shape) for name, each in self.weights.items()}

    def restore(self, model: Model) -> None:
        self.steps = int(model.counts["optimizer_steps"])
        for flat, saved in [(self.means, model.means), (self.squares, model.squares)]:
            for name, part in self.by_name(flat).items():
                part.copy_(saved.get(name, part))

    def gradient(self, loss: Tensor) -> Tensor:
        parts = torch.autograd.grad(loss, list(self.weights.values()), materialize_grads=True)
        return torch.cat([part.flatten() for part in parts])

    @torch.no_grad()
    def step(self, gradient: Tensor, rate: float) -> None:
        self.steps += 1
        self.means.lerp_(gradient, 1 - MOMENTUM)
        self.squares.lerp_(gradient.square(), 1 - DECAY)
        spread = (self.squares / (1 - DECAY**self.steps)).sqrt_().add_(EPSILON)
        torch.div(self.means, spread.mul_(1 - MOMENTUM**self.steps), out=self._move)
        torch.lerp(gradient, self.means, MOMENTUM, out=self._ahead)
        for move, ahead in self._inner:
            move.copy_(_orthogonalised(ahead))
        for name, weights in self.weights.items():
            weights.sub_(self._moves[name], alpha=rate)


def inner_weights(network: nn.Module, sample: Tensors) -> list[str]:
    """The matrices of the layers that feed another layer."""
    layers = [each for each in network.modules() if isinstance(each, nn.Linear | nn.Conv2d)]
    matrices = {id(each.weight) for each in layers if not hasattr(each, "is_head")}
    weights = {name: each for name, each in _trained(network).items() if id(each) in matrices}
    fed: list[Tensor] = []
    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(lambda _, given: fed.extend(given)))
        decide(network, sample)
    # Ours mark their heads, and some use a layer's weights without the call that a hook would see.
    # A weight has a gradient with respect to itself, so listing theirs makes all but the heads inner.
    fed += [each for part in network.modules() if _is_ours(part) for each in part.parameters()]
    if not (weights and (sums := [each.sum() for each in fed if each.requires_grad])):
        return []
    reached = torch.autograd.grad(sums, list(weights.values()), allow_unused=True)
    return [name for name, gradient in zip(weights, reached, strict=True) if gradient is not None]


def _is_ours(module: nn.Module) -> bool:
    return isinstance(module, Network) and module.decide.__module__.startswith("leprechaun.")


def _trained(network: nn.Module) -> dict[str, Tensor]:
    return {name: each for name, each in network.named_parameters() if each.requires_grad}


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Orthogonalises an update, and scales it to the size of Adam's, so that one learning rate serves
    both."""
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide: Tensor = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-7)
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(5):
        square = wide @ wide.T
        powers = torch.addmm(square, square, square, beta=cubic, alpha=quintic)
        wide = torch.addmm(wide, powers, wide, beta=linear)
    return (wide.T if is_tall else wide).mul_(0.3 * max(matrix.shape) ** 0.5)
