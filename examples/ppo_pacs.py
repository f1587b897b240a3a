"""Masked PPO in plain torch for a whole team of PACS. Copy this file, and change whatever you like.

    python ppo_pacs.py --steps 5000000 --out team.safetensors

One network plays every role. It scores each destination that is in reach. Each player's decisions form
a trajectory of their own, with that player's own rewards, which are discounted by the game's turns.
"""

import argparse
import json

import gymnasium
import torch
from leprechaun import arena, learn
from torch import nn

GAMES, STEPS, MINIBATCH = 256, 64, 512
RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 4e-3, 0.88, 0.8, 0.2, 0.01

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=1_000_000)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", default="pacs_team.safetensors")
parser.add_argument("--settings", type=json.loads, default={}, help="the environment's, as JSON")
arguments = parser.parse_args()
settings = {"obs": "destinations", "opponent": "tactician"} | arguments.settings
torch.manual_seed(arguments.seed)

envs = gymnasium.make_vec("leprechaun/Pacs-v1", GAMES, **settings)
choices, features = envs.single_observation_space["observation"].shape
games, players = torch.arange(GAMES), len(envs.player_names)


def perceptron(width):
    hidden = [nn.Linear(features, width), nn.ReLU(), nn.Linear(width, width // 2), nn.ReLU()]
    return nn.Sequential(*hidden, nn.Linear(width // 2, 1))


actor, critic = perceptron(48), perceptron(96)
weights = [*actor.parameters(), *critic.parameters()]
optimizer = torch.optim.Adam(weights, RATE, eps=1e-5, fused=True)


def decide(rows, mask):
    """Only the rows that are there go through the actor. The first row, to stop, stands for the position."""
    is_there = mask != 0
    logits = torch.full(mask.shape, -1e9).masked_scatter(is_there, actor(rows[is_there]))
    return torch.distributions.Categorical(logits=logits, validate_args=False), critic(rows[:, 0])[
        :, 0
    ]


# Row `t` has what came before the action `t`. The batch writes the first three itself.
seen = torch.zeros(STEPS + 1, GAMES, choices, features)
masks = torch.zeros(STEPS + 1, GAMES, choices, dtype=torch.int8)
ended = torch.zeros(STEPS + 1, GAMES, dtype=torch.bool)
movers, turns, actions = torch.zeros(3, STEPS + 1, GAMES, dtype=torch.int64)
rewards = torch.zeros(STEPS + 1, GAMES, players)
gone = torch.zeros(STEPS + 1, GAMES, players, dtype=torch.bool)
values, log_probs, advantages = torch.zeros(3, STEPS + 1, GAMES)


def row(t):
    return (
        {"observation": seen[t].numpy(), "action_mask": masks[t].numpy()},
        None,
        ended[t].numpy(),
        None,
    )


def note(t, info):
    columns = {
        "player": movers,
        "turn": turns,
        "player_rewards": rewards,
        "player_terminated": gone,
    }
    for key, column in columns.items():
        column[t] = torch.from_numpy(info[key])


@torch.no_grad()
def roll_out():
    for column in (seen, masks, ended, movers, turns):
        column[0] = column[STEPS]
    for t in range(STEPS + 1):
        policy, values[t] = decide(seen[t], masks[t])
        if t < STEPS:
            actions[t] = policy.sample()
            log_probs[t] = policy.log_prob(actions[t])
            note(t + 1, envs.step(actions[t].numpy(), out=row(t + 1))[4])


def estimate_advantages():
    """Goes back in time, and keeps for each player what follows its next decision."""
    onward, earned, next_turn = torch.zeros(3, GAMES, players)
    is_known = torch.zeros(GAMES, players, dtype=torch.bool)
    for t in reversed(range(STEPS + 1)):
        own = games, movers[t]
        discount = 0.995 * GAMMA ** (next_turn[own] - turns[t]).clamp(min=0)
        # A player's last decision in the rollout gets no advantage, since its outcome is still unknown.
        advantages[t] = is_known[own] * (earned[own] + discount * onward[own] - values[t])
        onward[own], next_turn[own] = values[t] + LAMBDA * advantages[t], turns[t].float()
        earned[own], is_known[own] = 0, True
        onward, earned, is_known = (
            onward * ~gone[t],
            earned * ~gone[t] + rewards[t],
            is_known | gone[t],
        )


def update():
    # The step after an end only deals the next game, so there is nothing to learn from it.
    played = (~ended[:STEPS]).flatten().nonzero()[:, 0]
    for chosen in played[torch.randperm(len(played))].tensor_split(GAMES * STEPS // MINIBATCH):
        rows, mask, action, old_log_prob, old_value, advantage = (
            column.flatten(0, 1)[chosen]
            for column in (seen, masks, actions, log_probs, values, advantages)
        )
        policy, value = decide(rows, mask)
        error = (value - old_value - advantage).square().mean()
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        ratio = (policy.log_prob(action) - old_log_prob).exp()
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
        optimizer.zero_grad()
        (0.25 * error - gain - ENTROPY * policy.entropy().mean()).backward()
        nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()


note(STEPS, envs.reset(seed=arguments.seed * GAMES, out=row(STEPS))[1])
updates = max(1, arguments.steps // (GAMES * STEPS))
for done in range(updates):
    optimizer.param_groups[0]["lr"] = RATE * (1 - done / updates)
    roll_out()
    estimate_advantages()
    update()

# The file is a player wherever a strategy's name is: `opponent=path` seats it in a batch.
learn.export(actor, arguments.out, "pacs", **settings)
standings = arena.tournament(
    "pacs", [arguments.out, "tactician"], maps="generated:test", seeds=200, progress=False
)
print(standings)
print(f"won {standings[arguments.out].win_rate.value:.2f}")
