"""Training (extra `train`), and exporting policies to run natively."""

import importlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leprechaun._extras import require
from leprechaun._players.policy import BatchedPolicy
from leprechaun._players.trained import loaded, open_run
from leprechaun.learn._exploit import exploit
from leprechaun.learn._export import export, logits
from leprechaun.learn._options import Progress
from leprechaun.learn._train import train

if TYPE_CHECKING:
    from leprechaun._networks import Maker

__all__ = ["Progress", "exploit", "export", "load", "logits", "plot", "sb3_vec_env", "train"]


def load(
    folder: str | os.PathLike[str],
    sample: bool = True,
    device: str = "cpu",
    *,
    network: "Maker | str | None" = None,
) -> BatchedPolicy:
    """The agent of a run as a `Policy` around its torch network. It plays as the run's name does,
    which is natively if it can, unless you change its weights.

    Args:
        folder: Of the run.
        sample: Without it, the agent takes its likeliest action.
        device: For torch.
        network: If the run was trained with a network of your own, that network again.
    """
    return loaded(open_run(Path(folder)), sample, network, device)


def plot(methods: Mapping[str, Any], *, by: str = "steps", metric: str | None = None) -> Any:
    """A matplotlib figure with each method's mean learning curve, and its 95% band over the runs.

    Args:
        methods: For each name, one run or a list of them: folders, or what `train` returns.
        by: `"steps"` or `"seconds"`.
        metric: `"won"` or `"return"`. By default, `"rank"` in CELL and `"score"` in PACS.
    """
    require("matplotlib", "train")
    from leprechaun.learn import _plot

    return _plot.plot(methods, by, metric)


def sb3_vec_env(id: str, num_envs: int, **settings: Any) -> Any:
    """A Stable-Baselines3 `VecEnv` over the native batch, with the settings of `gymnasium.make_vec`."""
    require("stable_baselines3", "train")
    from leprechaun.learn._vec_env import NativeVecEnv

    return NativeVecEnv(id, num_envs, **settings)


def __getattr__(name: str) -> Any:
    if name != "networks":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("sb3_contrib", "train")
    return importlib.import_module(f"{__name__}.networks")
