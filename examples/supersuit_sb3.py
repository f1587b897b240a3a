"""From the PettingZoo form, through SuperSuit, to Stable-Baselines3: one network plays every seat."""

import supersuit
from leprechaun import cell
from pettingzoo.utils import BaseParallelWrapper
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor


class FeaturesOnly(BaseParallelWrapper):
    """SuperSuit's `black_death_v3` takes only a `Box`, and ends a game only if it is truncated too."""

    def observation_space(self, agent):
        return self.env.observation_space(agent)["observation"]

    def reset(self, seed=None, options=None):
        observations, infos = self.env.reset(seed=seed, options=options)
        return {agent: seen["observation"] for agent, seen in observations.items()}, infos

    def step(self, actions):
        observations, rewards, terminations, truncations, infos = self.env.step(actions)
        features = {agent: seen["observation"] for agent, seen in observations.items()}
        return (
            features,
            rewards,
            terminations,
            truncations if self.env.agents else terminations,
            infos,
        )


# PPO reads no mask, so a legal move stands in for an illegal one.
env = FeaturesOnly(cell.parallel_env(agents=3, obs="vector", illegal="random", marbles=3))
# Agents leave CELL early. This keeps each in its row, with zeros, until the last has gone.
env = supersuit.black_death_v3(env)
envs = supersuit.pettingzoo_env_to_vec_env_v1(env)
envs = VecMonitor(supersuit.concat_vec_envs_v1(envs, 2, base_class="stable_baselines3"))

model = PPO("MlpPolicy", envs, n_steps=128, n_epochs=1, device="cpu").learn(2000)
returns = [episode["r"] for episode in model.ep_info_buffer]
print(f"{len(returns)} episodes, mean return {sum(returns) / len(returns):.2f}")
