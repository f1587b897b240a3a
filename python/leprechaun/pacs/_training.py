"""How PACS is trained. Its network is in `_networks`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.one_of import OneOf
from leprechaun._config.training import Arrays, Training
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


class PacsTraining(Training):
    # Each player's rewards are discounted over its own moves. A rollout must hold several of its goes.
    ppo = {"gamma": 0.97, "gae_lambda": 0.85, "ent_coef": 0.005, "n_envs": 512, "n_steps": 64}  # noqa: RUF012
    figure = "score"
    opponent_setting = "opponent"
    league = ("greedy", "tactician")
    own_reward = "own"

    def tables(self) -> dict[str, Any]:
        return {name: name for name in ("random", "greedy", "tactician")}

    def defeat(self, info: Arrays, players: int) -> NDArray[Any]:
        return np.asarray((1 + np.sign(info["opponent_score"] - info["score"])) / 2)

    def settings_to_imitate(self, strategy: str) -> list[dict[str, object]]:
        return [{"talk": True}, {"reports": True}]

    def settings_for(self, given: Mapping[str, Any]) -> dict[str, Any]:
        if given.get("obs") != DESTINATIONS:
            return {"control": ["eater"]}
        return {"control": list(ROLES), "team": OneOf(TEAMS)}

    def fixed_by(self, task: Mapping[str, Any], obs: str | None) -> dict[str, Any]:
        return dict(task) | ({"talk": False} if obs == DESTINATIONS else {})

    def ppo_for(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return dict(FOR_DESTINATIONS if settings["obs"] == DESTINATIONS else self.ppo)

    def discounts_by_turn(self, settings: Mapping[str, Any]) -> bool:
        return bool(settings["obs"] == DESTINATIONS)


TRAINING = PacsTraining()
