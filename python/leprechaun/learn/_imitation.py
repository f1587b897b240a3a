"""A warm start: the policy plays, and learns what a strategy would have done in its place (DAgger)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import obs_as_tensor

STEPS_PER_ROUND = 16
BATCH_SIZE = 1024


def imitate(model: Any, strategy: str, progress: Callable[[int], float]) -> None:
    """`progress(steps so far)` goes from 0 to 1, and ends the lessons there."""
    env, policy, rng = model.get_env(), model.policy, np.random.default_rng(model.seed)
    optimizer = torch.optim.Adam(policy.parameters())
    observations, steps = env.reset(), 0
    while (done := progress(steps)) < 1:
        optimizer.param_groups[0]["lr"] = 3e-3 * (1.02 - done)
        seen, advised = [], []
        for _ in range(STEPS_PER_ROUND):
            advice = env.envs.advice(strategy)
            seen.append(observations)
            advised.append(advice)
            # The pupil takes over, so that it also learns to recover from its own mistakes.
            actions = model.predict(observations, action_masks=observations["action_mask"])[0]
            guided = rng.random(env.num_envs) > 2 * done
            actions[guided] = advice[guided]
            observations = env.step(actions)[0]
        steps += STEPS_PER_ROUND * env.num_envs
        inputs: Any = obs_as_tensor(
            {key: np.concatenate([each[key] for each in seen]) for key in seen[0]}, model.device
        )
        targets = torch.as_tensor(np.concatenate(advised), device=model.device)
        for batch in torch.split(torch.randperm(len(targets)), BATCH_SIZE):
            part = {key: values[batch] for key, values in inputs.items()}
            loss = (
                -policy.get_distribution(part, part["action_mask"]).log_prob(targets[batch]).mean()
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
