"""PPO with masked actions, and imitation by DAgger, in plain torch."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from leprechaun._native import draw_actions
from leprechaun._networks import decide, part_sizes, prepare
from leprechaun.learn._distribution import MaskedParts
from leprechaun.learn._games import Floats, Games, Ints, Moment, Outcome
from leprechaun.learn._optimizer import Optimizer, inner_weights
from leprechaun.learn._options import Hyper
from leprechaun.learn._processes import Group
from leprechaun.learn._seen import Seen

# Where the discount goes by turns, this much is for each decision, so that dithering costs something.
DISCOUNT_WITHIN_A_TURN = 0.995
LESSON_STEPS, LESSON_SIZE = 16, 1024
_TERMS = ("loss", "policy_gradient_loss", "value_loss", "entropy_loss")
LOSSES = (*_TERMS, "approx_kl", "clip_fraction")


class Learner:
    """In each process, one plays its share of the games. All of them make the same updates."""

    def __init__(
        self, network: nn.Module, games: Games, hyper: Hyper, group: Group, rng: np.random.Generator
    ) -> None:
        self.network, self.games, self.hyper = network.eval(), games, hyper
        self.group, self.rng = group, rng
        # Once glibc has freed so large a block, it stops giving each batch's memory back to the system.
        np.empty(30 << 20, np.uint8)
        self._sizes, self._seen = part_sizes(games.envs.single_action_space), Seen()
        sample = prepare(network, games.observations)
        inner = inner_weights(network, sample) if hyper.optimizer == "muon" else []
        self.optimizer, self._pupil = Optimizer(network, inner), Optimizer(network)

    def reinforce(self, rate: float) -> dict[str, float]:
        """A rollout and its update. Returns the mean losses."""
        hyper, losses = self.hyper, []
        batches = self._batches(self._rollout(), hyper.batch_size, hyper.n_epochs)
        for choices, values, columns in batches:
            loss, parts = ppo_loss(hyper, choices, values, columns)
            shared = self.group.mean(torch.cat([parts, self.optimizer.gradient(loss)]))
            parts, gradient = shared[: len(LOSSES)], shared[len(LOSSES) :]
            losses.append(parts.clone())
            if hyper.target_kl and parts[LOSSES.index("approx_kl")] > 1.5 * hyper.target_kl:
                break
            gradient *= (hyper.max_grad_norm / (gradient.norm() + 1e-6)).clamp(max=1)
            self.optimizer.step(gradient, rate)
        return dict(zip(LOSSES, torch.stack(losses).mean(dim=0).tolist(), strict=True))

    def imitate(self, strategy: str, done: float, rate: float) -> dict[str, float]:
        """A round of lessons. As `done` grows the pupil takes over, and so learns to mend its mistakes."""
        advice, losses = [], []
        for step in range(LESSON_STEPS):
            advice.append(self.games.envs.advice(strategy).reshape(self.games.envs.num_envs, -1))
            actions = self._act(step, LESSON_STEPS)[0]
            is_guided = self.rng.random((len(actions), 1)) > 2 * done
            self.games.step(np.where(is_guided, advice[-1], actions))
        self.games.take_finished()
        for choices, _, (targets,) in self._batches([np.stack(advice)], LESSON_SIZE, 1):
            loss = -choices.log_prob(targets).mean()
            self._pupil.step(self.group.mean(self._pupil.gradient(loss)), rate)
            losses.append(loss.item())
        return {"imitation_loss": float(np.mean(losses))}

    def _rollout(self) -> list[Ints | Floats]:
        """By step and game: the actions, their log-probabilities, the values and the advantages."""
        games, steps, moments, decisions, outcomes = self.games, self.hyper.n_steps, [], [], []
        for step in range(steps):
            moments.append(games.moment)
            decisions.append(self._act(step, steps))
            outcomes.append(games.step(decisions[-1][0]))
        actions, chances, values = map(np.stack, zip(*decisions, strict=True))
        with torch.no_grad():
            last = decide(self.network, prepare(self.network, games.observations))[1].cpu().numpy()
        moments.append(games.moment)
        gains = advantages(self.hyper, np.vstack([values, last]), moments, outcomes)
        return [actions, np.log(chances), values, gains]

    @torch.no_grad()
    def _act(self, step: int, steps: int) -> tuple[Ints, Floats, Floats]:
        """Notes what is seen. Returns the actions, their probabilities and the values."""
        if self.network.training:
            self.network.eval()
        seen = self.games.observations
        inputs, masks = prepare(self.network, seen), torch.as_tensor(seen["action_mask"])
        outputs = decide(self.network, self._seen.put(step, steps, inputs, masks))
        logits, values = (np.array(each.cpu().numpy(), np.float32, order="C") for each in outputs)
        seeds = self.rng.bit_generator.random_raw(len(values)).view(np.int64)
        return *draw_actions(logits, seen["action_mask"], self._sizes, seeds), values

    def _batches(
        self, columns: Sequence[Ints | Floats], size: int, epochs: int
    ) -> Iterator[tuple[MaskedParts, Tensor, list[Tensor]]]:
        """Shuffled: what the network makes of the decisions by now, and their part of each column."""
        device = self.optimizer.means.device
        flat = [torch.as_tensor(column, device=device).flatten(0, 1) for column in columns]
        # Every process must make as many. One step that is left over would have no spread to normalise by.
        count = max(1, -(-(len(columns[0]) * self.hyper.n_envs - 1) // size))
        self._seen.finish()
        self.network.train()
        for _ in range(epochs):
            order = torch.as_tensor(self.rng.permutation(len(flat[0])), device=device)
            for chosen in order.tensor_split(count):
                inputs, masks = self._seen.take(chosen)
                logits, values = decide(self.network, inputs)
                parts = [column.index_select(0, chosen) for column in flat]
                yield MaskedParts(logits, self._sizes, masks), values, parts


def ppo_loss(
    hyper: Hyper, choices: MaskedParts, values: Tensor, rollout: Sequence[Tensor]
) -> tuple[Tensor, Tensor]:
    """The loss, and the figures that `LOSSES` names."""
    actions, old_log_probs, old_values, gains = rollout
    returns, log_ratios = old_values + gains, choices.log_prob(actions) - old_log_probs
    if hyper.normalize_advantage and len(gains) > 1:
        gains = (gains - gains.mean()) / (gains.std() + 1e-8)
    ratios = log_ratios.exp()
    clipped = ratios.clamp(1 - hyper.clip_range, 1 + hyper.clip_range)
    if hyper.clip_range_vf:
        values = old_values + (values - old_values).clamp(-hyper.clip_range_vf, hyper.clip_range_vf)
    policy = -torch.minimum(gains * ratios, gains * clipped).mean()
    value, entropy = nn.functional.mse_loss(values, returns), -choices.entropy().mean()
    loss = policy + hyper.vf_coef * value + hyper.ent_coef * entropy
    with torch.no_grad():
        drift = (ratios - 1 - log_ratios).mean(), (ratios != clipped).float().mean()
        return loss, torch.stack([loss, policy, value, entropy, *drift])


def advantages(
    hyper: Hyper, values: Floats, moments: Sequence[Moment], outcomes: Sequence[Outcome]
) -> Floats:
    """GAE along each player's own decisions. `values` and `moments` also have the step after the last.
    A player's last decision gets no advantage if what follows it is unknown."""
    shape, result = outcomes[0].rewards.shape, np.empty_like(values[1:])
    onward, advantage, earned = np.zeros((3, *shape), np.float32)
    is_known, next_turn = np.zeros(shape, np.bool_), np.zeros(shape, np.int64)
    games, discount = np.arange(shape[0]), np.float32(hyper.gamma)
    own = games, moments[-1].players
    onward[own], is_known[own] = values[-1], True
    next_turn[own] = 0 if moments[-1].turns is None else moments[-1].turns
    for step in reversed(range(len(outcomes))):
        (players, turns), (rewards, ended) = moments[step], outcomes[step]
        onward[ended] = advantage[ended] = earned[ended] = 0
        is_known[ended], own = True, (games, players)
        earned += rewards
        if turns is not None:
            discount = DISCOUNT_WITHIN_A_TURN * hyper.gamma ** (next_turn[own] - turns).clip(0)
            next_turn[own] = turns
        surprise = earned[own] + discount * onward[own] - values[step]
        result[step] = (surprise + discount * hyper.gae_lambda * advantage[own]) * is_known[own]
        onward[own], advantage[own] = values[step], result[step]
        earned[own], is_known[own] = 0, True
    return result
