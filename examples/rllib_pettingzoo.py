"""One policy for all agents in RLlib, with the games on remote workers.

This starts Ray on this machine. To train on many, pass a cluster's address, and raise the
number of runners.
"""

import os
import sys

import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.connectors.env_to_module import FlattenObservations
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune.registry import register_env


def make_env(_config):
    from leprechaun import cell

    # RLlib's default network ignores the mask, so an illegal move becomes a random legal one.
    return ParallelPettingZooEnv(cell.parallel_env(agents=2, obs="vector", illegal="random"))


os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
if len(sys.argv) > 1:
    ray.init(address=sys.argv[1])
else:
    ray.init(num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
register_env("cell", make_env)
algorithm = (
    PPOConfig()
    .environment("cell")
    .env_runners(
        num_env_runners=1, env_to_module_connector=lambda *_: FlattenObservations(multi_agent=True)
    )
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .training(train_batch_size_per_learner=512, num_epochs=2)
    .build_algo()
)
for _ in range(2):
    print(f"mean return {algorithm.train()['env_runners']['episode_return_mean']:.5f}")
algorithm.stop()
ray.shutdown()
