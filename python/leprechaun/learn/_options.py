"""What training can be told, and what it tells. The command's options are made from these records."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, TypeVar, get_args, get_type_hints

import numpy as np

from leprechaun._native import unknown

RecordT = TypeVar("RecordT")


class Must(NamedTuple):
    """What a value must be, in words, and the range of a number."""

    be: str
    fits: Callable[[float], bool] = math.isfinite


TEXT, FLAG = Must("a text"), Must("true or false")
COUNT = Must("a whole number above 0", lambda number: number > 0)
POSITIVE = Must("a number above 0", lambda number: 0 < number < math.inf)
WEIGHT = Must("a number, 0 or more", lambda number: 0 <= number < math.inf)
FRACTION = Must("from 0 to 1", lambda number: 0 <= number <= 1)
SHARE = Must("above 0 and at most 1", lambda number: 0 < number <= 1)
SEED = Must("a whole number, 0 or more", lambda number: number >= 0)
SEVERAL = Must("a whole number, 2 or more", lambda number: number >= 2)
CORES = Must("a whole number from 1 to 1024", lambda number: 1 <= number <= 1024)


@dataclass(frozen=True)
class Options:
    """Of one session: a start or a resumption."""

    task: Annotated[
        str | None, TEXT, "Train by the rules of a task, such as cell-v0/contested."
    ] = None
    minutes: Annotated[float | None, POSITIVE, "How long to train. 10 unless steps are given."] = (
        None
    )
    steps: Annotated[int | None, COUNT, "Stop after this many steps."] = None
    seed: Annotated[int | None, SEED, "By default 0, or that of the run that is resumed."] = None
    resume: Annotated[
        bool, FLAG, "Go on from the folder. Whatever else is given replaces what it had."
    ] = False
    init: Annotated[
        str | None, TEXT, "A policy file, a run or a shipped network to start from."
    ] = None
    league: Annotated[
        bool | None, FLAG, "Draw opponents from strategies and the run's own checkpoints."
    ] = None
    imitate: Annotated[str | None, TEXT, "A strategy to imitate first."] = None
    imitate_share: Annotated[
        float | None, SHARE, "The part of the budget for that. By default, 0.3."
    ] = None
    eval_games: Annotated[int, COUNT, "Games at each table of the final evaluation."] = 500
    device: Annotated[str, TEXT, "For torch: cpu, cuda and so on. auto is the processor."] = "auto"
    threads: Annotated[int | None, CORES, "Cores to put to work. By default, all."] = None
    tensorboard: Annotated[
        bool | str, Must("true, false or a folder"), "Log to the run's folder tensorboard."
    ] = False
    progress: Annotated[bool, FLAG, "Show a progress bar."] = True

    @property
    def imitated(self) -> float:
        """The part of the budget that goes to imitation."""
        return (self.imitate_share or 0.3) if self.imitate else 0


@dataclass(frozen=True)
class Hyper:
    """They mean what they do in Stable-Baselines3. Counts are of all processes together."""

    n_envs: Annotated[int, COUNT] = 1024
    n_steps: Annotated[int, COUNT] = 16
    batch_size: Annotated[int, SEVERAL] = 2048
    n_epochs: Annotated[int, COUNT] = 1
    optimizer: Annotated[Literal["muon", "adam"], Must("muon or adam")] = "muon"
    learning_rate: Annotated[float, POSITIVE] = 8e-3
    gamma: Annotated[float, FRACTION] = 0.99
    gae_lambda: Annotated[float, FRACTION] = 0.95
    clip_range: Annotated[float, POSITIVE] = 0.2
    clip_range_vf: Annotated[float | None, POSITIVE] = None
    normalize_advantage: Annotated[bool, FLAG] = True
    ent_coef: Annotated[float, WEIGHT] = 0.0
    vf_coef: Annotated[float, WEIGHT] = 0.25
    max_grad_norm: Annotated[float, POSITIVE] = 0.5
    target_kl: Annotated[float | None, POSITIVE] = None

    @property
    def steps(self) -> int:
        """Of one update."""
        return self.n_envs * self.n_steps


@dataclass(frozen=True)
class Progress:
    """What a callback is given after each update."""

    steps: int
    """The run's steps of PPO, earlier sessions' included."""
    imitation_steps: int
    seconds: float
    """Of the whole run."""
    spent: float
    """The part of this session's budget, from 0 to 1."""
    updates: int
    """PPO's, in this session."""
    learning_rate: float
    figures: Mapping[str, float]
    """The means of `return`, `won`, and CELL's `rank` or PACS's `score`, over the last thousand games.
    It is empty until PPO has finished a game."""
    losses: Mapping[str, float]


Callback = Callable[[Progress], object]


def checked(record: type[RecordT], given: Mapping[str, object], what: str) -> RecordT:
    import msgspec

    hints, values = get_type_hints(record, include_extras=True), {}
    for name, value in given.items():
        if name not in hints:
            raise ValueError(unknown(what, name, hints))
        kind, must = get_args(hints[name])[:2]
        plain = os.fspath(value) if isinstance(value, os.PathLike) else value
        try:
            values[name] = found = msgspec.convert(
                plain.item() if isinstance(plain, np.generic) else plain, kind
            )
            fits = not isinstance(found, int | float) or must.fits(found)
        except msgspec.ValidationError:
            fits = False
        if not fits:
            raise ValueError(f"the {what} {name} must be {must.be}, not {value!r}")
    return record(**values)
