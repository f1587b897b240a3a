"""The newest suites: their scales, their colours and their rules."""

import gymnasium
import numpy as np
import pytest
from leprechaun import arena, cell, pacs
from leprechaun._config.one_of import as_one_of
from leprechaun.arena._compare import BASELINES

STRATEGIES = {"cell-v1": cell.STRATEGIES, "pacs-v1": pacs.STRATEGIES}
each_suite = pytest.mark.parametrize("suite", STRATEGIES)


def shipped(suite):
    return {path.stem: arena.Scores.load(path) for path in (BASELINES / suite).iterdir()}


@each_suite
def test_each_floor_and_mark_is_what_its_player_scores(suite):
    results = shipped(suite)
    assert {*STRATEGIES[suite], "train"} < results.keys()
    for task in arena.suite(suite):
        for name, raw in task.baselines.items():
            measured = np.mean([each.value for each in results[name].tasks[task.name].raw])
            assert measured == pytest.approx(raw, abs=2e-6)


@each_suite
@pytest.mark.parametrize("name", ["greedy", "champion-v1"])
def test_the_shipped_scores_are_those_of_todays_games(suite, name):
    stored = shipped(suite)[name]
    for task, scores in arena.benchmark(name, suite, seeds=3, progress=False).tasks.items():
        assert scores.by_seed[0] == stored.tasks[task].by_seed[0][:3]


@each_suite
def test_the_reference_learner_leaves_room_on_two_tasks(suite):
    tasks = shipped(suite)["train"].tasks.values()
    assert sum(max(score.high for score in task.score) < 1 for task in tasks) >= 2


def test_a_team_plays_both_colours():
    task = arena.suite("pacs")[1]
    shares = [
        (game.score[side] + 150) / (sum(game.score) + 300)
        for side, teams in enumerate([("raider", "tactician"), ("tactician", "raider")])
        for game in pacs.play_many("generated:test", *teams, hearing="team", seeds=task.seeds[:4])
    ]
    scores = arena.benchmark("raider", tasks=["code"], seeds=4, progress=False)
    assert scores.tasks[task.name].raw[0].value == pytest.approx(np.mean(shares), abs=1e-6)


@pytest.mark.parametrize("name", ["cell-v1/rivals", "pacs-v1/teammates"])
def test_training_validation_and_test_share_no_unseen_player(name):
    (task,) = (each for each in arena.suite(name.split("/")[0]) if each.name == name)

    def players(settings):
        seats = settings.get("opponents") or [settings["teammates"]]
        return {player for seat in seats for player in as_one_of(seat).choices}

    groups = list(map(players, [task.settings, task.validation_settings, task.test_settings]))
    assert len(set.union(*groups)) == sum(map(len, groups))
    gymnasium.make(f"leprechaun/{task.game.title()}-v0", **task.validation_settings).reset(seed=0)


def test_the_newest_suite_is_the_default():
    assert arena.benchmark("shy", tasks=["grid"], seeds=2, progress=False).suite == "cell-v1"
    assert arena.compare("raider", "greedy").suite == "pacs-v1"
    with pytest.raises(ValueError, match="give cell or pacs as the suite"):
        arena.benchmark("greedy")


def test_a_policy_with_another_observation_is_marked():
    policy = cell.Policy(lambda seen: seen["action_mask"].argmax(axis=1), obs="vector")
    scores = arena.benchmark(policy, tasks=["grid"], seeds=2, progress=False)
    assert "cell-v1/grid fixes obs='centered'" in scores.outside_the_rules[0]
    assert "fixes obs" in repr(scores)
