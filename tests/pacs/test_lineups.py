"""Teams by role, and the learner's colour."""

import pickle

import gymnasium
import numpy as np
import pytest
from helpers import assert_refused, run_cli
from leprechaun import OneOf, arena, pacs
from modes import PACS

STOP = 4


def games(white, black="tactician"):
    results = pacs.play_many("generated", white, black, seeds=range(4), max_turns=30)
    return [result.game.key() for result in results]


def heard(team, seed=0):
    positions = pacs.play(white=team, seed=seed, max_turns=20).replay.positions()
    return {text for game in positions for name, text in game.messages.items() if name[0] == "w"}


class Counter:
    """It says how often it has been asked, and for which role."""

    asked = 0

    def move(self, view):
        self.asked += 1
        return STOP, f"{view.role[:2]}{self.asked % 10}"


def test_a_lineup_of_one_team_plays_that_teams_games():
    assert games(pacs.Lineup("tactician")) == games("tactician")
    assert games(pacs.Lineup("greedy", *["tactician"] * 4)) == games("tactician")
    assert games(pacs.Lineup("tactician", ghost="greedy")) != games("tactician")


def test_text_a_pickle_and_a_nested_lineup_are_the_same_team():
    lineup = pacs.Lineup("tactician:mines=false", eater="greedy", messages="scramble")
    nested = pacs.Lineup(pacs.Lineup("tactician:mines=false", eater="greedy"), messages="scramble")
    assert lineup.name == "tactician:mines=false+eater=greedy+messages=scramble"
    for same in (lineup.name, pickle.loads(pickle.dumps(lineup)), nested):
        assert games(same) == games(lineup)


def test_a_member_with_a_memory_is_asked_for_its_own_roles_in_each_game():
    lineup = pacs.Lineup("greedy", hunter=Counter)
    assert heard(lineup) == heard(lineup, seed=1) == {f"hu{count}" for count in range(10)}


def test_a_policy_is_asked_only_for_its_roles():
    roles = set()

    def stop(observations):
        roles.update(observations["observation"][:, 0, :4].argmax(axis=1).tolist())
        return np.zeros(len(observations["action_mask"]), int)

    games(pacs.Lineup("tactician", explorer=pacs.Policy(stop, obs="destinations")))
    assert roles == {pacs.ROLES.index("explorer")}


@pytest.mark.parametrize("member", ["tactician", Counter])
def test_messages_are_dropped_or_replaced_by_seeded_noise(member):
    assert heard(pacs.Lineup(member, messages="mute")) == set()
    noisy = pacs.Lineup(member, messages="scramble")
    assert heard(noisy) == heard(noisy) != heard(noisy, seed=1)
    assert len(heard(noisy)) > 10
    assert not heard(noisy) & heard(member)


def test_a_tournament_seats_lineups_in_workers_too():
    lazy = pacs.Lineup("tactician", hunter=lambda view: STOP)
    entrants = {"mixed": lazy, "mute": "raider+messages=mute"}
    here, in_workers = (
        arena.tournament(
            "pacs", entrants, seeds=2, settings={"max_turns": 9}, progress=False, **how
        )
        for how in ({}, {"move_seconds": 30})
    )
    assert here.rows == in_workers.rows
    assert not here["mixed"].errors


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("tactician+eatr=greedy", ["eatr", "eater"]),
        ("tactician+eater=gredy", ["gredy", "greedy"]),
        ("tactician+messages=loud", ["loud", "scramble"]),
        ("tactician+eater=greedy+eater=random", ["twice"]),
    ],
)
def test_a_faulty_lineup_is_named(text, words):
    assert_refused(run_cli("play", "pacs", "--white", text), *words)


@pytest.mark.parametrize("team", ["white", "black", OneOf(["white", "black"])])
def test_the_learner_plays_its_colour_and_is_paid_that_teams_lead(team):
    envs = gymnasium.make_vec(PACS, 8, team=team, talk=True, max_turns=25, info="full")
    envs.reset(seed=0)
    teams = [envs.drawn(row).get("team", "white") for row in range(8)]
    assert set(teams) == set(getattr(team, "choices", [team]))
    playing, returns = np.ones(8, bool), np.zeros(8)
    while playing.any():
        _, rewards, ended, _, info = envs.step(envs.advice("tactician"))
        returns += rewards
        for row in np.flatnonzero(ended & playing):
            order = 1 if teams[row] == "white" else -1
            own, other = pacs.play(
                "orchard", *["tactician", "greedy"][::order], seed=int(row), max_turns=25
            ).score[::order]
            assert (info["score"][row], info["opponent_score"][row]) == (own, other)
            assert returns[row] == own - other
        playing &= ~ended
