"""How CELL is trained. Its networks are in `_networks`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.training import Arrays, Training


class CellTraining(Training):
    ppo = {"gamma": 0.97, "gae_lambda": 0.85, "ent_coef": 0.01}  # noqa: RUF012
    # A trade pays a few hundredths, which a fresh critic's own noise would drown.
    reward_scale = 20.0
    figure = "rank"
    opponent_setting = "opponents"
    league = ("greedy", "planner")

    def tables(self) -> dict[str, Any]:
        return {"nobody": [], "3 greedy": ["greedy"] * 3, "3 planner": ["planner"] * 3}

    def settings_for_tasks(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"obs": "entities", "trade": "auto" if "trader" in given else "reserves"}

    def defeat(self, info: Arrays, players: int) -> NDArray[Any]:
        return np.asarray((info["rank"] - 1) / max(1, players - 1))

    def check(self, encoding: Mapping[str, object]) -> None:
        if encoding["trade"] == "exact":
            raise ValueError(
                "a network cannot learn exact trades: use trade 'reserves' or 'portfolio'"
            )
        if not isinstance(trader := encoding["trader"], str) or ".safetensors" in trader:
            raise ValueError(
                "a trained policy's trader must be a built-in strategy, given by its name"
            )

    def settings_to_imitate(self, strategy: str) -> list[dict[str, object]]:
        return [{"trader": strategy, "trade": "auto"}, {"trade": "reserves"}]


TRAINING = CellTraining()
