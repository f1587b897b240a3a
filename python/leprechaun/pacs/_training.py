"""How PACS is trained. Its network is in `_networks`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.one_of import OneOf, as_one_of
from leprechaun._config.recipe import as_list
from leprechaun._config.training import Arrays, Credit, Training
from leprechaun.pacs._credit import OwnEvents, OwnEventsAndMines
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
    has_own_rewards = True

    def tables(self) -> dict[str, Any]:
        return {name: name for name in ("random", "greedy", "tactician")}

    def defeat(self, info: Arrays, players: int) -> NDArray[Any]:
        return np.asarray((1 + np.sign(info["opponent_score"] - info["score"])) / 2)

    def metadata(self, settings: Mapping[str, Any]) -> dict[str, str]:
        ghosts = [
            np.max(count)
            for name in ("ghosts", "max_ghosts")
            for count in as_one_of(settings[name]).choices
        ]
        reports = {"reports": str(settings["reports"]).lower()}
        return (reports if settings["obs"] == DESTINATIONS else {}) | {
            "roles": ",".join(as_list(settings["control"])),
            "talk": str(settings["talk"]).lower(),
            "ghost_slots": str(max(ghosts)),
        }

    def settings_of(self, metadata: Mapping[str, str]) -> dict[str, Any]:
        settings = {"control": metadata["roles"].split(","), "talk": metadata["talk"] == "true"}
        if metadata["obs"] == DESTINATIONS:
            return settings | {"reports": metadata["reports"] == "true"}
        return settings | {"max_ghosts": int(metadata["ghost_slots"])}

    def settings_for(self, given: Mapping[str, Any]) -> dict[str, Any]:
        if given.get("obs") != DESTINATIONS:
            return {"control": ["eater"]}
        return {"control": list(ROLES), "team": OneOf(TEAMS)}

    def fixed_by(self, task: Mapping[str, Any], obs: str | None) -> dict[str, Any]:
        return dict(task) | ({"talk": False} if obs == DESTINATIONS else {})

    def ppo_for(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return dict(FOR_DESTINATIONS if settings["obs"] == DESTINATIONS else self.ppo)

    def clock(self, info: Arrays) -> NDArray[Any] | None:
        return info.get("turn")

    def credit(self, envs: Any, settings: Mapping[str, Any]) -> Credit:
        return (OwnEventsAndMines if settings["obs"] == DESTINATIONS else OwnEvents)(envs, settings)


TRAINING = PacsTraining()
