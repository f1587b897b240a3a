"""Settings are copied when they are given. Players are not, and are told apart by identity."""

import copy
import pickle
import shutil
import threading
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import assert_same
from leprechaun import OneOf, arena, cell, pacs
from modes import CELL, PACS


class Counting:
    moves = 0

    def move(self, view):
        self.moves += 1
        return (view.legal_moves() if hasattr(view, "sack") else view.legal_actions()).argmax()


def test_what_the_caller_edits_later_changes_no_environment(tmp_path):
    def settings():
        return {
            "reward": {"progress": 1.0},
            "marbles": OneOf([9, 20]),
            "map": ["pond", "meadow"],
            "opponents": ["greedy"],
            "trader": shutil.copy(
                Path(__file__).parents[2] / "agents/cell-champion.safetensors", tmp_path
            ),
        }

    edited = settings()
    pair = [gymnasium.make_vec(CELL, 8, **each) for each in (edited, settings())]
    edited["reward"]["progress"] = 100
    edited["marbles"]["one_of"][0] = 1
    edited["map"].reverse()
    edited["opponents"].append("random")
    Path(edited["trader"]).unlink()
    pair[0].configure(max_turns=100)
    assert_same(*(envs.reset(seed=0) for envs in pair))
    assert_same(*(envs.step(envs.action_masks().argmax(axis=1)) for envs in pair))
    assert_same(*(envs.call("drawn") for envs in pair))


def test_what_the_caller_edits_later_changes_no_tournament():
    settings = {"ghosts": [1, 2], "max_turns": 5}
    standings = arena.tournament("pacs", ["greedy"], settings=settings, seeds=1, progress=False)
    before = standings.replay(0).to_json()
    settings["ghosts"][0] = 3
    assert standings.replay(0).to_json() == before


def test_configure_seats_the_very_agent_but_only_once():
    mine = Counting()
    env = gymnasium.make(CELL, opponents=[mine]).unwrapped
    for games, lineups in enumerate([[[mine]], [["greedy"], [mine]], [[mine, mine]]], 1):
        for lineup in lineups:
            env.configure(opponents=lineup + ["greedy"] * (2 - len(lineup)))
        copy.deepcopy(env).close()
        env.reset(seed=0)
        env.step(env.advice("greedy"))
        assert mine.moves == games


def test_an_agent_that_keeps_one_seat_is_copied_for_another():
    moves = []
    for is_opponent_too in (False, True):
        mine = Counting()
        env = gymnasium.make(PACS, control="eater", teammates=mine).unwrapped
        env.configure(opponent=mine if is_opponent_too else Counting())
        env.reset(seed=0)
        for _ in range(9):
            env.step(4)
        moves.append(mine.moves)
    assert moves[0] == moves[1] > 0


def test_two_names_that_print_alike_are_refused():
    with pytest.raises(ValueError, match="look like another"):
        arena.tournament("cell", {"a\n": "greedy", "a\\n": "random"})


@pytest.mark.parametrize(
    ("module", "players"), [(cell, ["planner"] * 4), (pacs, ["tactician"] * 2)]
)
@pytest.mark.parametrize("turns", [0, 1, 7, 30])
def test_every_way_of_copying_a_game_gives_the_same_game(module, players, turns):
    game = cell.Game("meadow", 4, seed=3) if module is cell else pacs.Game("orchard", seed=3)
    if turns:
        game.play_out(players, seed=0, turns=turns)
    twins = [game.copy(), copy.copy(game), copy.deepcopy(game), pickle.loads(pickle.dumps(game))]

    def seen(each):
        view = each.view(0 if module is cell else "white_eater")
        return each.key(), each.events, str(each), module.observe([view], obs="vector")

    for _ in range(2):
        for twin in twins:
            assert_same(seen(twin), seen(game))
        for each in (game, *twins):
            each.play_out(players, seed=1, turns=5)
    assert np.all([twin.turn == game.turn for twin in twins])


class Remembering:
    def __init__(self, lock=None):
        self.lock, self.seats = lock, set()

    def move(self, view):
        self.seats.add(getattr(view, "team", None) if hasattr(view, "role") else view.player)
        return (view.legal_actions() if hasattr(view, "role") else view.legal_moves()).argmax()


@pytest.mark.parametrize(
    "seat_twice",
    [
        lambda agent: cell.play("pond", [agent, agent], max_turns=2),
        lambda agent: cell.play("pond", [agent.move, agent.move], max_turns=2),
        lambda agent: cell.Game("pond", 2).play_out([agent, OneOf([agent])], turns=2),
        lambda agent: pacs.play(white=agent, black=pacs.Lineup("greedy", eater=agent), max_turns=2),
    ],
)
def test_no_memory_sees_two_seats(seat_twice):
    seat_twice(agent := Remembering())
    assert len(agent.seats) == 1
    with pytest.raises(TypeError, match="cannot be copied for another seat"):
        seat_twice(Remembering(threading.Lock()))
