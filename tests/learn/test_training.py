"""The real learners."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_refused, run_cli
from leprechaun import cell, learn, pacs

pytestmark = pytest.mark.extras
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("game", "settings", "activation"),
    [
        ("cell", {}, "Tanh"),
        ("cell", {"trade": "portfolio"}, "ReLU"),
        ("pacs", {"talk": True, "control": ["ghost"]}, "ReLU"),
    ],
)
def test_rust_agrees_with_torch(game, settings, activation, tmp_path):
    import torch
    from sb3_contrib import MaskablePPO

    envs = learn.sb3_vec_env(f"leprechaun/{game.title()}-v0", 64, obs="vector", **settings)
    model = MaskablePPO(
        "MultiInputPolicy",
        envs,
        1e-2,
        n_steps=8,
        seed=0,
        policy_kwargs={"activation_fn": getattr(torch.nn, activation)},
    )
    model.learn(1024)
    learn.export(model, tmp_path / "policy.safetensors", game, **settings)
    observations, policy = envs.step(envs.envs.advice("greedy", partial=True))[0], model.policy
    assert torch.from_numpy(observations["observation"]).is_contiguous()
    with torch.no_grad():
        expected = policy.action_net(
            policy.mlp_extractor.forward_actor(
                policy.extract_features(policy.obs_to_tensor(observations)[0])
            )
        )
    assert (
        np.abs(learn.logits(tmp_path / "policy.safetensors", observations) - expected.numpy()).max()
        < 1e-4
        < expected.std()
    )


def test_the_command_learns_and_resumes(tmp_path):
    options = ["train", "cell", "--out", tmp_path, "--eval-games", 100, "--obs", "vector"]
    assert "3 planner" in run_cli(*options, "--steps", 500_000, "--opponents", "").stdout
    first = json.loads((tmp_path / "run.json").read_text(encoding="utf-8"))
    assert first["evaluation"][0]["won"][0] >= 0.9
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert_refused(run_cli(*options), "--resume")
    run_cli(*options, "--steps", 40_000, "--resume")
    second = json.loads((tmp_path / "run.json").read_text(encoding="utf-8"))
    assert second["curve"][: len(first["curve"])] == first["curve"] != second["curve"]
    assert second["evaluation"][0]["won"][0] >= 0.9


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("name", "threads"), [("SIGINT", "2"), ("SIGTERM", "1"), ("SIGHUP", "1")])
def test_a_signal_leaves_a_usable_checkpoint(name, threads, tmp_path):
    command = [
        sys.executable,
        "-m",
        "leprechaun",
        "train",
        "pacs",
        "--out",
        tmp_path,
        "--imitate",
        "greedy",
        "--obs",
        "vector",
        "--threads",
        threads,
    ]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, env=os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"}
    ) as process:
        shown = b""
        while b"imitating" not in shown and process.poll() is None:
            shown += process.stderr.read1()
        process.send_signal(signal.Signals[name])
        process.communicate()
    assert process.returncode == 128 + signal.Signals[name]
    assert pacs.play(white=tmp_path / "policy.safetensors", max_turns=5).game.turn == 5


def output_of(name, folder, *arguments):
    environment = os.environ | {"MINARI_DATASETS_PATH": str(folder)}
    done = subprocess.run(
        [sys.executable, EXAMPLES / name, *map(str, arguments)],
        cwd=folder,
        capture_output=True,
        text=True,
        env=environment,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_example(name, folder):
    """The last number of each line that it prints."""
    return [
        float(line.split()[-1])
        for line in output_of(name, folder).splitlines()
        if "mean re" in line or line.startswith("won")
    ]


def test_torchrl(tmp_path):
    rewards = run_example("torchrl_ppo.py", tmp_path)
    assert rewards[-1] > max(0, rewards[0])


def test_rllib(tmp_path):
    assert np.isfinite(run_example("rllib_pettingzoo.py", tmp_path)).tolist() == [True, True]


def test_self_play(tmp_path):
    assert run_example("self_play.py", tmp_path)[0] > 0.5


@pytest.mark.parametrize(
    ("name", "steps", "least"),
    [
        ("ppo_cell.py", 1_000_000, 0.9),
        ("ppo_jax.py", 1_000_000, 0.85),
        ("ppo_pacs.py", 600_000, 0.2),
    ],
)
def test_a_single_file_learner_wins_and_saves_an_opponent(name, steps, least, tmp_path):
    printed = output_of(name, tmp_path, "--steps", steps, "--out", "mine.safetensors")
    assert float(printed.split()[-1]) > least
    game = pacs if "pacs" in name else cell
    assert game.bot(tmp_path / "mine.safetensors").name
    assert not re.search(r"\b_\w", (EXAMPLES / name).read_text(encoding="utf-8").replace("__", ""))


def test_a_sweep_prunes_a_hopeless_rate(tmp_path):
    lines = output_of("sweep.py", tmp_path, "--steps", 600_000).splitlines()
    assert lines[0].startswith("0.008 ranks")
    assert lines[3].startswith("1e-05 is pruned")


def test_minari(tmp_path):
    assert run_example("minari_dataset.py", tmp_path)[0] > 0.5


def test_supersuit(tmp_path):
    assert -1 <= run_example("supersuit_sb3.py", tmp_path)[0] <= 1


def test_recurrent_team(tmp_path):
    assert run_example("recurrent_team.py", tmp_path)[0] > 0.8


def test_a_clone_of_replays_outranks_greedy(tmp_path):
    assert float(output_of("clone_replays.py", tmp_path).split()[-1]) > 0.1


def test_psro_weighs_each_population(tmp_path):
    lines = output_of("psro.py", tmp_path, "--steps", 20_000, "--seeds", 30).splitlines()
    rounds = [list(map(float, re.findall(r" (\d\.\d\d)", line))) for line in lines[:3]]
    assert list(map(len, rounds)) == [3, 4, 5]
    for greedy, *others in rounds:
        assert greedy + sum(others) == pytest.approx(1, abs=0.03)
        assert greedy < max(others)


def test_the_tree_search_plays_whole_games_better_than_a_raw_network(tmp_path):
    options = ["--steps", 60_000, "--seeds", 8, "--imagined", 4, "--simulations", 8]
    printed = output_of("tree_search.py", tmp_path, *options)
    alone, searching = map(float, re.findall(r"ranks (\S+)", printed))
    assert searching < alone
