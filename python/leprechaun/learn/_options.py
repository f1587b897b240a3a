"""What training can be told, and what it tells. The command's options are made from these records."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Annotated, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta

from leprechaun._native import unknown

Count = Annotated[int, Meta(gt=0)]
Positive = Annotated[float, Meta(gt=0, le=sys.float_info.max)]
Weight = Annotated[float, Meta(ge=0, le=sys.float_info.max)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Share = Annotated[float, Meta(gt=0, le=1)]
Seed = Annotated[int, Meta(ge=0)]
Cores = Annotated[int, Meta(ge=1, le=1024)]


@dataclass(frozen=True)
class Options:
    """The options of one session, which is a start or a resumption."""

    task: Annotated[str | None, "Train by the rules of a task, such as cell-v1/grid."] = None
    minutes: Annotated[Positive | None, "How long to train. 10 unless steps are given."] = None
    steps: Annotated[Count | None, "Stop after this many steps."] = None
    seed: Annotated[Seed | None, "By default 0, or that of the run that is resumed."] = None
    resume: Annotated[bool, "Go on from the folder. What is given replaces what it had."] = False
    init: Annotated[str | None, "A policy file, a run or a shipped network to start from."] = None
    league: Annotated[bool | None, "Meet strategies and the run's own checkpoints."] = None
    imitate: Annotated[str | None, "A strategy to imitate first."] = None
    imitate_share: Annotated[Share | None, "Its part of the budget. By default, 0.3."] = None
    eval_games: Annotated[Count, "Games at each table of the final evaluation."] = 500
    device: Annotated[str, "For torch: cpu, cuda and so on. auto is the processor."] = "auto"
    threads: Annotated[Cores | None, "Cores to put to work. By default, all."] = None
    tensorboard: Annotated[bool | str, "Log to the run's folder tensorboard."] = False
    progress: Annotated[bool, "Show a progress bar."] = True

    @property
    def imitated(self) -> float:
        """The part of the budget that goes to imitation."""
        return (self.imitate_share or 0.3) if self.imitate else 0


REMEDIES = ("hearer_coef", "signalling_coef", "listening_coef")
"""The hyper-parameters that help a team to learn to talk."""


@dataclass(frozen=True)
class Hyper:
    """PPO's hyper-parameters, named as in Stable-Baselines3, and the `REMEDIES`.

    Counts are of all processes together.
    """

    n_envs: Count = 1024
    n_steps: Count = 16
    batch_size: Annotated[int, Meta(ge=2)] = 2048
    n_epochs: Count = 1
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: Positive = 8e-3
    gamma: Fraction = 0.99
    gae_lambda: Fraction = 0.95
    clip_range: Positive = 0.2
    clip_range_vf: Positive | None = None
    normalize_advantage: bool = True
    ent_coef: Weight = 0.0
    vf_coef: Weight = 0.25
    max_grad_norm: Positive = 0.5
    target_kl: Positive | None = None
    hearer_coef: Weight = 0.0
    signalling_coef: Weight = 0.0
    listening_coef: Weight = 0.0

    @property
    def steps(self) -> int:
        """The steps of one update."""
        return self.n_envs * self.n_steps


@dataclass(frozen=True)
class Progress:
    """What a callback is given after each update."""

    steps: int
    """The run's steps of PPO, earlier sessions' included."""
    imitation_steps: int
    seconds: float
    """The time of the whole run so far."""
    spent: float
    """The part of this session's budget, from 0 to 1."""
    updates: int
    """PPO's updates in this session."""
    learning_rate: float
    figures: Mapping[str, float]
    """The means of `return`, `won`, and CELL's `rank` or PACS's `score`, over the last thousand games.
    It is empty until PPO has finished a game."""
    losses: Mapping[str, float]


Callback = Callable[[Progress], object]
RecordT = TypeVar("RecordT", Options, Hyper)


def checked(record: type[RecordT], given: Mapping[str, object], what: str) -> RecordT:
    names, plain = [field.name for field in fields(record)], {}
    for name, value in given.items():
        if name not in names:
            raise ValueError(unknown(what, name, names))
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        plain[name] = value.item() if isinstance(value, np.generic) else value
        try:
            msgspec.convert(plain, record)
        except msgspec.ValidationError as error:
            cause = str(error).partition(" - at ")[0].replace("`", "")
            raise ValueError(f"the {what} {name} cannot be {value!r}. {cause}") from None
    return msgspec.convert(plain, record)
