"""How PACS is trained. Its network is in `_networks`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.one_of import as_one_of
from leprechaun._config.recipe import as_list
from leprechaun._config.training import Arrays, Training

# An apple pays in part when it is picked up, so that a learner need not find its way home by chance.
PAID_ON_PICKING = 0.3


class PacsTraining(Training):
    settings = {"control": ["eater"]}  # noqa: RUF012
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
        return {
            "roles": ",".join(as_list(settings["control"])),
            "talk": str(settings["talk"]).lower(),
            "ghost_slots": str(max(ghosts)),
        }

    def own_rewards(self, info: Arrays, settings: Mapping[str, Any]) -> NDArray[Any]:
        points = (as_one_of(settings[f"{name}_points"]) for name in ("apple", "bonus", "kill"))
        apple, bonus, kill = (np.average(each.choices, weights=each.weights) for each in points)
        apples = (
            PAID_ON_PICKING * info["apples_taken"]
            + (1 - PAID_ON_PICKING) * info["apples_delivered"]
        )
        return np.asarray(
            apple * apples + bonus * info["bonuses"] + kill * (info["kills"] - info["deaths"])
        )


TRAINING = PacsTraining()
