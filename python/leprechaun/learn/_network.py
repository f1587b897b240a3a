"""How Stable-Baselines3 gets to use a network. Users' checkpoints name this module, so it cannot move."""

import copy
from collections.abc import Callable
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import (
    MaskableDistribution,
    make_masked_proba_distribution,
)
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from leprechaun._networks import (
    Extracted,
    VectorNetwork,
    build,
    decide,
    network_for,
    part_sizes,
    prepare,
)
from leprechaun.learn._distribution import MaskedParts

__all__ = ["ActorCritic", "VectorNetwork", "network_for"]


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
        self.network: Any = build(network or network_for, (observation_space, action_space))
        self.optimizer = optimizer_class(
            self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs
        )

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {
            "observation_space": self.observation_space,
            "action_space": self.action_space,
            "lr_schedule": self._dummy_schedule,
            "network": self._maker,
            "optimizer_class": self.optimizer_class,
            "optimizer_kwargs": self.optimizer_kwargs,
        }

    def _outputs(self, observations: Any) -> tuple[Tensor, Tensor]:
        logits, values = decide(self.network, prepare(self.network, observations))
        return logits, values[:, None]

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
        """Gives the library's own kind of distribution. The other methods do without it, for speed."""
        distribution = copy.copy(self.action_dist).proba_distribution(self._outputs(obs)[0])
        if action_masks is not None:
            distribution.apply_masking(action_masks)
        return distribution

    def predict_values(self, obs: Any) -> Tensor:
        return self._outputs(obs)[1]

    def extract_features(self, obs: Any, features_extractor: Any = None) -> Tensor:
        """Without an extractor, the flattened observations, as in the library's default policy."""
        floats = {key: obs[key].float() for key in sorted(obs)}
        if features_extractor is None and not isinstance(self.network, Extracted):
            return torch.cat([values.flatten(1) for values in floats.values()], dim=1)
        features: Tensor = (features_extractor or self.network.extractor)(floats)
        return features
