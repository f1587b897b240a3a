"""How a trained agent does against the reference strategies and its own opponents, on seeds that
training never starts from."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from leprechaun._config.one_of import OneOf, is_one_of
from leprechaun._config.recipe import as_list, is_generated
from leprechaun._games import Description
from leprechaun._statistics import Estimate, mean, proportion

FIRST_SEED = 2**62


def evaluate(
    game: Description,
    act: Callable[[Mapping[str, Any]], Any],
    settings: Mapping[str, Any],
    games: int,
) -> list[dict[str, Any]]:
    """For each table, each figure with its interval."""
    training = game.training
    settings = {**settings, game.board_setting: _for_testing(settings[game.board_setting])}
    tables, met = training.tables(), settings[training.opponent_setting]
    if all(as_list(met) != as_list(table) for table in tables.values()):
        tables["its opponents"] = met
    return [
        {
            "against": name,
            **_play(act, game.spec, games, settings | {training.opponent_setting: table}),
        }
        for name, table in tables.items()
    ]


def _for_testing(boards: Any) -> Any:
    if is_one_of(boards):
        return OneOf(_for_testing(boards["one_of"]), boards["weights"])
    if isinstance(boards, list | tuple):
        return list(map(_for_testing, boards))
    if is_generated(boards):
        return ":".join(
            [*(part for part in boards.split(":") if part not in ("train", "test")), "test"]
        )
    return boards


def _play(
    act: Callable[[Mapping[str, Any]], Any], env_id: EnvSpec, games: int, settings: dict[str, Any]
) -> dict[str, Estimate]:
    envs = gymnasium.make_vec(env_id, games, **settings)
    observations, _ = envs.reset(seed=FIRST_SEED)
    playing, figures = np.ones(games, bool), dict[str, list[Any]]()
    while playing.any():
        observations, _, ended, _, info = envs.step(act(observations))
        # Only the first game of each place counts, or short games would count more often.
        first = ended & playing
        playing &= ~ended
        for name in (name for name in info if name[0] != "_"):
            figures.setdefault(name, []).extend(info[name][first].tolist())
    won = proportion(figures.pop("status").count("won") / games, games)
    return {"won": won} | {name: mean(list(enumerate(values))) for name, values in figures.items()}
