"""How a player does in a run's games, in tournaments on seeds that training never starts from."""

from collections import defaultdict

import numpy as np

from leprechaun._config.one_of import as_one_of, is_one_of
from leprechaun._config.recipe import as_list, is_generated
from leprechaun._games import Description
from leprechaun._runs.kept import Settings
from leprechaun._statistics import mean, proportion
from leprechaun.arena._plan import Plan, Row
from leprechaun.arena._tournament import play_out

FIRST_SEED = 2**62


def evaluate(
    game: Description, player: object, settings: Settings, count: int, threads: int | None
) -> list[dict[str, object]]:
    """For each table, each figure with its interval."""
    training, found = game.training, list[dict[str, object]]()
    tables, met = training.tables(), settings[training.opponent_setting]
    if all(as_list(met) != as_list(table) for table in tables.values()):
        tables["its opponents"] = met
    for name, table in tables.items():
        games = play(game, player, {**settings, training.opponent_setting: table}, count, threads)
        won = proportion(sum(row[f"status_{seat}"] == "won" for row, seat in games) / count, count)
        figures = [training.figures(row, seat) for row, seat in games]
        means = {key: mean(list(enumerate(each[key] for each in figures))) for key in figures[0]}
        found.append({"against": name, "won": won, **means})
    return found


def play(
    game: Description, player: object, settings: Settings, count: int, threads: int | None
) -> list[tuple[Row, int]]:
    """By seed, a row and the player's seat. Each seed draws its board, its colour and its opponents."""
    rng = np.random.default_rng(0)

    def draw(setting: object) -> object:
        if not is_one_of(setting):
            return (
                setting[rng.integers(len(setting))]
                if isinstance(setting, list | tuple)
                else setting
            )
        choices, weights = as_one_of(setting).choices, as_one_of(setting).weights
        return draw(choices[rng.choice(len(choices), p=np.divide(weights, sum(weights)))])

    drawn = [
        settings[game.board_setting],
        settings.get("team"),
        *as_list(settings[game.training.opponent_setting]),
    ]
    tables, seeds, games = {}, defaultdict(list), []
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        table = list(map(draw, drawn))
        tables[key := tuple(map(id, table))] = table
        seeds[key].append(seed)
    numbers = {name: settings[name] for name in game.numbers}
    for key, (board, team, *opponents) in tables.items():
        seated = [
            (f"opponent {index}", each) for index, each in enumerate(opponents) if each is not None
        ]
        seated.insert(seat := game.teams.index(str(team)) if team else 0, ("player", player))
        plan = Plan(
            game.name,
            dict(seated),
            _for_testing(board),
            [numbers],
            seeds[key],
            len(seated),
            None,
            "first stays",
        )
        plan.parts = 1
        games += [(row, seat) for row in play_out(plan, None, threads, None, False, "games")]
    return sorted(games, key=lambda each: each[0]["seed"])


def _for_testing(board: object) -> object:
    if not is_generated(board):
        return board
    return ":".join(
        [*(part for part in str(board).split(":") if part not in ("train", "test")), "test"]
    )
