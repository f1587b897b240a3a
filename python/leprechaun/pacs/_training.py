"""How PACS is trained. Its network is in `_networks`."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.one_of import OneOf
from leprechaun._config.task import Outcome
from leprechaun._config.training import Arrays, Speech, Training
from leprechaun.pacs._description import TEAMS
from leprechaun.pacs._native import ROLES

DESTINATIONS = "destinations"
# The discount is for a turn, however many choices a player makes in it.
FOR_DESTINATIONS = {
    "gamma": 0.88,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
    "n_envs": 256,
    "n_steps": 64,
    "batch_size": 512,
    "optimizer": "adam",
    "learning_rate": 4e-3,
    "max_grad_norm": 1.0,
}
# Processes exchange gradients after each batch, so small ones waste their time.
FOR_SHARED_DESTINATIONS = {"n_envs": 512, "n_steps": 32, "batch_size": 1024, "learning_rate": 6e-3}
# Each player's rewards are discounted over its own moves. A rollout must hold several of its goes.
FOR_MOVES = {"gamma": 0.97, "gae_lambda": 0.85, "ent_coef": 0.005, "n_envs": 512, "n_steps": 64}
# A perceptron is so cheap that small batches would be mostly overhead.
FOR_VECTORS = {"n_envs": 1024, "n_steps": 32, "batch_size": 3072, "learning_rate": 0.011}


class PacsTraining(Training):
    best_obs = DESTINATIONS
    arena = MappingProxyType({"maze": "generated", "opponent": "tactician"})
    figure = "score"
    opponent_setting = "opponent"
    league = ("tactician", "tactician-v1")
    # A team that meets mostly itself forgets how the written teams play.
    most_variety = 0.2
    own_reward = "own"

    def tables(self) -> dict[str, Any]:
        return {name: name for name in ("random", "greedy", "tactician")}

    def defeat(self, info: Arrays, players: int) -> NDArray[Any]:
        return np.asarray((1 + np.sign(info["opponent_score"] - info["score"])) / 2)

    def settings_to_imitate(self, strategy: str) -> list[dict[str, object]]:
        return [{"reports": True}, {"talk": True}]

    def figures(self, outcomes: Sequence[Outcome], seat: int) -> dict[str, float]:
        return {"score": outcomes[seat].score, "opponent_score": outcomes[1 - seat].score}

    def seeing_and_acting(
        self, obs: str, given: Mapping[str, object], has_task: bool
    ) -> dict[str, object]:
        if obs != DESTINATIONS:
            return {"control": ["eater"]}
        return {"control": list(ROLES), "team": OneOf(TEAMS)}

    def fixed_by(self, task: Mapping[str, object], obs: str) -> dict[str, object]:
        """Where a task leaves the observation open, reports take the place of its `talk`."""
        return dict(task) | ({"talk": False} if obs == DESTINATIONS and "obs" not in task else {})

    def ppo_for(self, obs: str, is_shared: bool) -> dict[str, object]:
        if obs != DESTINATIONS:
            return {**FOR_MOVES, **(FOR_VECTORS if obs == "vector" else {})}
        return FOR_DESTINATIONS | (FOR_SHARED_DESTINATIONS if is_shared else {})

    def speech(self, labels: Sequence[str]) -> Speech | None:
        if "speaks" not in labels:
            return None
        heard, speaks, things, symbols = map(
            labels.index, ["teammate_0_nearness", "speaks", "thing_apple", "symbol_0"]
        )
        return Speech(slice(heard, speaks), speaks, symbols - things, len(labels) - symbols)

    def discounts_by_turn(self, obs: str) -> bool:
        return obs == DESTINATIONS


TRAINING = PacsTraining()
