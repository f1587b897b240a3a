"""How a trained agent does against the reference strategies, on seeds that training never starts from."""

from typing import Any

import gymnasium
import numpy as np

from leprechaun.learn._run import Run

FIRST_SEED = 2**62


def evaluate(model: Any, run: Run, games: int) -> list[dict[str, Any]]:
    """For each table, the mean and the standard error of each figure."""
    settings = dict(run.settings)
    board = "map" if run.game == "cell" else "maze"
    if str(settings.get(board)).split(":")[0] == "generated":
        settings[board] = settings[board].replace(":train", "").replace(":test", "") + ":test"
    tables: dict[str, dict[str, Any]]
    if run.game == "cell":
        tables = {"nobody": {"opponents": []}} | {
            f"3 {name}": {"opponents": [name] * 3} for name in ("greedy", "planner")
        }
    else:
        tables = {name: {"opponent": name} for name in ("random", "greedy", "tactician")}
    return [
        {"against": name, **_play(model, run.env_id, games, settings | table)}
        for name, table in tables.items()
    ]


def _play(
    model: Any, env_id: str, games: int, settings: dict[str, Any]
) -> dict[str, tuple[float, float]]:
    envs = gymnasium.make_vec(env_id, games, **settings)
    observations, _ = envs.reset(seed=FIRST_SEED)
    playing, figures = np.ones(games, bool), dict[str, list[float]]()
    while playing.any():
        actions = model.predict(observations, action_masks=observations["action_mask"])[0]
        observations, _, ended, _, info = envs.step(actions)
        # Only the first game of each place counts, or short games would count more often.
        first = ended & playing
        playing &= ~ended
        for name, values in info.items():
            if name == "status":
                figures.setdefault("won", []).extend(values[first] == "won")
            elif name[0] != "_":
                figures.setdefault(name, []).extend(values[first])
    return {
        name: (float(np.mean(values)), float(np.std(values) / np.sqrt(games)))
        for name, values in figures.items()
    }
