"""A warm start: the policy plays, and learns what a strategy would have done in its place (DAgger)."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from leprechaun.learn._ppo import prepared
from leprechaun.learn._samples import Samples

STEPS_PER_ROUND = 16
BATCH_SIZE = 1024


def imitate(model: Any, strategy: str, progress: Callable[[], float]) -> Iterator[int]:
    """Yields the steps of each round of lessons, until `progress()` has gone from 0 to 1."""
    env, policy, rng = model.get_env(), model.policy, np.random.default_rng(model.seed)
    optimizer = torch.optim.Adam(policy.parameters())
    observations = env.reset()
    while (done := progress()) < 1:
        optimizer.param_groups[0]["lr"] = 3e-3 * (1.02 - done)
        seen = []
        policy.set_training_mode(False)
        for _ in range(STEPS_PER_ROUND):
            advice, (inputs, masks) = env.advice(strategy), prepared(policy, observations)
            seen.append(
                {**inputs, ".masks": masks, ".advice": torch.as_tensor(advice, device=model.device)}
            )
            # The pupil takes over, so that it also learns to recover from its own mistakes.
            with torch.no_grad():
                actions = policy(inputs, action_masks=masks)[0].cpu().numpy()
            guided = rng.random(env.num_envs) > 2 * done
            actions[guided] = advice[guided]
            observations = env.advance(actions)[0]
        env.take_finished()
        policy.set_training_mode(True)
        lessons = Samples(seen)
        for batch in torch.randperm(STEPS_PER_ROUND * env.num_envs).split(BATCH_SIZE):
            part = lessons.take(batch.to(model.device))
            masks, targets = part.pop(".masks"), part.pop(".advice")
            loss = -policy.evaluate_actions(part, targets, masks)[1].mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        yield STEPS_PER_ROUND * env.num_envs
