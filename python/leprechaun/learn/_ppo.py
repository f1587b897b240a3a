"""PPO with masked actions, and imitation by DAgger, in plain torch."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from leprechaun._config.training import Arrays, Speech
from leprechaun._native import draw_actions
from leprechaun._networks import Tensors, decide, part_sizes, prepare
from leprechaun.learn import _talk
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
    """PPO in one process, which plays its share of the games. All processes make the same updates."""

    def __init__(
        self,
        network: nn.Module,
        games: Games,
        hyper: Hyper,
        group: Group,
        rng: np.random.Generator,
        speech: Speech | None = None,
    ) -> None:
        self.network, self.games, self.hyper = network.eval(), games, hyper
        self.group, self.rng, self._speech, self._deaf = group, rng, speech, Seen()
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
        for choices, values, (*columns, speaks), chosen in batches:
            loss, parts = ppo_loss(hyper, choices, values, columns)
            if self._speech:
                loss = loss - self._talk_bonus(self._speech, choices, speaks, chosen)
            shared = self.group.mean(torch.cat([parts, self.optimizer.gradient(loss)]))
            parts, gradient = shared[: len(LOSSES)], shared[len(LOSSES) :]
            losses.append(parts.clone())
            if hyper.target_kl and parts[LOSSES.index("approx_kl")] > 1.5 * hyper.target_kl:
                break
            gradient *= (hyper.max_grad_norm / (gradient.norm() + 1e-6)).clamp(max=1)
            self.optimizer.step(gradient, rate)
        return dict(zip(LOSSES, torch.stack(losses).mean(dim=0).tolist(), strict=True))

    def imitate(self, strategy: str, done: float, rate: float) -> dict[str, float]:
        """One round of imitation. As `done` grows, the network's own actions take over, so it learns to
        mend its mistakes."""
        advice, losses = [], []
        for step in range(LESSON_STEPS):
            advice.append(self.games.envs.advice(strategy).reshape(self.games.envs.num_envs, -1))
            actions = self._act(step, LESSON_STEPS)[0]
            is_guided = self.rng.random((len(actions), 1)) > 2 * done
            self.games.step(np.where(is_guided, advice[-1], actions))
        self.games.take_finished()
        for choices, _, (targets,), _ in self._batches([np.stack(advice)], LESSON_SIZE, 1):
            loss = -choices.log_prob(targets).mean()
            self._pupil.step(self.group.mean(self._pupil.gradient(loss)), rate)
            losses.append(loss.item())
        return {"imitation_loss": float(np.mean(losses))}

    def _talk_bonus(
        self, speech: Speech, choices: MaskedParts, speaks: Tensor, chosen: Tensor
    ) -> Tensor | float:
        hyper, bonus = self.hyper, list[Tensor]()
        if hyper.signalling_coef:
            bonus += [hyper.signalling_coef * _talk.signalling(speech, choices.chances()[speaks])]
        if hyper.listening_coef and not speaks.all():
            inputs, masks = self._deaf.take(chosen[~speaks])
            deaf = MaskedParts(decide(self.network, inputs)[0], self._sizes, masks).chances()
            bonus += [hyper.listening_coef * _talk.listening(choices.chances()[~speaks], deaf)]
        return sum(bonus)

    def _rollout(self) -> list[NDArray[np.generic]]:
        """By step and game: the actions, their log-probabilities, the values, the returns, the advantages
        and whether the player spoke."""
        games, steps, moments, decisions, outcomes = self.games, self.hyper.n_steps, [], [], []
        speaks = np.zeros((steps, games.envs.num_envs), np.bool_)
        for step in range(steps):
            moments.append(games.moment)
            decisions.append(self._act(step, steps))
            if speech := self._speech:
                speaks[step] = games.observations["observation"][:, 0, speech.speaks]
            if speech and self.hyper.listening_coef:
                self._keep(self._deaf, _talk.deafened(speech, games.observations), step, steps)
            outcomes.append(games.step(decisions[-1][0]))
        self._deaf.finish()
        actions, chances, values = map(np.stack, zip(*decisions, strict=True))
        with torch.no_grad():
            last = decide(self.network, prepare(self.network, games.observations))[1].cpu().numpy()
        moments.append(games.moment)
        gains = advantages(self.hyper, np.vstack([values, last]), moments, outcomes)
        returns = values + gains
        if self.hyper.hearer_coef:
            credit = _talk.hearers_advantages(gains, moments, outcomes)
            gains += np.float32(self.hyper.hearer_coef) * speaks * credit
        return [actions, np.log(chances), values, returns, gains, speaks]

    def _keep(self, into: Seen, seen: Arrays, step: int, steps: int) -> Tensors:
        masks = torch.as_tensor(seen["action_mask"])
        return into.put(step, steps, prepare(self.network, seen), masks)

    @torch.no_grad()
    def _act(self, step: int, steps: int) -> tuple[Ints, Floats, Floats]:
        """Notes what is seen. Returns the actions, their probabilities and the values."""
        if self.network.training:
            self.network.eval()
        seen = self.games.observations
        outputs = decide(self.network, self._keep(self._seen, seen, step, steps))
        logits, values = (np.array(each.cpu().numpy(), np.float32, order="C") for each in outputs)
        seeds = self.rng.bit_generator.random_raw(len(values)).view(np.int64)
        return *draw_actions(logits, seen["action_mask"], self._sizes, seeds), values

    def _batches(
        self, columns: Sequence[NDArray[np.generic]], size: int, epochs: int
    ) -> Iterator[tuple[MaskedParts, Tensor, list[Tensor], Tensor]]:
        """Yields shuffled minibatches: the present policy and values, the columns, and the indices."""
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
                yield MaskedParts(logits, self._sizes, masks), values, parts, chosen


def ppo_loss(
    hyper: Hyper, choices: MaskedParts, values: Tensor, rollout: Sequence[Tensor]
) -> tuple[Tensor, Tensor]:
    """The loss, and the figures that `LOSSES` names."""
    actions, old_log_probs, old_values, returns, gains = rollout
    log_ratios = choices.log_prob(actions) - old_log_probs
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
