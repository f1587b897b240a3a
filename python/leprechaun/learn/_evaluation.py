"""How a player does in a run's games, in tournaments on seeds that training never starts from."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from leprechaun._config.one_of import as_one_of, is_one_of
from leprechaun._config.recipe import as_list, is_generated
from leprechaun._games import Description, Outcome
from leprechaun._runs.kept import Settings
from leprechaun._statistics import NO_BOUNDS, mean, proportion
from leprechaun.arena._entrants import Entry, enrolled
from leprechaun.arena._plan import Plan, Rules
from leprechaun.arena._tournament import Options, play_out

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
        won = sum(outcomes[seat].status == "won" for outcomes, seat in games) / count
        figures = [training.figures(*each) for each in games]
        found.append({"against": name, "won": proportion(won, count)})
        for key in figures[0]:
            bounds = training.bounds(1 + len(as_list(table))).get(key, NO_BOUNDS)
            found[-1][key] = mean(range(count), [each[key] for each in figures], bounds)
        if forfeits := sum(any(each.error for each in outcomes) for outcomes, _ in games):
            found[-1]["against"] = f"{name} ({forfeits} games with a forfeit)"
    return found


def play(
    game: Description, player: object, settings: Settings, count: int, threads: int | None
) -> list[tuple[Sequence[Outcome], int]]:
    """By seed, the outcomes and the player's seat. Each seed draws its board, colour and opponents."""
    rng, tables, seeds = np.random.default_rng(0), {}, defaultdict(list)
    games: dict[int, tuple[Sequence[Outcome], int]] = {}

    def draw(setting: object) -> object:
        if is_one_of(setting):
            choices, weights = as_one_of(setting).choices, as_one_of(setting).weights
            return draw(choices[rng.choice(len(choices), p=np.divide(weights, sum(weights)))])
        return setting[rng.integers(len(setting))] if isinstance(setting, list | tuple) else setting

    rivals = as_list(settings[game.training.opponent_setting])
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        table = list(map(draw, [settings[game.board_setting], settings.get("team"), *rivals]))
        tables[key := tuple(map(id, table))] = table
        seeds[key].append(seed)
    numbers = {name: settings[name] for name in game.numbers}
    for key, (board, team, *rivals) in tables.items():
        entries = [Entry(f"opponent {at}", each) for at, each in enumerate(rivals) if each]
        entries.insert(seat := game.teams.index(str(team)) if team else 0, Entry("player", player))
        if is_generated(board):
            board = f"{str(board).replace(':train', '').replace(':test', '')}:test"
        with enrolled(game, entries, None) as field:
            plan = Plan(Rules(game, board, numbers, seeds[key], len(entries)), field, "first stays")
            records = play_out(plan, Options(threads=threads, is_kept=False))
        games |= {record.seed: (record.outcomes, seat) for record in records}
    return [games[seed] for seed in sorted(games)]
