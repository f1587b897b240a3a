"""`MaskablePPO` with rollouts that make no Python object for each game. Its update is the library's own."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableDictRolloutBufferSamples
from stable_baselines3.common.utils import ConstantSchedule
from torch import Tensor


class Rollout:
    """In a team, each player's decisions form a trajectory of their own, with its own rewards."""

    def __init__(self, steps: int, *_: Any, gamma: float, gae_lambda: float, **__: Any) -> None:
        self._steps, self.gamma, self.gae_lambda = steps, gamma, gae_lambda
        self._columns: dict[str, Tensor] = {}
        self._outcomes: list[tuple[Any, Any, Any]] = []

    def reset(self) -> None:
        self._outcomes.clear()

    def put(self, decision: Mapping[str, Tensor], actors: Any, rewards: Any, dones: Any) -> None:
        """`rewards` has a column for each player, and `actors` says which of them decided."""
        for name, values in decision.items():
            if name not in self._columns:
                self._columns[name] = values.new_empty(self._steps, *values.shape)
            self._columns[name][len(self._outcomes)] = values
        self._outcomes.append((actors, rewards, dones))

    def finish(self, last_values: Tensor, last_actors: Any) -> None:
        """Works out the advantages. A player's last decision gets none if what follows is unknown."""
        values = self._columns[".values"][..., 0].cpu().numpy()
        games, shape = np.arange(values.shape[1]), self._outcomes[0][1].shape
        onward, advantage, earned = np.zeros((3, *shape), np.float32)
        is_known = np.zeros(shape, np.bool_)
        onward[games, last_actors], is_known[games, last_actors] = (
            last_values[:, 0].cpu().numpy(),
            True,
        )
        advantages = np.empty_like(values)
        for step, (actors, rewards, dones) in reversed(list(enumerate(self._outcomes))):
            onward[dones] = advantage[dones] = earned[dones] = 0
            is_known[dones] = True
            earned += rewards
            own = games, actors
            surprise = earned[own] + self.gamma * onward[own] - values[step]
            advantages[step] = (
                surprise + self.gamma * self.gae_lambda * advantage[own]
            ) * is_known[own]
            onward[own], advantage[own], earned[own], is_known[own] = (
                values[step],
                advantages[step],
                0,
                True,
            )
        self.values, self.returns = values, values + advantages
        for name, array in [(".advantages", advantages), (".returns", self.returns)]:
            self._columns[name] = torch.as_tensor(array, device=last_values.device)

    def get(self, batch_size: int) -> Iterator[MaskableDictRolloutBufferSamples]:
        rows = {name: column.flatten(0, 1) for name, column in self._columns.items()}
        order = torch.randperm(self.values.size, device=rows[".values"].device)
        # One sample has no spread to normalise its advantage by, so it joins the batch before it.
        for chosen in order.tensor_split(list(range(batch_size, len(order) - 1, batch_size))):
            batch = {name: column.index_select(0, chosen) for name, column in rows.items()}
            yield MaskableDictRolloutBufferSamples(
                observations={name: values for name, values in batch.items() if name[0] != "."},
                actions=batch[".actions"],
                old_values=batch[".values"][:, 0],
                old_log_prob=batch[".log_probs"],
                advantages=batch[".advantages"],
                returns=batch[".returns"],
                action_masks=batch[".masks"],
            )


def prepared(policy: Any, observations: Mapping[str, Any]) -> tuple[Mapping[str, Tensor], Tensor]:
    """A policy's input, and the masks."""
    inputs = {
        key: torch.as_tensor(values, device=policy.device) for key, values in observations.items()
    }
    with torch.no_grad():
        return policy.prepare(inputs) if hasattr(policy, "prepare") else inputs, inputs[
            "action_mask"
        ]


class NativePPO(MaskablePPO):
    """Its environment is a `TrainingEnv`. What it saves, a plain `MaskablePPO` loads."""

    def learn_once(self, rate: float, may_step: Callable[[], bool]) -> bool:
        """A rollout and its update, unless `may_step()` cuts the rollout short."""
        self.lr_schedule, steps = ConstantSchedule(rate), self.n_steps * self.n_envs
        end = self.num_timesteps + steps
        # With one iteration, this interval leaves the logs to the caller.
        self.learn(steps, lambda *_: may_step(), log_interval=2, reset_num_timesteps=False)
        self._total_timesteps = self.num_timesteps
        return self.num_timesteps == end

    def _setup_model(self) -> None:
        self.rollout_buffer_class = Rollout  # type: ignore[assignment]
        super()._setup_model()

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "rollout_buffer_class", "_last_obs"]

    @torch.no_grad()
    def collect_rollouts(
        self,
        env: Any,
        callback: Any,
        rollout_buffer: Any,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        self.policy.set_training_mode(False)
        rollout_buffer.reset()
        observations: Any = self._last_obs
        for _ in range(n_rollout_steps):
            if not callback.on_step():
                return False
            (inputs, masks), actors = prepared(self.policy, observations), env.actors
            actions, values, log_probs = self.policy(inputs, action_masks=masks)
            observations, rewards, dones = env.advance(actions.cpu().numpy())
            decision = {
                **inputs,
                ".masks": masks,
                ".actions": actions,
                ".values": values,
                ".log_probs": log_probs,
            }
            rollout_buffer.put(decision, actors, rewards, dones)
            self._last_obs = observations
            self.num_timesteps += env.num_envs
        rollout_buffer.finish(
            self.policy.predict_values(dict(prepared(self.policy, observations)[0])), env.actors
        )
        callback.on_rollout_end()
        return True
