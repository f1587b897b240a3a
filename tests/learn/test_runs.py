"""A run can be shaped, repeated and resumed, and whatever it trained can play."""

import json
import pickle

import numpy as np
import pytest
from helpers import assert_refused, run_cli
from leprechaun import OneOf, __version__, arena, cell, learn, pacs
from leprechaun._players.trained import torch_policy
from leprechaun._runs.record import Run

pytestmark = pytest.mark.extras
SMALL = {"n_envs": 32, "n_steps": 8, "batch_size": 128}


def train(game, out, steps=1024, ppo=SMALL, **options):
    return learn.train(
        game,
        out,
        steps=steps,
        ppo=ppo,
        threads=1,
        progress=False,
        **{"eval_games": 2, "max_turns": 9} | options,
    )


def test_the_hex_grid_learns(tmp_path):
    run = learn.train(
        "cell", tmp_path, steps=400_000, obs="board", eval_games=300, threads=1, progress=False
    )
    solo, contested, _ = run.evaluation
    assert solo["won"].value >= 0.97
    assert contested["rank"].high < 2.5


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("cell", {"obs": "board", "trader": "planner"}),
        ("cell", {"obs": "entities", "trade": "reserves"}),
        ("cell", {"obs": "vector", "trader": "planner"}),
        ("pacs", {"obs": "window", "talk": True}),
        ("pacs", {"obs": "vector", "control": ["eater", "ghost"], "max_ghosts": OneOf([1, 4])}),
        ("pacs", {"obs": "destinations"}),
        ("pacs", {"obs": "destinations", "control": ["eater"], "reports": False, "team": "black"}),
    ],
)
def test_a_runs_folder_plays_as_its_model_does(game, settings, tmp_path):
    train(game, tmp_path, league=True, **settings)
    options = {
        "maps": "generated:test",
        "seeds": 3,
        "settings": {"max_turns": 12},
        "progress": False,
    }
    kinds = [
        f"{tmp_path}:sample=false",
        torch_policy(Run.load(tmp_path), False, None, "cpu"),
        tmp_path,
        learn.load(tmp_path),
    ]
    folder, model, sampled, loaded = (
        arena.tournament(game, {"it": player, "greedy": "greedy"}, **options) for player in kinds
    )
    assert folder.rows == model.rows != sampled.rows == loaded.rows
    assert not sampled["it"].errors
    assert sampled.replay(1).turns == 12
    assert (tmp_path / "policy.safetensors").exists() == (
        settings.get("obs") not in ("board", "window")
    )
    if game == "pacs":
        with pytest.raises(ValueError, match="holds a run of pacs"):
            cell.play("pond", [tmp_path])
        assert pacs.play(white=tmp_path, max_turns=2).game.turn == 2


def test_a_loaded_run_plays_by_weights_that_were_changed(tmp_path):
    import torch

    train("cell", tmp_path, obs="vector")
    policy = pickle.loads(pickle.dumps(learn.load(tmp_path)))
    with torch.no_grad():
        policy.function.network.actor.bias[cell.DIRECTIONS.index("east")] = 99
    game = cell.Game("meadow", players=[(7, 3)], leprechauns=[(1, 1)], seed=0)
    game.play_out([policy], turns=4)
    assert game.positions.tolist() == [[7, 7]]


def test_the_same_options_give_the_same_run(tmp_path):
    runs = [
        train("cell", tmp_path / name, 4096, league=True, seed=seed)
        for name, seed in ["a1", "b1", "c2"]
        for seed in [int(seed)]
    ]
    curves = [[point["return"] for point in run.curve] for run in runs]
    assert curves[0] == curves[1] != curves[2]
    assert len(runs[0].league) == 2 + 8


def test_a_league_prefers_those_that_beat_the_learner():
    from leprechaun._games import GAMES
    from leprechaun.learn._league import League

    league = League(GAMES["cell"], ["random"], {}, str)
    opponents = np.arange(6000).reshape(-1, 1) % 3
    league.note(
        {"opponents": opponents, "status": opponents, "rank": 1 + (opponents[:, 0] == 1)}, 1
    )
    (pool,) = league.settings()["opponents"]
    assert dict(zip(pool.choices, pool.weights, strict=True)) == pytest.approx(
        {"greedy": 0.02, "planner": 1.02, "random": 0.02}
    )


def test_a_pacs_league_meets_mostly_the_runs_own_opponent():
    from leprechaun._games import GAMES
    from leprechaun.learn._league import League

    league = League(GAMES["pacs"], "tactician", {}, str)
    for step in range(8):
        league.add(step, "random")
    weights = league.settings()["opponent"].weights
    assert weights[0] / sum(weights) == pytest.approx(0.8)


def returns_of(steps):
    """Each step is who decides, in which turn, what all are paid, and whose trajectory ends."""
    from leprechaun.learn._games import Moment, Outcome
    from leprechaun.learn._options import Hyper
    from leprechaun.learn._ppo import advantages

    def moment(actor, turn):
        return Moment(np.array([actor]), None if turn is None else np.array([turn]))

    moments = [moment(*step[:2]) for step in [*steps, (0, steps[0][1])]]
    outcomes = [
        Outcome(np.array([paid], np.float32), np.array([ended], bool)) for *_, paid, ended in steps
    ]
    values = np.array([[0]] * len(steps) + [[99]], np.float32)
    return advantages(Hyper(gamma=0.5, gae_lambda=1), values, moments, outcomes)[:, 0].tolist()


def test_each_player_of_a_team_is_paid_along_its_own_decisions():
    steps = [
        (0, None, [0, 0], [0, 0]),
        (1, None, [4, 0], [0, 0]),
        (0, None, [8, 1], [0, 0]),
        (1, None, [0, 2], [1, 1]),
    ]
    assert returns_of(steps) == [4 + 8 / 2, 1 + 2 / 2, 8, 2]


def test_a_discount_by_turns_ignores_how_many_choices_a_go_takes():
    steps = [
        (0, 1, [0, 0], [0, 0]),
        (1, 1, [0, -2], [0, 1]),
        (0, 3, [0, 0], [0, 0]),
        (0, 3, [8, 0], [0, 0]),
        (1, 3, [0, 4], [1, 1]),
    ]
    assert returns_of(steps) == pytest.approx([8 / 4, -2, 8, 8, 4], rel=0.011)


def test_a_player_is_paid_the_points_that_its_game_drew():
    from leprechaun.learn._games import Games
    from leprechaun.pacs._description import PACS

    points = {"apple_points": 0, "bonus_points": OneOf([1, 5]), "kill_points": 0}
    settings = points | {"obs": "destinations", "max_turns": 30, "team": OneOf(["white", "black"])}
    games = Games(PACS, settings | {"reward": "own"}, 16, 0, 1)
    paid, seen, finished = np.zeros(16), set(), 0
    while finished < 60:
        worth = [games.envs.drawn(game)["bonus_points"] for game in range(16)]
        rewards, ended = games.step(games.envs.advice("tactician")[:, None])
        paid += rewards.sum(axis=1) / PACS.training.reward_scale
        if len(over := np.flatnonzero(ended.all(axis=1))):
            assert paid[over] == pytest.approx(games.take_finished()["score"])
            seen |= {worth[game] for game in over if paid[game]}
            paid[over], finished = 0, finished + len(over)
    assert seen == {1, 5}


def test_options_are_recorded_and_a_resumed_run_applies_or_refuses_them(tmp_path):
    command = [
        "train",
        "cell",
        "--out",
        tmp_path,
        "--steps",
        2048,
        "--eval-games",
        4,
        "--ppo",
        "n_envs=32",
    ]
    done = run_cli(
        *command,
        "--set",
        "marbles=10,20",
        "--ppo",
        "ent_coef=0.02",
        "--tensorboard",
        "--threads",
        1,
    )
    assert "0.0% (0.0% to 49.0%)" in " ".join(done.stdout.split())
    assert next((tmp_path / "tensorboard").iterdir()).stat().st_size > 500
    assert (
        run_cli(
            *command, "--resume", "--opponents", "planner", "--ppo", "clip_range=0.1"
        ).returncode
        == 0
    )
    run = json.loads((tmp_path / "run.json").read_text(encoding="utf-8"))
    assert (run["settings"]["marbles"], run["settings"]["leprechauns"]) == (OneOf([10, 20]), 5)
    assert [session["settings"]["opponents"] for session in run["sessions"]] == [
        ["planner"] * 3,
        ["planner"],
    ]
    assert run["sessions"][0]["versions"]["leprechaun-gym"] == __version__
    assert (run["ppo"]["ent_coef"], run["ppo"]["clip_range"]) == (0.02, 0.1)
    assert_refused(
        run_cli(*command, "--resume", "--obs", "board"), "was trained with obs='entities'"
    )
    with pytest.raises(ValueError, match="did you mean 'ent_coef'"):
        train("cell", tmp_path, resume=True, ppo={"entcoef": 1})


def test_a_run_without_a_model_resumes_only_if_it_never_had_one(tmp_path):
    run = train("cell", tmp_path, seed=4)
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(ValueError, match=r"has lost its model\.safetensors"):
        train("cell", tmp_path, resume=True)
    run.steps = 0
    run.save()
    assert train("cell", tmp_path, resume=True).seed == 4


def test_a_users_own_network_trains_and_plays(tmp_path):
    import torch

    class Mine(torch.nn.Module):
        def __init__(self, observation_space, action_space):
            super().__init__()
            self.convolution, self.heads = (
                learn.networks.HexConv2d(9, 2),
                torch.nn.Linear(2 * 11 * 11, 7),
            )

        def forward(self, observations):
            outputs = self.heads(self.convolution(observations["observation"]).flatten(1))
            return outputs[:, :6], outputs[:, 6]

    assert train("cell", tmp_path, obs="window", network=Mine).architecture.is_own
    for unnamed in (
        learn.load,
        lambda run: cell.play("pond", [run]),
        lambda run: train("cell", run, resume=True),
    ):
        with pytest.raises(ValueError, match="Name it: network=Mine"):
            unnamed(tmp_path)
    assert train("cell", tmp_path, resume=True, network=Mine, league=True).steps == 2048
    assert (
        cell.play("pond", [learn.load(tmp_path, network=Mine)], max_turns=3, seed=0).game.turn == 3
    )
