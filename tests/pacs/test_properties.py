"""What holds at every step of random play."""

import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from helpers import assert_same, legal_actions, pick
from leprechaun import pacs


@pytest.mark.parametrize("seed", range(6))
def test_cells_apples_and_points_add_up(seed):
    maze, rng = pacs.Maze.generate(3 + seed, 4, seed), np.random.default_rng(seed)
    game = pacs.Game(maze, seed=seed, max_turns=150, apple_points=3, bonus_points=5, kill_points=7)
    tally, score = Counter(), Counter()
    while True:
        for event in game.events:
            kind, team = event["kind"], event.get("player", "")[:5]
            tally[kind, event.get("element")] += event.get("apples", 1)
            if kind == "killed":
                score["black" if team == "white" else "white"] += 7
            score[team] += (
                3 * event["apples"]
                if kind == "delivered"
                else 5 * (kind == "picked" and event["element"] == "bonus")
            )
        carried = game.loads["white_eater"] + game.loads["black_eater"]
        assert (
            tally["born", "apple"]
            == len(game.apples) + carried + tally["delivered", None] + tally["lost", None]
        )
        assert game.score == (score["white"], score["black"])
        outside = [cell for cell in game.players.values() if maze.homes[cell] < 0]
        assert len(outside) == len(set(outside))
        if not game.to_act:
            break
        game.step(pick(game.legal_actions(), rng) if rng.random() < 0.95 else rng.integers(9))
    assert min(tally["killed", None], tally["delivered", None], tally["mine_laid", None]) > 0


def scramble_the_unseen(game, name, rng):
    """Two set positions that look the same to `name`: the game's own, and one with all else moved."""
    view, maze = game.view(name), game.maze
    hidden = [tuple(cell) for cell in np.argwhere(~view.in_sight & (maze.homes < 0))]
    moved = dict(zip(hidden, map(tuple, rng.permutation(hidden)), strict=True))
    for move, seed in [({}, 0), (moved, 1)]:
        players = {other: move.get(cell, cell) for other, cell in game.players.items()}
        elements = {
            key: [move.get(tuple(cell), cell) for cell in getattr(game, key)]
            for key in ("apples", "bonuses")
        }
        taken = {tuple(cell) for cells in elements.values() for cell in cells} | {view.position}
        bare = [cell for cell in map(tuple, np.argwhere(maze.homes < 0)) if cell not in taken]
        mines = rng.permutation(bare)[:3]
        loads = game.loads | {
            other: seed for other in ("white_explorer", "black_explorer") if other != name
        }
        yield pacs.Game(
            maze,
            seed=seed,
            players=players,
            loads=loads,
            mines=mines,
            order=[name],
            ghosts=1,
            **elements,
        )


def test_nothing_unseen_shows():
    game, team, rng = pacs.Game(seed=0, ghosts=3), pacs.bot("greedy"), np.random.default_rng(0)
    for _ in range(150):
        for _ in range(11):
            game.step(*team.move(game.view(game.to_act)))
        if not all(
            any(name.startswith(f"{side}_ghost") for name in game.players)
            for side in ("white", "black")
        ):
            continue
        one, other = scramble_the_unseen(game, game.to_act, rng)
        views = [position.view(game.to_act) for position in (one, other)]
        assert pickle.dumps(one) != pickle.dumps(other)
        assert pickle.dumps(views[0]) == pickle.dumps(views[1])
        assert_same(one.legal_actions(), other.legal_actions())
        for obs in ("board", "window", "vector", "destinations"):
            assert_same(*(pacs.observe([view], obs, talk=obs != "destinations") for view in views))


@pytest.mark.parametrize("obs", ["board", "window", "vector"])
def test_an_observation_is_made_from_the_view_alone(obs):
    env = gymnasium.make("leprechaun/Pacs-v0", obs=obs, opponent="tactician", talk=True).unwrapped
    observation, info = env.reset(seed=0)
    rng = np.random.default_rng(0)
    for _ in range(500):
        view = pickle.loads(pickle.dumps(env.game.view(env.game.to_act)))
        assert_same(
            {key: array[0] for key, array in pacs.observe([view], obs, talk=True).items()},
            observation,
        )
        assert info == {}
        observation, _, _, _, info = env.step(
            legal_actions(env.action_space, env.action_masks(), rng)
        )
