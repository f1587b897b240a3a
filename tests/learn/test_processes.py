"""Several processes train one run."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from leprechaun import cell, learn

pytestmark = pytest.mark.extras
SMALL = {"n_envs": 17, "n_steps": 8, "batch_size": 64, "target_kl": 0.02}


def train(out, game="cell", **options):
    usual = {"steps": 1024, "eval_games": 2, "max_turns": 9, "threads": 2, "progress": False}
    return learn.train(game, out, ppo=SMALL, **usual | options)


def test_the_same_seed_steps_and_threads_give_the_same_bytes(tmp_path):
    runs = [train(tmp_path / name, league=True, imitate="greedy") for name in "ab"]
    assert [run.sessions[0]["processes"] for run in runs] == [2, 2]
    for name in ("model.safetensors", "policy.safetensors"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


@pytest.mark.parametrize("size", [2, 3])
def test_all_processes_get_the_mean(size):
    import torch
    from leprechaun.learn._processes import with_helpers

    def work(group):
        mean = group.mean(torch.tensor([2.0 * group.rank]))
        return group.gather(mean).flatten().tolist(), group.share(7)

    with with_helpers(size - 1, work) as group:
        assert work(group) == ([size - 1] * size, range(7 // size))


def test_what_cannot_be_copied_trains_in_one_process(tmp_path):
    lock = threading.Lock()
    rival = cell.Policy(lambda seen: lock and seen["action_mask"].argmax(axis=1))
    with pytest.warns(UserWarning, match="stays in one process"):
        assert train(tmp_path, opponents=[rival]).sessions[0]["processes"] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="finds the helper in /proc")
def test_a_lost_worker_leaves_the_last_checkpoint(tmp_path):
    def kill_the_helper(_):
        for child in Path(f"/proc/self/task/{os.getpid()}/children").read_bytes().split():
            if b"popen_loky" in Path(f"/proc/{int(child)}/cmdline").read_bytes():
                os.kill(int(child), signal.SIGKILL)

    steps, model = train(tmp_path, threads=1).steps, (tmp_path / "model.safetensors").read_bytes()
    with pytest.raises(ValueError, match=f"a worker process was lost.* step {steps:,}"):
        train(tmp_path, resume=True, callback=kill_the_helper)
    assert (tmp_path / "model.safetensors").read_bytes() == model
    assert train(tmp_path, resume=True, threads=1).steps == 2 * steps


def test_two_nodes_of_torchrun_train_one_run_and_it_resumes_on_one(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = ["--master-addr", "127.0.0.1", "--master-port", str(free.getsockname()[1])]
    options = [
        "--out",
        "run",
        "--steps",
        "1024",
        "--ppo",
        "n_envs=16",
        "--eval-games",
        "2",
        "--league",
    ]
    nodes = []
    for rank in "01":
        (tmp_path / rank).mkdir()
        launch = [
            sys.executable,
            "-m",
            "torch.distributed.run",
            "--nnodes",
            "2",
            "--node-rank",
            rank,
            *place,
        ]
        command = [*launch, "-m", "leprechaun", "train", "cell", *options]
        environment = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}
        nodes.append(subprocess.Popen(command, cwd=tmp_path / rank, env=environment))
    assert [node.wait(120) for node in nodes] == [0, 0]
    assert list((tmp_path / "1").iterdir()) == []
    run = json.loads((tmp_path / "0/run/run.json").read_bytes())
    assert (run["steps"], run["sessions"][0]["processes"]) == (1024, 2)
    assert train(tmp_path / "0/run", resume=True, threads=1).steps > 2000
