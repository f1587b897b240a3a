"""Batched self-play: one network plays all four seats, and is then exported to play natively."""

import torch
from leprechaun import arena, cell, learn

torch.manual_seed(0)
envs = cell.parallel_vector_env(num_envs=128, agents=4, obs="vector")
network = torch.nn.Sequential(torch.nn.Linear(6 + 100, 64), torch.nn.ReLU(), torch.nn.Linear(64, 6))
optimizer = torch.optim.Adam(network.parameters(), 1e-2)
observations, info = envs.reset(seed=0)

for _ in range(60):
    history = []
    for _ in range(16):
        mask, active = (
            torch.from_numpy(observations["action_mask"]),
            torch.from_numpy(info["active"]),
        )
        logits = network(torch.cat([mask, torch.from_numpy(observations["observation"])], dim=-1))
        policy = torch.distributions.Categorical(logits=logits.masked_fill(mask == 0, -1e9))
        actions = policy.sample()
        observations, rewards, terminated, _, info = envs.step(actions.numpy())
        history.append(
            (
                policy.log_prob(actions) * active,
                torch.from_numpy(rewards),
                torch.from_numpy(terminated),
            )
        )

    # REINFORCE, on gains only: it is the trades that there is something to learn about.
    returns, loss = 0.0, 0.0
    for log_probability, rewards, terminated in reversed(history):
        returns = (rewards > 0) + 0.7 * returns * ~terminated
        loss -= (log_probability * (returns - returns.mean())).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

learn.export(network, "self_play.safetensors", "cell")
standings = arena.tournament("cell", ["self_play.safetensors", "random"], seeds=50, progress=False)
print(standings)
print(f"won {standings['self_play.safetensors'].win_rate.value:.2f}")
