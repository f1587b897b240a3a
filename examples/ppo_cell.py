"""Masked PPO in plain torch on CELL's hex grid. Copy this file, and change whatever you like.

python ppo_cell.py --steps 3000000 --out agent.safetensors
"""

import argparse
import json

import gymnasium
import torch
from leprechaun import arena, learn
from torch import nn

GAMES, STEPS, MINIBATCH = 512, 16, 512
RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 3e-3, 0.97, 0.85, 0.2, 0.01


class Perceptron(nn.Module):
    def __init__(self, space):
        super().__init__()
        inputs = gymnasium.spaces.flatdim(space)
        self.trunk = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
        self.actor, self.critic = nn.Linear(64, 6), nn.Linear(64, 1)
        self.actor.weight.data *= 0.01  # so that the first policy is nearly uniform

    def forward(self, observations):
        """A native policy reads the arrays in the same way: flat, in the order of their names."""
        parts = [observations[key].flatten(1) for key in sorted(observations)]
        hidden = self.trunk(torch.cat(parts, dim=1))
        return self.actor(hidden), self.critic(hidden)[:, 0]


def decide(network, observations):
    logits, values = network(observations)
    logits = logits.masked_fill(observations["action_mask"] == 0, -1e9)
    return torch.distributions.Categorical(logits=logits, validate_args=False), values


class Rollout:
    """Row `t` has what came before the action `t`. The batch writes straight into these tensors."""

    def __init__(self, envs, seed):
        self.envs, (first, _) = envs, envs.reset(seed=seed)
        self.seen = {key: torch.stack([torch.tensor(first[key])] * (STEPS + 1)) for key in first}
        self.rewards, self.values, self.log_probs, self.advantages = torch.zeros(
            4, STEPS + 1, GAMES
        )
        self.ended = torch.zeros(STEPS + 1, GAMES, dtype=torch.bool)
        self.actions = torch.zeros(STEPS, GAMES, dtype=torch.int64)

    @torch.no_grad()
    def fill(self, network):
        for column in (*self.seen.values(), self.ended):
            column[0] = column[STEPS]
        for t in range(STEPS + 1):
            policy, self.values[t] = decide(
                network, {key: rows[t] for key, rows in self.seen.items()}
            )
            if t < STEPS:
                self.actions[t] = policy.sample()
                self.log_probs[t] = policy.log_prob(self.actions[t])
                seen = {key: rows[t + 1].numpy() for key, rows in self.seen.items()}
                out = seen, self.rewards[t + 1].numpy(), self.ended[t + 1].numpy(), None
                self.envs.step(self.actions[t].numpy(), out=out)
        for t in reversed(range(STEPS)):
            onward = ~self.ended[t + 1] * (self.values[t + 1] + LAMBDA * self.advantages[t + 1])
            self.advantages[t] = self.rewards[t + 1] + GAMMA * onward - self.values[t]

    def minibatches(self):
        # The step after an end only deals the next game, so there is nothing to learn from it.
        played = (~self.ended[:STEPS]).flatten().nonzero()[:, 0]
        columns = self.actions, self.log_probs, self.values, self.advantages
        for chosen in played[torch.randperm(len(played))].tensor_split(GAMES * STEPS // MINIBATCH):
            seen = {key: rows.flatten(0, 1)[chosen] for key, rows in self.seen.items()}
            yield seen, *(column.flatten()[chosen] for column in columns)


def loss(network, seen, actions, old_log_probs, old_values, advantages):
    policy, values = decide(network, seen)
    error = (values - old_values - advantages).square().mean()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    ratio = (policy.log_prob(actions) - old_log_probs).exp()
    gain = torch.minimum(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
    return 0.25 * error - gain - ENTROPY * policy.entropy().mean()


def train(make_network, steps, seed, **settings):
    torch.manual_seed(seed)
    envs = gymnasium.make_vec("leprechaun/Cell-v1", GAMES, **settings)
    network, rollout = make_network(envs.single_observation_space), Rollout(envs, seed * GAMES)
    optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)
    updates = max(1, steps // (GAMES * STEPS))
    for done in range(updates):
        optimizer.param_groups[0]["lr"] = RATE * (1 - done / updates)
        rollout.fill(network)
        for minibatch in rollout.minibatches():
            optimizer.zero_grad()
            loss(network, *minibatch).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="cell_agent.safetensors")
    parser.add_argument(
        "--settings", type=json.loads, default={}, help="the environment's, as JSON"
    )
    arguments = parser.parse_args()
    trained = train(Perceptron, arguments.steps, arguments.seed, **arguments.settings)

    # The file is a player wherever a strategy's name is: `opponents=[path]` seats it in a batch.
    learn.export(
        nn.Sequential(*trained.trunk, trained.actor), arguments.out, "cell", obs="centered"
    )
    entrants = [arguments.out, "greedy", "greedy", "greedy"]
    standings = arena.tournament("cell", entrants, maps="generated:test", seeds=500, progress=False)
    print(standings)
    print(f"won {standings[arguments.out].win_rate.value:.2f}")
