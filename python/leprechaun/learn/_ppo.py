"""`MaskablePPO` with rollouts that make no Python object for each game. Its update is the library's own."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableDictRolloutBufferSamples
from stable_baselines3.common.utils import ConstantSchedule
from torch import Tensor

from leprechaun.learn._samples import Samples

# Where the discount goes by turns, this much is for each decision, so that dithering costs something.
DISCOUNT_WITHIN_A_TURN = 0.995


class Moment(NamedTuple):
    """For each game: which player decides, and in which turn if the discount goes by turns."""

    actors: Any
    turns: Any = None


class Rollout:
    """In a team, each player's decisions form a trajectory of their own, with its own rewards."""

    def __init__(self, *_: Any, gamma: float, gae_lambda: float, **__: Any) -> None:
        self.gamma, self.gae_lambda = gamma, gae_lambda
        self._decisions: list[Mapping[str, Tensor]] = []
        self._outcomes: list[tuple[Moment, Any, Any]] = []

    def reset(self) -> None:
        self._decisions.clear()
        self._outcomes.clear()

    def put(self, decision: Mapping[str, Tensor], when: Moment, rewards: Any, ended: Any) -> None:
        """`rewards` and `ended` have a column for each player."""
        self._decisions.append(decision)
        self._outcomes.append((when, rewards, ended))

    def finish(self, last_values: Tensor, last: Moment) -> None:
        """Works out the advantages. A player's last decision gets none if what follows is unknown."""
        self._samples, shape = Samples(self._decisions), self._outcomes[0][1].shape
        self._decisions.clear()
        values = self._samples.columns[".values"].cpu().numpy().reshape(-1, shape[0])
        onward, advantage, earned = np.zeros((3, *shape), np.float32)
        is_known, next_turn = np.zeros(shape, np.bool_), np.zeros(shape, np.int64)
        games, discount = np.arange(shape[0]), self.gamma
        own = games, last.actors
        onward[own], is_known[own] = last_values[:, 0].cpu().numpy(), True
        next_turn[own] = 0 if last.turns is None else last.turns
        advantages = np.empty_like(values)
        for step, ((actors, turns), rewards, ended) in reversed(list(enumerate(self._outcomes))):
            onward[ended] = advantage[ended] = earned[ended] = 0
            is_known[ended] = True
            earned += rewards
            own = games, actors
            if turns is not None:
                discount = DISCOUNT_WITHIN_A_TURN * self.gamma ** (next_turn[own] - turns).clip(0)
                next_turn[own] = turns
            surprise = earned[own] + discount * onward[own] - values[step]
            advantages[step] = (surprise + discount * self.gae_lambda * advantage[own]) * is_known[
                own
            ]
            onward[own], advantage[own], earned[own], is_known[own] = (
                values[step],
                advantages[step],
                0,
                True,
            )
        self.values, self.returns = values, values + advantages
        for name, array in [(".advantages", advantages), (".returns", self.returns)]:
            self._samples.columns[name] = torch.as_tensor(array.ravel(), device=last_values.device)

    def get(self, batch_size: int) -> Iterator[MaskableDictRolloutBufferSamples]:
        order = torch.randperm(self.values.size, device=self._samples.columns[".values"].device)
        # One sample has no spread to normalise its advantage by, so it joins the batch before it.
        for chosen in order.tensor_split(list(range(batch_size, len(order) - 1, batch_size))):
            batch = self._samples.take(chosen)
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
            (inputs, masks), when = (
                prepared(self.policy, observations),
                Moment(env.actors, env.turns),
            )
            actions, values, log_probs = self.policy(inputs, action_masks=masks)
            observations, rewards, ended = env.advance(actions.cpu().numpy())
            decision = {
                **inputs,
                ".masks": masks,
                ".actions": actions,
                ".values": values,
                ".log_probs": log_probs,
            }
            rollout_buffer.put(decision, when, rewards, ended)
            self._last_obs = observations
            self.num_timesteps += env.num_envs
        rollout_buffer.finish(
            self.policy.predict_values(dict(prepared(self.policy, observations)[0])),
            Moment(env.actors, env.turns),
        )
        callback.on_rollout_end()
        return True
