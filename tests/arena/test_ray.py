"""A real cluster of two nodes on loopback."""

import os
import subprocess
import sys
import threading
import time

import pytest
from helpers import run_cli
from leprechaun import arena, text

AGENT = """
import os, time
from helper import choose

class Slow:
    def __init__(self):
        time.sleep(0.1)
        with open({log!r}, "a") as log:
            print(os.environ["NODE"], file=log)

    def move(self, view):
        return choose(view)
"""


@pytest.mark.extras
def test_a_cluster_gives_the_local_rows_though_a_node_dies(tmp_path, ray_cluster):
    log = tmp_path / "nodes.log"
    (tmp_path / "slow.py").write_text(AGENT.format(log=str(log)), encoding="utf-8")
    (tmp_path / "helper.py").write_text(
        "def choose(view):\n    return view.legal_moves().argmax()", encoding="utf-8"
    )
    os.environ["NODE"] = "doomed"
    node, killed_at = ray_cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1"), []

    def kill_once_it_has_played():
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not (
            log.exists() and log.read_text(encoding="utf-8").count("doomed") >= 3
        ):
            time.sleep(0.02)
        killed_at.append(log.read_text(encoding="utf-8").split())
        (tmp_path / "helper.py").unlink()  # it has travelled with the agent
        ray_cluster.remove_node(node, allow_graceful=False)

    killer = threading.Thread(target=kill_once_it_has_played)
    killer.start()
    entrants = {"slow": f"{tmp_path / 'slow.py'}:Slow", "planner": "planner", "greedy": "greedy"}
    options = {"players": 2, "seeds": 25, "maps": "generated", "progress": False}
    spread = arena.tournament("cell", entrants, ray=ray_cluster.address, **options)
    killer.join()
    assert "doomed" in killed_at[0]
    assert len(killed_at[0]) < 100

    class Slow:
        def move(self, view):
            return view.legal_moves().argmax()

    assert spread.rows == arena.tournament("cell", entrants | {"slow": Slow}, **options).rows


@pytest.mark.extras
def test_a_killed_run_on_a_cluster_resumes_to_the_same_rows(tmp_path, ray_cluster):
    (tmp_path / "a.py").write_text(
        "import time\ndef act(view):\n    time.sleep(0.004)\n    return view.legal_moves().argmax()",
        encoding="utf-8",
    )
    command = [
        "tournament",
        "cell",
        "--entrants",
        "a.py:act,greedy",
        "--set",
        "max_turns=9",
        "--seeds",
        "40",
        "--out",
    ]
    on_ray = [*command, "killed.csv", "--ray", ray_cluster.address]
    with subprocess.Popen([sys.executable, "-m", "leprechaun", *on_ray], cwd=tmp_path) as process:
        while not (tmp_path / "killed.csv").exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(1.2)
        process.kill()
    assert len((tmp_path / "killed.csv").read_text(encoding="utf-8").splitlines()) < 81
    for arguments in (on_ray, [*command, "whole.csv"]):
        assert run_cli(*arguments, cwd=tmp_path).returncode == 0
    assert (tmp_path / "killed.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


@pytest.fixture
def ray_cluster():
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    os.environ["NODE"] = "head"
    from ray.cluster_utils import Cluster

    head = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_dashboard": False}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    yield cluster
    cluster.shutdown()


@pytest.mark.extras
def test_a_benchmark_on_a_cluster_gives_the_local_scores(ray_cluster):
    options = {"tasks": ["crowd"], "progress": False}
    spread = arena.benchmark("shy", "cell-v0", ray=ray_cluster.address, **options)
    assert spread == arena.benchmark("shy", "cell-v0", **options)


@pytest.mark.extras
def test_a_models_counts_come_back_and_its_failure_stops_the_run(ray_cluster):
    options = {"seeds": 2, "settings": {"max_turns": 3}, "progress": False}
    entrants = {"model": text.Agent(lambda _: "?"), "greedy": "greedy"}
    spread = arena.tournament("cell", entrants, ray=ray_cluster.address, **options)
    assert spread.rows == arena.tournament("cell", entrants, **options).rows
    assert spread["model"].counts["unreadable"] >= 24
    with pytest.raises(text.ModelError, match="ZeroDivisionError"):
        arena.tournament("cell", [text.Agent(lambda _: 1 / 0)], ray=ray_cluster.address, **options)
