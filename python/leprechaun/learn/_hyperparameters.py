"""What `--ppo` takes."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from leprechaun._native import unknown
from leprechaun._runs import MODEL, RUN

DEFAULTS: dict[str, Any] = {
    "n_envs": 1024,
    "n_steps": 16,
    "batch_size": 2048,
    "n_epochs": 1,
    "optimizer": "muon",
    "learning_rate": 8e-3,
    "gamma": 0.99,
    "gae_lambda": 0.95,
    "clip_range": 0.2,
    "clip_range_vf": None,
    "normalize_advantage": True,
    "ent_coef": 0.0,
    "vf_coef": 0.25,
    "max_grad_norm": 0.5,
    "target_kl": None,
}
FIRST_RELEASE: dict[str, Any] = {"n_envs": 512, "optimizer": "adam", "learning_rate": 1.5e-3}
"""Its runs record nothing, and their models hold the others."""
NOT_THE_MODELS = ("n_envs", "optimizer", "learning_rate")
COUNTS = ("n_envs", "n_steps", "batch_size", "n_epochs")


def for_session(
    folder: Path, recorded: Mapping[str, Any], of_game: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """What is `given` replaces what the run has `recorded`, and that the usual values."""
    try:
        recorded = _checked(recorded)
    except ValueError as error:
        raise ValueError(f"{folder / RUN}: {error}") from error
    has_model, given = (folder / MODEL).exists(), _checked(given)
    usual = FIRST_RELEASE if has_model and not recorded else {**DEFAULTS, **of_game, **recorded}
    if has_model and given.get("optimizer", usual["optimizer"]) != usual["optimizer"]:
        raise ValueError(
            f"{folder} was trained with {usual['optimizer']}, whose state another optimizer cannot take"
        )
    return usual | given


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    for name, value in given.items():
        if name not in DEFAULTS:
            raise ValueError(unknown("hyper-parameter", name, DEFAULTS))
        is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
        if name == "optimizer":
            fits, expected = value in ("muon", "adam"), "muon or adam"
        elif name == "normalize_advantage":
            fits, expected = isinstance(value, bool), "true or false"
        elif name in COUNTS:
            least = 2 if name == "batch_size" else 1
            fits, expected = (
                is_number and isinstance(value, Integral) and int(value) >= least,
                f"a whole number, {least} or more",
            )
        elif name in ("gamma", "gae_lambda"):
            fits, expected = is_number and 0 <= value <= 1, "from 0 to 1"
        elif name.endswith("_coef"):
            fits, expected = is_number and value >= 0, "a number, 0 or more"
        else:
            fits, expected = (
                (is_number and value > 0) or value is DEFAULTS[name] is None,
                "a number above 0",
            )
        if not fits:
            raise ValueError(f"the hyper-parameter {name} must be {expected}, not {value!r}")
    return {
        name: value.item() if hasattr(value, "item") else value for name, value in given.items()
    }
