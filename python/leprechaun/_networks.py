"""What every network is, and how one is built. Importing this imports torch."""

import copy
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self, cast

import torch
from gymnasium import spaces
from torch import Tensor, nn

from leprechaun._config.encoding import Encoding, usual_encoding
from leprechaun._games import GAMES, Description

if TYPE_CHECKING:
    from leprechaun._native import _Field

Tensors = Mapping[str, Tensor]
Spaces = tuple[Any, Any]
"""Of observations and of actions."""
Maker = nn.Module | Callable[..., nn.Module]
"""A module, what makes one from the two spaces, or a features extractor of Stable-Baselines3."""
PACKED = "packed"
"""Among a network's prepared inputs, this one has a row for each allowed action of each decision."""


def part_sizes(action_space: Any) -> list[int]:
    if hasattr(action_space, "nvec"):
        return list(action_space.nvec.tolist())
    if not hasattr(action_space, "n"):
        raise ValueError("a network needs a Discrete or a MultiDiscrete action space")
    return [int(action_space.n)]


class Network(nn.Module):
    """`Network(observation_space, action_space)`. Called on a dict of a batch's observations, as
    tensors or arrays, it returns the unmasked logits and the values.

    Subclasses write `decide`. Work that has no weights goes in `prepare`, which training then does
    only once for each observation.
    """

    def forward(self, observations: Mapping[str, Any]) -> tuple[Tensor, Tensor]:
        device = next(self.parameters()).device
        inputs = {
            key: torch.as_tensor(values, device=device) for key, values in observations.items()
        }
        rows = inputs["action_mask"].shape[:-1]
        flat = {
            key: values.reshape(-1, *values.shape[len(rows) :]) for key, values in inputs.items()
        }
        logits, values = self.decide(self.prepare(flat))
        return logits.reshape(*rows, -1), values.reshape(rows)

    def prepare(self, observations: Tensors) -> Tensors:
        return observations

    def decide(self, prepared: Tensors) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    @classmethod
    def _shaped_like(cls, spaces: Spaces, weights: Tensors, activation: str) -> Self:
        """A network into which this state dict loads."""
        return cls(*spaces, width=len(weights["own.bias"]))

    @classmethod
    def _weights_of_policy(cls, tensors: Tensors) -> Tensors:
        """The tensors of a policy file as a part of the state dict."""
        return tensors


def head(inputs: int, outputs: int, gain: float = 0.01) -> nn.Linear:
    """A last layer. It starts small, so that a fresh policy is close to uniform."""
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    vars(layer)["is_head"] = True
    return layer


def rows_last(values: Tensor) -> Tensor:
    return values.movedim(0, -1).contiguous()


def across(layer: nn.Linear, values: Tensor) -> Tensor:
    """Applies a layer to `(features, rows)`."""
    return torch.addmm(layer.bias[:, None], layer.weight, values)


def layers_like(weights: Tensors, prefix: str, activation: str) -> list[nn.Module]:
    """The linear layers of a `Sequential` in a state dict, each followed by the activation."""
    layers: list[nn.Module] = []
    while (matrix := weights.get(f"{prefix}.{len(layers)}.weight")) is not None:
        layers += [
            nn.Linear(*matrix.shape[::-1]),
            nn.Tanh() if activation == "tanh" else nn.ReLU(inplace=True),
        ]
    return layers


def renamed_layers(tensors: Tensors, prefix: str, last: str | None = None) -> dict[str, Tensor]:
    """The layers of a policy file as those of a `Sequential`. The final one may be a module of its own."""
    count = len(tensors) // 2
    names = [f"{prefix}.{2 * depth}" for depth in range(count)]
    names[-1] = last or names[-1]
    parts = [(depth, part) for depth in range(count) for part in ("weight", "bias")]
    return {f"{names[depth]}.{part}": tensors[f"layers.{depth}.{part}"] for depth, part in parts}


class VectorNetwork(Network):
    """For `obs="vector"` and `"centered"`: a perceptron over all arrays, whose trunk the actor and
    the critic share."""

    def __init__(self, observation_space: Any, action_space: Any, width: int = 64) -> None:
        super().__init__()
        outputs = sum(part_sizes(action_space))
        inputs = spaces.flatdim(observation_space)
        self.trunk = nn.Sequential(
            nn.Linear(inputs, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, width),
            nn.ReLU(inplace=True),
        )
        self.actor, self.critic = head(width, outputs), head(width, 1, 1.0)

    def prepare(self, observations: Tensors) -> Tensors:
        parts = [observations[key].flatten(1).float() for key in sorted(observations)]
        return {"inputs": torch.cat(parts, dim=1)}

    def decide(self, prepared: Tensors) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(prepared["inputs"])
        heads = [self.actor, self.critic]  # as one product, with the long axis last
        weights = torch.cat([each.weight for each in heads])
        biases = torch.cat([each.bias for each in heads])
        logits, values = torch.addmm(biases[:, None], weights, hidden.T).split(len(weights) - 1)
        return logits.T, values[0]

    def perceptron(self) -> nn.Sequential:
        """The actor's layers alone, as a native policy runs them."""
        return nn.Sequential(*self.trunk, self.actor)

    @classmethod
    def _shaped_like(cls, spaces: Spaces, weights: Tensors, activation: str) -> Self:
        network = cls(*spaces, width=weights["actor.weight"].shape[1])
        network.trunk = nn.Sequential(*layers_like(weights, "trunk", activation))
        return network

    @classmethod
    def _weights_of_policy(cls, tensors: Tensors) -> Tensors:
        return renamed_layers(tensors, "trunk", last="actor")


class Extracted(Network):
    """A features extractor of Stable-Baselines3, with an actor and a critic on top."""

    def __init__(self, extractor: Any, action_space: Any) -> None:
        super().__init__()
        self.extractor = extractor
        self.actor = head(extractor.features_dim, sum(part_sizes(action_space)))
        self.critic = head(extractor.features_dim, 1, 1.0)

    def decide(self, prepared: Tensors) -> tuple[Tensor, Tensor]:
        hidden = self.extractor({key: values.float() for key, values in prepared.items()})
        return self.actor(hidden), self.critic(hidden)[:, 0]


def our_class(game: Description, name: str) -> type[Network] | None:
    if name in game.networks.PUBLIC:
        return cast(type[Network], getattr(game.networks, name))
    return VectorNetwork if name == VectorNetwork.__name__ else None


def network_class(encoding: Encoding) -> type[Network]:
    """The default network of an encoding's observation."""
    if (kind := our_class(encoding.game, encoding.observation.network or "")) is None:
        raise ValueError(f"obs={encoding.obs!r} has no default network: pass your own as network")
    return kind


def network_for(observation_space: spaces.Space[Any], action_space: spaces.Space[Any]) -> Network:
    """The default network of the observation that has this space."""
    parts = observation_space.spaces if isinstance(observation_space, spaces.Dict) else {}
    for game in GAMES.values():
        for encoding in (usual_encoding(game, obs=obs) for obs in game.observations):
            fields = {field["name"]: field for field in encoding.fields}
            if fields.keys() == parts.keys() and all(
                _fits(fields[key], parts[key]) for key in parts
            ):
                return network_class(encoding)(observation_space, action_space)
    return VectorNetwork(observation_space, action_space)


def _fits(field: "_Field", space: spaces.Space[Any]) -> bool:
    """Whether a space could be this field. Sizes vary with the settings, but the axes and the planes do
    not."""
    shape, own = space.shape or (), field["shape"]
    return len(shape) == len(own) and (not field["has_planes"] or shape[0] == own[0])


def build(maker: Maker, spaces: Spaces) -> nn.Module:
    if isinstance(maker, nn.Module):
        return copy.deepcopy(maker)
    if any(base.__name__ == "BaseFeaturesExtractor" for base in getattr(maker, "__mro__", ())):
        return Extracted(maker(spaces[0]), spaces[1])
    if not isinstance(network := maker(*spaces), nn.Module):
        raise TypeError(f"network must give a torch module, not {type(network).__name__}")
    return network


def prepare(network: nn.Module, observations: Mapping[str, Any]) -> Tensors:
    """The part of a forward pass that has no weights."""
    device = next(network.parameters()).device
    inputs = {key: torch.as_tensor(values, device=device) for key, values in observations.items()}
    return network.prepare(inputs) if isinstance(network, Network) else inputs


def decide(network: nn.Module, prepared: Tensors) -> tuple[Tensor, Tensor]:
    """The logits and a value for each row. A plain module is given floats."""
    if isinstance(network, Network):
        logits, values = network.decide(prepared)
    else:
        logits, values = network({key: values.float() for key, values in prepared.items()})
    if logits.ndim != 2 or values.numel() != len(logits):
        raise ValueError(
            "a network must return logits of shape (rows, actions) and a value for each row, "
            f"not {tuple(logits.shape)} and {tuple(values.shape)}"
        )
    return logits, values.reshape(-1)
