"""`OneOf`, `configure` and `drawn`."""

import copy
import inspect
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from helpers import assert_same
from leprechaun import OneOf, cell, pacs
from leprechaun.cell._gym import CellEnv, CellVectorEnv
from modes import CELL, PACS


def test_each_game_is_the_one_that_its_draws_name():
    league = OneOf(["planner", "random", None], weights=[2, 1, 1])
    settings = {
        "map": OneOf(["pond", "generated"]),
        "marbles": OneOf(range(10, 41)),
        "leprechauns": OneOf([3, 9]),
    }
    envs = gymnasium.make_vec(
        CELL, 2000, opponents=[league] * 3, info="full", record=[0, 1, 2], **settings
    )
    _, info = envs.reset(seed=5)
    drawn = [envs.drawn(game) for game in range(2000)]
    assert [[league.choices[index] for index in row] for row in info["opponents"]] == [
        each["opponents"] for each in drawn
    ]
    counts = Counter(player for each in drawn for player in each["opponents"])
    assert [counts[player] / 6000 for player in league.choices] == pytest.approx(
        [0.5, 0.25, 0.25], abs=0.02
    )
    assert (
        len({(each["marbles"], each["leprechauns"], each["map"]) for each in drawn}) == 31 * 2 * 2
    )
    for game, each in enumerate(drawn[:3]):
        players = [player for player in each["opponents"] if player]
        dealt = cell.Game(
            each["map"], 1 + len(players), each["marbles"], each["leprechauns"], seed=5 + game
        )
        assert envs.game(game).key() == dealt.key()
        assert envs.replay(game).players == ["agent", *players]


def test_a_game_takes_a_change_up_at_its_next_reset():
    envs = gymnasium.make_vec(
        CELL, 2, opponents=["greedy"], illegal="random", max_turns=4, record=True
    )
    envs.reset(seed=0)
    envs.configure(marbles=10, opponents=["random"] * 2, map="pond", reward={"trades": 1})
    envs.reset(options={"reset_mask": np.array([False, True])})
    assert [envs.drawn(game)["marbles"] for game in range(2)] == [20, 10]
    twins = [copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))]
    for _ in range(7):
        expected = envs.step([0, 1])
        for twin in twins:
            assert_same(twin.step([0, 1]), expected)
    assert envs.drawn(0) == {
        "map": "pond",
        "marbles": 10,
        "leprechauns": 5,
        "max_turns": 4,
        **{"goal": 4, "max_rate": 2, "collision": "scare"},
        "opponents": ["random"] * 2,
    }
    assert pickle.loads(pickle.dumps(envs)).replay(0, previous=True).players == ["agent", "greedy"]


@pytest.mark.parametrize(
    ("env_id", "change", "words"),
    [
        (CELL, {"obs": "vector"}, "observation space"),
        (CELL, {"map": "steppe"}, "observation space"),
        (CELL, {"trade": "reserves"}, "action space"),
        (CELL, {"leprechauns": 6}, "state space"),
        (CELL, {"info": "full"}, "keys of the info"),
        (CELL, {"copy": False}, "copy cannot be changed"),
        (CELL, {"marbles": OneOf([5, 0], [1, 0])}, "marbles must be from 1"),
        (CELL, {"map": OneOf(["meadow", "generated:side=2"])}, "leprechauns must be from 0 to 3"),
        (CELL, {"marbels": 5}, "did you mean 'marbles'"),
        (CELL, {"reward": {"trades": float("nan")}}, "weight of trades must be finite"),
        (CELL, {"reward": {"trades": "1"}}, "weight of trades must be a number"),
        (CELL, {"reward": {"deaths": 1}}, 'not "deaths"'),
        (PACS, {"max_ghosts": 4}, "observation space"),
        (PACS, {"opponent": OneOf(["greedy", None])}, "opponent must be"),
    ],
)
def test_what_is_refused_changes_nothing(env_id, change, words):
    envs = gymnasium.make_vec(env_id, 2)
    envs.reset(seed=0)
    envs.state()
    before = pickle.dumps(envs)
    with pytest.raises((ValueError, TypeError), match=words):
        envs.configure(**change)
    assert pickle.dumps(envs) == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([],), "empty"),
        (([1, 2], [1]), "2 choices and 1 weights"),
        (([1, 2], [1, -1]), r"weights\[1\]"),
        (([1, 2], [1, float("nan")]), r"weights\[1\]"),
        (([1, 2], [0, 0]), "sum above 0"),
        (("greedy",), "must be a list"),
        (({1, 2},), "must be a list"),
    ],
)
def test_a_bad_one_of_is_named(arguments, words):
    with pytest.raises((ValueError, TypeError), match=words):
        OneOf(*arguments)


def test_a_spec_with_a_one_of_can_be_stored():
    env = gymnasium.make(PACS, ghosts=OneOf([1, [2, 3]]), radius=OneOf([1, 5]))
    stored = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    for seed in range(4):
        assert_same(env.reset(seed=seed), stored.reset(seed=seed))


FORMS = [
    CellEnv,
    CellVectorEnv,
    cell.parallel_vector_env,
    cell.parallel_env,
    cell.env,
    pacs.env,
    pacs.parallel_vector_env,
]


@pytest.mark.parametrize("make", FORMS)
def test_every_form_shows_its_settings_and_offers_the_same(make):
    assert inspect.signature(make).parameters["obs"].default == "board"
    assert "max_turns: The game ends" in (make.__init__ if isinstance(make, type) else make).__doc__
    with pytest.raises(TypeError, match="did you mean 'max_turns'"):
        make(max_turn=3)
    env = make()
    env.configure(max_turns=OneOf([7]))
    with pytest.raises(ValueError, match="did you mean 'games'"):
        env.reset(seed=0, options={"game": None})
    env.reset(seed=0)
    index = [0] * hasattr(env, "num_envs")
    assert env.drawn(*index)["max_turns"] == 7
    assert env.state()[tuple(index)] in env.state_space
    assert env.arrays()["turn"] == 0
    assert env.status_names[0] == "playing"
    assert env.advice("greedy") is not None
    assert len(env.action_masks()) > 0
