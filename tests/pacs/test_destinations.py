"""What a player that chooses destinations sees, remembers and does."""

import pickle

import gymnasium
import numpy as np
import pytest
from helpers import assert_same, pick
from leprechaun import OneOf, Replay, pacs
from modes import PACS

STOP = 4
NO_BIRTHS = {"apple_rate": 0, "bonus_rate": 0, "ghost_rate": 0}
NAMES = gymnasium.make(PACS, obs="destinations").unwrapped.feature_names


class Still:
    def move(self, view):
        return STOP


def open_maze(width, height):
    rows = [[" "] * (2 * width - 1) for _ in range(2 * height - 1)]
    rows[0][0], rows[-1][-1] = "W", "B"
    for row in rows[1::2]:
        row[1::2] = "#" * (width - 1)
    edge = "#" * (2 * width + 1)
    return pacs.Maze.parse("\n".join([edge, *(f"#{''.join(row)}#" for row in rows), edge]))


def start(game, control, **settings):
    """An environment at this position, in which all other players stand still."""
    settings = {"teammates": Still(), "opponent": Still(), "maze": game.maze} | settings
    env = gymnasium.make(PACS, obs="destinations", control=control, **settings).unwrapped
    return env, env.reset(seed=0, options={"games": [game]})[0]


def rows_of(observation):
    there = observation["observation"][observation["action_mask"] != 0]
    return [dict(zip(NAMES, row.tolist(), strict=True)) for row in there]


def row_with(observation, **features):
    return next(i for i, row in enumerate(rows_of(observation)) if features.items() <= row.items())


def scattered(maze, rng):
    """The pieces of a position, with everybody out of its home."""
    cells = iter(map(tuple, rng.permutation(np.argwhere(maze.homes < 0)).tolist()))
    roles = ("eater", "explorer", "hunter", "ghost_0")
    return {
        "players": {f"{team}_{role}": next(cells) for team in ("white", "black") for role in roles},
        "apples": [next(cells) for _ in range(24)],
        "bonuses": [next(cells) for _ in range(8)],
    }


def moved(pieces, move, rename=str):
    return {
        "players": {rename(name): move(cell) for name, cell in pieces["players"].items()},
        **{kind: list(map(move, pieces[kind])) for kind in ("apples", "bonuses")},
    }


def test_the_eater_walks_to_the_cell_that_it_chose_and_delivers():
    game = pacs.Game(
        open_maze(9, 9),
        players={"white_eater": (1, 1)},
        apples=[(1, 0), (7, 7)],
        bonuses=[(7, 6)],
        order=["white_eater"],
        **NO_BIRTHS,
    )
    env, observation = start(game, "eater")
    # Of the two ways home, the one over the apple is offered.
    choice = row_with(observation, at_home=1, steps=2 / 4, apples_taken=1, apples_delivered=1 / 2)
    observation, reward, *_ = env.step(choice)
    assert (env.game.players["white_eater"], env.game.moves_left, reward) == ((0, 0), 2, 1)
    assert max(row["steps"] for row in rows_of(observation)) == 2 / 4


def test_a_walk_ends_when_something_new_comes_into_sight():
    def moves_left_after_the_longest_walk_east(ghost):
        players = {"white_hunter": (4, 0), "black_ghost_0": ghost}
        elements = {"apples": [(7, 7)], "bonuses": [(7, 6)]}
        game = pacs.Game(open_maze(9, 9), players=players, order=["white_hunter"], **elements)
        env, observation = start(game, "hunter")
        env.step(row_with(observation, steps=5 / 4, to_home=9 / 8, to_opponent_home=7 / 8))
        return env.game.turn, env.game.moves_left

    assert moves_left_after_the_longest_walk_east((1, 2)) == (0, 3)
    assert moves_left_after_the_longest_walk_east((1, 7)) == (1, 5)


def test_the_explorer_remembers_the_mine_that_it_lays():
    players, loads = {"white_explorer": (4, 4)}, {"white_explorer": 1}
    game = pacs.Game(open_maze(9, 9), players=players, loads=loads, order=list(players), seed=0)
    env, observation = start(game, "explorer")
    assert [row["lays_mine"] for row in rows_of(observation)[:10]] == [0] * 5 + [1] * 4 + [0]
    observation = env.step(5)[0]
    assert env.game.mines.tolist() == [[4, 4]]
    assert [row["steps"] for row in rows_of(observation) if row["on_mine"]] == [1 / 4]
    forgetful = pacs.observe([env.game.view("white_explorer")], "destinations")
    assert not forgetful["observation"][0, :, NAMES.index("on_mine")].any()


def test_cells_that_do_not_fit_are_left_out_by_whole_distances():
    game = pacs.Game(
        open_maze(15, 15), players={"white_explorer": (7, 7)}, order=["white_explorer"]
    )
    steps = [4 * row["steps"] for row in rows_of(start(game, "explorer")[1])]
    assert np.bincount(np.int64(steps)).tolist() == [1, 4, 8, 12, 16]


def test_detours_may_crowd_more_cells_into_one_distance_than_an_open_room_has():
    players, loads = {"white_explorer": (5, 9)}, {"white_explorer": 1}
    maze = pacs.Maze.generate(seed=1364)  # 26 cells are six steps away
    game = pacs.Game(maze, players=players, loads=loads, order=list(players), seed=0)
    steps = [4 * row["steps"] for row in rows_of(start(game, "explorer")[1])]
    assert np.bincount(np.int64(steps)).tolist() == [1, 6, 7, 10, 10, 14]


def test_a_row_that_is_not_there_ends_the_go():
    game = pacs.Game(open_maze(3, 9), players={"white_eater": (4, 1)}, order=["white_eater"])
    env, observation = start(game, "eater")
    assert not observation["action_mask"][-1]
    env.step(len(observation["action_mask"]) - 1)
    assert (env.game.turn, env.game.players["white_eater"]) == (1, (4, 1))


@pytest.mark.parametrize("side", [9, 40, 128])
def test_memory_names_the_right_cell_on_a_maze_of_any_size(side):
    last = side - 1
    game = pacs.Game(
        open_maze(side, side),
        players={"white_eater": (last - 1, last - 1)},
        apples=[(last - 2, last), (1, 1)],
        order=["white_eater"],
        **NO_BIRTHS,
    )
    env, observation = start(game, "eater")
    for _ in range(4):
        west = [way for way in range(4) if env.game.legal_actions()[way]].index(3)
        observation = env.step(1 + west)[0]
    assert not len(env.game.view("white_eater").apples)
    assert rows_of(observation)[0]["apple_closeness"] == (16 - 6) / 8


def sight_between(maze, name, here, there, steps):
    """All that a player may have seen on any walk of so many steps."""
    cells = np.argwhere(maze.homes != 1)
    passed = cells[(abs(cells - here) + abs(cells - there)).sum(axis=1) <= steps]
    sights = [pacs.Game(maze, players={name: cell}).view(name).in_sight for cell in passed]
    return np.any(sights, axis=0)


@pytest.mark.parametrize("control", [*([role] for role in pacs.ROLES), pacs.ROLES], ids="+".join)
def test_moving_what_was_neither_seen_nor_told_changes_no_observation(control):
    def play(maze, pieces, seed):
        game = pacs.Game(maze, seed=seed, order=list(pieces["players"]), **pieces, **NO_BIRTHS)
        env, observation = start(game, control)
        rng, observations, seen = np.random.default_rng(seed), [observation], False
        for _ in range(14):
            view, row = env.game.view(env.game.to_act), pick(observation["action_mask"], rng)
            steps = 4 * rows_of(observation)[row]["steps"]
            observations.append(observation := env.step(row)[0])
            seen |= sight_between(
                maze, view.name, view.position, env.game.players[view.name], steps
            )
        return observations, seen | env.game.view(env.game.to_act).in_sight

    differences = 0
    for seed in range(8):
        maze, rng = pacs.Maze.generate(21, 15, seed), np.random.default_rng(seed)
        pieces = scattered(maze, rng)
        observations, seen = play(maze, pieces, seed)
        for hidden_only in (True, False):
            is_moved = (maze.homes < 0) & ~(seen & hidden_only)
            cells = list(map(tuple, np.argwhere(is_moved).tolist()))
            shuffled = dict(zip(cells, map(tuple, rng.permutation(cells).tolist()), strict=True))
            other = moved(pieces, lambda cell: shuffled.get(cell, cell))  # noqa: B023
            assert other != pieces
            if hidden_only:
                assert_same(play(maze, other, seed)[0], observations)
            else:
                differences += pickle.dumps(play(maze, other, seed)[0]) != pickle.dumps(
                    observations
                )
    assert differences == 8


def flipped(maze):
    """Top for bottom, left for right, and white for black."""
    lines = [line[::-1] for line in maze.to_text().splitlines() if line.startswith("#")]
    return pacs.Maze.parse("\n".join(lines[::-1]).translate(str.maketrans("WB", "BW")))


def comparable(observation):
    """Two equal ways may take different things, which leaves another one nearest."""
    rows = rows_of(observation)
    for row in rows:
        if row["steps"] > 1 / 4 and row["apples_taken"] + row["bonuses_taken"] + row["kills"]:
            kinds = ("apple", "bonus", "prey", "ghost")
            row |= {f"{kind}_{name}": 0 for kind in kinds for name in ("nearness", "closeness")}
    return sorted(tuple(row.values()) for row in rows)


@pytest.mark.parametrize("role", pacs.ROLES)
def test_features_know_no_colour_or_compass(role):
    def swapped(name):
        return {"white": "black", "black": "white"}[name[:5]] + name[5:]

    compared = 0
    for seed in range(6):
        maze, rng = pacs.Maze.generate(13, 10, seed), np.random.default_rng(seed)
        pieces = scattered(maze, rng)
        turned = moved(pieces, lambda cell: (9 - cell[0], 12 - cell[1]), swapped)
        (white, one), (black, other) = (
            start(
                pacs.Game(board, order=list(each["players"]), **each, **NO_BIRTHS), role, team=team
            )
            for board, each, team in [(maze, pieces, "white"), (flipped(maze), turned, "black")]
        )
        # After a kill, chance picks a home.
        while white.game.turn < 12 and not any(row["kills"] for row in rows_of(one)[:5]):
            assert comparable(one) == comparable(other)
            ways, others = (np.flatnonzero(env.game.legal_actions()[:4]) for env in (white, black))
            index = rng.integers(len(ways))
            one = white.step(1 + index)[0]
            other = black.step(1 + others.tolist().index((ways[index] + 2) % 4))[0]
            compared += 1
    assert compared > 100


def test_reports_tell_of_what_a_team_mate_sees():
    def nearness(**settings):
        players = {"white_hunter": (7, 7), "white_explorer": (2, 2), "black_ghost_0": (5, 7)}
        game = pacs.Game(open_maze(9, 9), players=players, order=list(players), seed=0)
        env, _ = start(game, ["hunter", "explorer"], **settings)
        return rows_of(env.step(0)[0])[0]["ghost_closeness"]

    assert (nearness(), nearness(reports=False)) == ((16 - 8) / 8, 0)


def test_following_advice_plays_the_teams_game():
    envs = gymnasium.make_vec(PACS, 1, obs="destinations", max_turns=30)
    envs.reset(seed=7)
    while not envs.step(envs.advice("tactician"))[2][0]:
        pass
    assert envs.game(0).score == pacs.play(seed=7, max_turns=30).score


def first_apple_or_farthest(observations):
    rows, mask = observations["observation"], observations["action_mask"]
    merit = rows @ np.cos(np.arange(len(NAMES))) + 9 * rows[..., NAMES.index("apples_taken")]
    return np.where(mask, merit, -np.inf).argmax(axis=-1)


@pytest.mark.parametrize("team", ["white", "black"])
def test_a_learner_a_policy_and_self_play_make_the_same_game(team):
    policy = pacs.Policy(first_apple_or_farthest, obs="destinations")
    settings = {"maze": "generated", "max_turns": 15}
    played = pacs.play(white=policy, black=policy, seed=3, **settings)
    settings |= {"obs": "destinations", "record": True}
    for envs in (
        gymnasium.make_vec(PACS, 1, opponent=policy, team=team, **settings),
        pacs.parallel_vector_env(1, **settings),
    ):
        observations, _ = envs.reset(seed=3)
        while envs.game(0).to_act:
            observations = envs.step(first_apple_or_farthest(observations))[0]
        text = Replay.of(envs.game(0), played.players).to_json()
        assert Replay(text).game_at(15).key() == played.game.key()
    assert sum(played.score) > 0


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"obs": "destinations", "symbols": 3}, "talk"),
        ({"obs": "vector", "reports": False}, "reports"),
        ({"team": "blak"}, "black"),
        ({"team": OneOf(["white", 1])}, "team"),
    ],
)
def test_what_cannot_apply_is_refused(settings, words):
    with pytest.raises((ValueError, TypeError), match=words):
        gymnasium.make(PACS, **settings)
