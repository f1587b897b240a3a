"""States, raw arrays, set positions, and what a search needs."""

import pickle

import gymnasium
import numpy as np
import pytest
from helpers import assert_same, legal_actions
from leprechaun import OneOf, cell, pacs
from modes import CELL, GYM, PACS


def played(env_id, steps, games=6, **settings):
    envs, rng = gymnasium.make_vec(env_id, games, **settings), np.random.default_rng(0)
    observations, _ = envs.reset(seed=0)
    for _ in range(steps):
        yield envs, observations
        observations = envs.step(legal_actions(envs.single_action_space, envs.action_masks(), rng))[
            0
        ]


# A view has no past, and destinations are described from a memory.
@pytest.mark.parametrize(
    ("env_id", "settings"), [case for case in GYM if case.values[1].get("obs") != "destinations"]
)
def test_observe_equals_the_batch(env_id, settings):
    for envs, observations in played(env_id, 40, **settings):
        games = {row: envs.game(row) for row in range(6)}
        if is_cell := "Cell" in env_id:
            views = {row: game.view(0) for row, game in games.items()}
        else:
            views = {row: game.view(game.to_act) for row, game in games.items() if game.to_act}
        seen = (cell if is_cell else pacs).observe(list(views.values()), **settings)
        assert_same(seen, {key: values[list(views)] for key, values in observations.items()})


def test_cells_state_and_arrays_show_the_game():
    for envs, _ in played(
        CELL, 30, trade="portfolio", map=["pond", "hive"], opponents=[OneOf(["greedy", None])]
    ):
        state, arrays = envs.state(), envs.arrays()
        for row, game in enumerate(map(envs.game, range(6))):
            width, missing = arrays["colors"].shape[-1], [(0, 2 - len(game.status)), (0, 0)]
            colors = np.pad(game.map.colors, (0, width - len(game.map.colors)), constant_values=-1)
            positions, sacks = (
                np.pad(game.positions, missing, constant_values=-1),
                np.pad(game.sacks, missing),
            )
            parts = [
                colors / 5,
                positions / width,
                sacks / 480,
                game.leprechauns / width,
                [game.turn / 100, game.phase == "trade"],
            ]
            assert_same(
                state[row], np.concatenate([np.ravel(part) for part in parts], dtype=np.float32)
            )
            assert_same(
                [
                    arrays[key][row]
                    for key in ("colors", "positions", "sacks", "leprechauns", "turn")
                ],
                [colors, positions, sacks, game.leprechauns, game.turn],
            )
            assert_same(
                {player: rates for player, rates in enumerate(arrays["rates"][row]) if rates.any()},
                game.offers,
            )


def test_pacss_state_and_arrays_show_the_game():
    for envs, _ in played(PACS, 150, games=2, control="eater", teammates="tactician"):
        game, arrays = envs.game(1), {key: values[1] for key, values in envs.arrays().items()}
        planes = np.zeros((9, 11, 15))
        planes[:6] = [
            *game.maze.walls.transpose(2, 0, 1),
            game.maze.homes == 0,
            game.maze.homes == 1,
        ]
        for plane, name in enumerate(["apples", "bonuses", "mines"], 6):
            planes[plane, *getattr(game, name).T] = 1
            assert_same(np.argwhere(arrays[name]), getattr(game, name))
        places = np.array([game.players.get(name, (-1, -1)) for name in game.names])
        loads = np.array([game.loads.get(name, 0) for name in game.names])
        clock = [game.turn / 200, np.clip((game.score[0] - game.score[1]) / 32, -1, 1)]
        parts = [planes, places / (11, 15), np.minimum(loads / 7, 1), clock]
        assert_same(
            envs.state()[1], np.concatenate([np.ravel(part) for part in parts], dtype=np.float32)
        )
        assert_same(
            [arrays["positions"], arrays["loads"], game.names[arrays["to_act"]]],
            [places, loads, game.to_act],
        )


def test_a_batch_starts_from_copies_of_positions():
    games = [cell.Game("pond", players, 9, 3, seed=players) for players in (2, 4, 3)]
    envs = gymnasium.make_vec(CELL, 3, opponents=[OneOf(["greedy", None])] * 3, illegal="random")
    envs.reset(seed=0, options={"games": games})
    assert [envs.game(row).key() for row in range(3)] == [game.key() for game in games]
    assert envs.drawn(0)["marbles"] == 9
    twin = pickle.loads(pickle.dumps(envs))
    for _ in range(120):
        assert_same(twin.step([0, 1, 2]), envs.step([0, 1, 2]))
    assert (games[0].turn, envs.drawn(0)["marbles"]) == (0, 20)


@pytest.mark.parametrize(
    ("games", "words"),
    [
        ([cell.Game()], "expected 2"),
        ([cell.Game(), cell.Game(players=3)], r"games\[1\] does not fit: it has 3 players"),
        ([cell.Game("steppe"), cell.Game()], r"games\[0\] does not fit: .*observation space"),
        ([cell.Game(), cell.play("meadow", ["greedy"] * 4).game], "is over"),
        ([cell.Game(), pacs.Game()], r"games\[1\] must be a cell.Game"),
    ],
)
def test_a_game_that_does_not_fit_changes_nothing(games, words):
    envs = gymnasium.make_vec(CELL, 2)
    envs.reset(seed=0)
    twin = pickle.loads(pickle.dumps(envs))
    with pytest.raises((ValueError, TypeError), match=words):
        envs.reset(options={"games": games})
    assert_same(envs.step([0, 1]), twin.step([0, 1]))
    assert_same(envs.reset(), twin.reset())


@pytest.mark.parametrize(
    ("module", "players"), [(cell, ["planner"] * 4), (pacs, ["tactician", "greedy"])]
)
def test_play_out_and_key(module, players):
    game = module.Game(seed=3, max_turns=30)
    assert game.key() == game.copy(seed=9).key() != module.Game(seed=4, max_turns=30).key()
    partly = game.copy()
    partly.play_out(players, seed=0, turns=10)
    assert partly.turn == 10
    with pytest.raises(ZeroDivisionError):
        partly.play_out([lambda view: 1 / 0] * len(players))
    with pytest.raises(ValueError, match="players"):
        partly.play_out(players[1:])
    assert partly.turn == 10
    game.play_out(players, seed=3)
    whole = (
        cell.play("meadow", players, max_turns=30, seed=3)
        if module is cell
        else pacs.play(max_turns=30, seed=3)
    )
    assert game.key() == whole.game.key()


@pytest.mark.parametrize("maze", ["orchard", "generated:width=3:height=3"])
def test_an_imagined_pacs_game_agrees_with_its_view(maze):
    replay = pacs.play(
        maze, "tactician", "tactician", seed=0, max_turns=25, bonus_rate=1, ghost_rate=0.3
    ).replay
    for step, game in enumerate(replay.positions()):
        view = game.view(game.to_act if step % 2 and game.to_act else game.names[step // 2 % 12])
        imagined = view.imagine(seed=step)
        # A view's pickle holds all that it knows, its counts included, and nothing else.
        assert pickle.dumps(imagined.view(view.name)) == pickle.dumps(view)
        assert pickle.loads(pickle.dumps(view)).imagine(seed=step).key() == imagined.key()
        pickle.loads(pickle.dumps(imagined)).play_out(["greedy"] * 2, turns=1)
    assert (
        len({pacs.Game(seed=0).view("white_eater").imagine(seed).key() for seed in range(5)}) == 5
    )


def test_a_printed_game_or_view_shows_its_state():
    game = cell.Game("pond", [(1, 1), (2, 2)], sacks=[[7] * 6, [9] * 6], seed=0)
    assert "1: r9 g9 b9 y9 p9 o9 playing at (2, 2)" in repr(game)
    assert "r7" in repr(game.view(0))
    assert "r9" not in str(game.view(0))
    assert str(game).count("$") == 5
    assert "white_eater at (0, " in repr(pacs.Game(seed=0).view("white_eater"))
