"""What every network is, and how Stable-Baselines3 gets to use one."""

import copy
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import (
    MaskableDistribution,
    make_masked_proba_distribution,
)
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from leprechaun._config.encoding import Encoding, usual_encoding
from leprechaun._games import GAMES
from leprechaun.learn._distribution import MaskedParts, part_sizes

if TYPE_CHECKING:
    from leprechaun._native import _Field

Tensors = Mapping[str, Tensor]
Spaces = tuple[Any, Any]
"""Of observations and of actions."""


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


def head(inputs: int, outputs: int, gain: float = 0.01) -> nn.Linear:
    """A last layer. It starts small, so that a fresh policy is close to uniform."""
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    vars(layer)["is_head"] = True
    return layer


def perceptron_from(tensors: Tensors, activation: str) -> nn.Sequential:
    """That of a policy file."""
    modules: list[nn.Module] = []
    for depth in range(len(tensors) // 2):
        weights = {name: tensors[f"layers.{depth}.{name}"] for name in ("weight", "bias")}
        outputs, inputs = weights["weight"].shape
        layer = (head if 2 * depth + 2 == len(tensors) else nn.Linear)(inputs, outputs)
        layer.load_state_dict(weights)
        modules += [layer, nn.Tanh() if activation == "tanh" else nn.ReLU()]
    return nn.Sequential(*modules[:-1])


class VectorNetwork(Network):
    """For `obs="vector"` and `"centered"`: a perceptron over all arrays, whose trunk the actor and
    the critic share."""

    def __init__(self, observation_space: Any, action_space: Any, width: int = 64) -> None:
        super().__init__()
        outputs = sum(part_sizes(action_space))
        inputs = spaces.flatdim(observation_space)
        self.trunk = nn.Sequential(
            nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.actor, self.critic = head(width, outputs), head(width, 1, 1.0)

    def prepare(self, observations: Tensors) -> Tensors:
        parts = [observations[key].flatten(1) for key in sorted(observations)]
        return {"inputs": torch.cat(parts, dim=1).float()}

    def decide(self, prepared: Tensors) -> tuple[Tensor, Tensor]:
        hidden = self.trunk(prepared["inputs"])
        return self.actor(hidden), self.critic(hidden)[:, 0]

    def perceptron(self) -> nn.Sequential:
        """The actor alone, as a native policy runs it."""
        return nn.Sequential(*self.trunk, self.actor)

    @classmethod
    def _from_policy(cls, spaces: Spaces, tensors: Tensors, activation: str) -> Self:
        network, layers = cls(*spaces), list[Any](perceptron_from(tensors, activation))
        network.trunk, network.actor = nn.Sequential(*layers[:-1]), layers[-1]
        network.critic = head(network.actor.in_features, 1)
        return network


class _Extracted(Network):
    """A features extractor of Stable-Baselines3, with an actor and a critic on top."""

    def __init__(self, extractor: BaseFeaturesExtractor, action_space: Any) -> None:
        super().__init__()
        self.extractor = extractor
        self.actor = head(extractor.features_dim, sum(part_sizes(action_space)))
        self.critic = head(extractor.features_dim, 1, 1.0)

    def decide(self, prepared: Tensors) -> tuple[Tensor, Tensor]:
        hidden = self.extractor({key: values.float() for key, values in prepared.items()})
        return self.actor(hidden), self.critic(hidden)[:, 0]


def network_class(encoding: Encoding) -> type[Network]:
    """The default for an observation."""
    if (name := encoding.observation.network) is None:
        raise ValueError(f"obs={encoding.obs!r} has no default network: pass your own as network")
    kind: type[Network] = getattr(encoding.game.networks, name, VectorNetwork)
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
    """Sizes vary with the settings, but the axes and the number of planes do not."""
    shape, own = space.shape or (), field["shape"]
    return len(shape) == len(own) and (not field["has_planes"] or shape[0] == own[0])


class ActorCritic(MaskableActorCriticPolicy):
    """A policy for `MaskablePPO` around one network: `policy_kwargs={"network": ...}` takes a module,
    or whatever makes one from the two spaces. By default it is the one that suits them."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Callable[[float], float],
        network: Any = None,
        use_sde: bool = False,
        optimizer_class: Any = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
    ) -> None:
        if use_sde:
            raise ValueError("use_sde is for continuous actions")
        # The stock constructor would build, and draw weights for, a network that is never used.
        super(MaskableActorCriticPolicy, self).__init__(
            observation_space,
            action_space,
            optimizer_class=optimizer_class,
            optimizer_kwargs=optimizer_kwargs,
        )
        self.action_dist = make_masked_proba_distribution(action_space)
        self._maker, self._sizes = network, part_sizes(action_space)
        vars(self)["_maker"] = self._modules.pop("_maker", network)  # it is no part of this module
        if isinstance(network, type) and issubclass(network, BaseFeaturesExtractor):
            self.network: Any = _Extracted(network(observation_space), action_space)
        elif isinstance(network, nn.Module):
            self.network = copy.deepcopy(network)
        else:
            self.network = (network or network_for)(observation_space, action_space)
        weights = (
            self.network if getattr(optimizer_class, "takes_modules", False) else self.parameters()
        )
        self.optimizer = optimizer_class(weights, lr=lr_schedule(1), **self.optimizer_kwargs)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {
            "observation_space": self.observation_space,
            "action_space": self.action_space,
            "lr_schedule": self._dummy_schedule,
            "network": self._maker,
            "optimizer_class": self.optimizer_class,
            "optimizer_kwargs": self.optimizer_kwargs,
        }

    def prepare(self, observations: Tensors) -> Tensors:
        """What the other methods also take in place of the observations."""
        if not isinstance(self.network, Network):
            return observations
        return {
            **self.network.prepare(observations),
            "prepared": observations["action_mask"][:, :0],
        }

    def _outputs(self, observations: Any) -> tuple[Tensor, Tensor]:
        if "prepared" in observations:
            logits, values = self.network.decide(observations)
        else:
            logits, values = self.network(
                {key: values.float() for key, values in observations.items()}
            )
        if logits.shape[1:] != (sum(self._sizes),) or values.numel() != len(logits):
            raise ValueError(
                f"a network must return logits of shape (rows, {sum(self._sizes)}) and a value for each row, "
                f"not {tuple(logits.shape)} and {tuple(values.shape)}"
            )
        return logits, values.reshape(-1, 1)

    def _decide(self, observations: Any, masks: Any) -> tuple[MaskedParts, Tensor]:
        logits, values = self._outputs(observations)
        return MaskedParts(logits, self._sizes, masks), values

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._decide(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Any, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._decide(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Any = None
    ) -> Tensor:
        return self._decide(observation, action_masks)[0].get_actions(deterministic)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        """The library's own kind, which the other methods do without, for speed."""
        distribution = copy.copy(self.action_dist).proba_distribution(self._outputs(obs)[0])
        if action_masks is not None:
            distribution.apply_masking(action_masks)
        return distribution

    def predict_values(self, obs: Any) -> Tensor:
        return self._outputs(obs)[1]

    def extract_features(self, obs: Any, features_extractor: Any = None) -> Tensor:
        """Without an extractor, the flattened observations, as in the library's default policy."""
        floats = {key: obs[key].float() for key in sorted(obs)}
        if features_extractor is None and not isinstance(self.network, _Extracted):
            return torch.cat([values.flatten(1) for values in floats.values()], dim=1)
        features: Tensor = (features_extractor or self.network.extractor)(floats)
        return features
