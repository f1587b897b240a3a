"""A recurrent PACS team with a centralised critic, trained by A2C and then rated in a tournament.

Each player has its own memory, and sees only its own view. The critic sees the whole game.
"""

import gymnasium
import numpy as np
import torch
from leprechaun import arena, pacs

GAMES, MEMORY, STEPS = 128, 48, 16
RULES = {"max_turns": 30}
torch.manual_seed(0)
torch.set_num_threads(1)

reward = {"apples_taken": 1, "apples_delivered": 1, "bonuses": 1, "kills": 1, "deaths": -1}
envs = gymnasium.make_vec(
    "leprechaun/Pacs-v0", GAMES, maze="courtyard", obs="vector", info="full", reward=reward, **RULES
)
inputs = envs.single_observation_space["observation"].shape[0]
recurrence, actor = torch.nn.GRUCell(inputs, MEMORY), torch.nn.Linear(MEMORY + inputs, 9)
critic = torch.nn.Sequential(
    torch.nn.Linear(envs.state_space.shape[0] + inputs, 32), torch.nn.ReLU(), torch.nn.Linear(32, 1)
)
optimizer = torch.optim.Adam(torch.nn.ModuleList([recurrence, actor, critic]).parameters(), 1e-2)


def think(observations, memory):
    features = torch.from_numpy(observations["observation"])
    memory = recurrence(features, memory)
    logits = actor(torch.cat([memory, features], dim=1))
    return logits.masked_fill(torch.from_numpy(observations["action_mask"] == 0), -1e9), memory


def judge(observations):
    return critic(torch.from_numpy(np.hstack([envs.state(), observations["observation"]])))[:, 0]


observations, info = envs.reset(seed=0)
memories, games = torch.zeros(GAMES, len(envs.player_names), MEMORY), torch.arange(GAMES)
for _ in range(200):
    memories, history = memories.detach(), []
    for _ in range(STEPS):
        movers = games, torch.from_numpy(info["player"])
        logits, memory = think(observations, memories[movers])
        policy, value = torch.distributions.Categorical(logits=logits), judge(observations)
        actions = policy.sample()
        observations, rewards, ended, _, info = envs.step(actions.numpy())
        going = torch.from_numpy(~ended)
        memories = memories.index_put(movers, memory) * going[:, None, None]
        history.append(
            (policy.log_prob(actions), policy.entropy(), value, torch.tensor(rewards), going)
        )

    returns, loss = judge(observations).detach(), 0
    for log_probability, entropy, value, rewards, going in reversed(history):
        returns = rewards + 0.7 * returns * going
        advantage = returns - value
        loss += (advantage**2 - log_probability * advantage.detach() - 0.003 * entropy).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

remembered = {}


@torch.no_grad()
def team(observations, context):
    """`slot` says whose memory a row needs, `first` when to clear it, and `seed` gives its luck."""
    rows = zip(context.slot, context.first, strict=True)
    memory = torch.stack(
        [torch.zeros(MEMORY) if first else remembered[slot] for slot, first in rows]
    )
    logits, memory = think(observations, memory)
    remembered.update(zip(context.slot, memory, strict=True))
    noise = [np.random.default_rng(seed).gumbel(size=9) for seed in context.seed]
    return (logits.numpy() + noise).argmax(axis=1)


entrants = {"team": pacs.Policy(team, obs="vector", context=True), "random": "random"}
standings = arena.tournament(
    "pacs", entrants, maps="courtyard", settings=RULES, seeds=32, threads=1, progress=False
)
print(standings)
print(standings.replay(0))
print(f"won {standings['team'].win_rate.value:.2f}")
