"""Three remedies for learning to talk by symbols. Each is a weight in `Hyper`, and is off at 0."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from leprechaun._config.training import Arrays, Speech
from leprechaun.learn._games import Floats, Moment, Outcome


def hearers_advantages(
    gains: Floats, moments: Sequence[Moment], outcomes: Sequence[Outcome]
) -> Floats:
    """For each decision, the sum of the advantages of the team-mates' latest decisions. A message changes
    how those turn out. A later decision's critic has heard it already, and so is not surprised."""
    latest, result = np.zeros(outcomes[0].rewards.shape, np.float32), np.empty_like(gains)
    games = np.arange(len(latest))
    for step, (moment, outcome) in enumerate(zip(moments, outcomes, strict=False)):
        own = games, moment.players
        result[step] = latest.sum(axis=1) - latest[own]
        latest[own] = gains[step]
        latest[outcome.ended] = 0
    return result


def signalling(speech: Speech, chances: Tensor) -> Tensor:
    """The mutual information between the thing and the symbol, over some steps of speech. Silence
    carries none. This is the positive signalling of Eccles et al. (2019)."""
    said = chances[:, 1:][:, : speech.things * speech.symbols].sum(dim=0) / max(1, len(chances))
    joint = said.view(speech.things, speech.symbols) + 1e-8
    apart = joint.sum(dim=1, keepdim=True) * joint.sum(dim=0) / joint.sum()
    return (joint * (joint / apart).log()).sum()


def listening(chances: Tensor, deaf_chances: Tensor) -> Tensor:
    """How much the messages change the choices: the positive listening of Eccles et al. (2019)."""
    return (chances - deaf_chances).abs().sum() / max(1, len(chances))


def deafened(speech: Speech, observations: Arrays) -> Arrays:
    rows = observations["observation"].copy()
    rows[..., speech.heard] = 0
    return {**observations, "observation": rows}
