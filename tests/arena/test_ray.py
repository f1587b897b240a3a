"""A real cluster of two nodes on loopback."""

import os
import threading
import time

import pytest
from leprechaun import arena

AGENT = """
import time, ray

class Slow:
    def __init__(self):
        time.sleep(0.1)
        with open({log!r}, "a") as log:
            print(ray.get_runtime_context().get_node_id(), file=log)

    def move(self, view):
        return view.legal_moves().argmax()
"""


@pytest.mark.extras
def test_a_cluster_gives_the_local_rows_though_a_node_dies(tmp_path, ray_cluster):
    log = tmp_path / "nodes.log"
    (tmp_path / "slow.py").write_text(AGENT.format(log=str(log)))
    node, killed_at = ray_cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1"), []

    def kill_once_it_has_played():
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not (
            log.exists() and log.read_text().count(node.node_id) >= 3
        ):
            time.sleep(0.02)
        killed_at.append(log.read_text().split())
        ray_cluster.remove_node(node, allow_graceful=False)

    killer = threading.Thread(target=kill_once_it_has_played)
    killer.start()
    entrants = {"slow": f"{tmp_path / 'slow.py'}:Slow", "planner": "planner", "greedy": "greedy"}
    options = {"players": 2, "seeds": 25, "maps": "generated", "progress": False}
    spread = arena.tournament("cell", entrants, ray=ray_cluster.address, **options)
    killer.join()
    assert node.node_id in killed_at[0]
    assert len(killed_at[0]) < 100

    class Slow:
        def move(self, view):
            return view.legal_moves().argmax()

    assert spread.rows == arena.tournament("cell", entrants | {"slow": Slow}, **options).rows


@pytest.fixture
def ray_cluster():
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from ray.cluster_utils import Cluster

    head = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_dashboard": False}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    yield cluster
    cluster.shutdown()
