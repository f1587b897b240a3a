"""How CELL is trained. Its networks are in `_networks`."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.task import Outcome
from leprechaun._config.training import Arrays, Training
from leprechaun._statistics import Bounds


class CellTraining(Training):
    best_obs = "entities"
    arena = MappingProxyType({"map": "generated", "opponents": ("planner",) * 3})
    exploiting = MappingProxyType({"reward": {"progress": 1, "rank": 0.3}})
    # A trade pays a few hundredths, which a fresh critic's own noise would drown.
    reward_scale = 20.0
    figure = "rank"
    opponent_setting = "opponents"
    league = ("greedy", "planner")

    def tables(self) -> dict[str, Any]:
        return {"nobody": [], "3 greedy": ["greedy"] * 3, "3 planner": ["planner"] * 3}

    def figures(self, outcomes: Sequence[Outcome], seat: int) -> dict[str, float]:
        return {"rank": outcomes[seat].rank, "turn": outcomes[seat].turn}

    def bounds(self, players: int) -> dict[str, Bounds]:
        return {"rank": (1, players)}

    def seeing_and_acting(
        self, obs: str, given: Mapping[str, object], has_task: bool
    ) -> dict[str, object]:
        trades_itself = (has_task or obs == self.best_obs) and "trader" not in given
        return {"trade": "reserves" if trades_itself else "auto"}

    def ppo_for(self, obs: str, is_shared: bool) -> dict[str, object]:
        usual = {
            "n_envs": 2048,
            "n_steps": 8,
            "batch_size": 4096,
            "gamma": 0.97,
            "gae_lambda": 0.85,
        }
        # A perceptron has more to learn than a network that knows the game.
        if obs in ("vector", "centered"):
            return usual | {"learning_rate": 0.016, "ent_coef": 0.01, "vf_coef": 0.1}
        return usual | {"learning_rate": 0.012, "ent_coef": 0.005}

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
