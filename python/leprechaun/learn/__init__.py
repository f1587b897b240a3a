"""Training with Stable-Baselines3 (extra `train`), and exporting policies to run natively."""

from typing import Any

from leprechaun._extras import require
from leprechaun.learn._export import export, logits

__all__ = ["export", "logits", "sb3_vec_env"]


def sb3_vec_env(id: str, num_envs: int, **settings: Any) -> Any:
    """A Stable-Baselines3 `VecEnv` over the native batch, with the settings of `gymnasium.make_vec`."""
    require("stable_baselines3", "train")
    from leprechaun.learn._vec_env import NativeVecEnv

    return NativeVecEnv(id, num_envs, **settings)
