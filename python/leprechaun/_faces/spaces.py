"""Spaces, from the layout that the engine reports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

if TYPE_CHECKING:
    from leprechaun._native import _Layout


def observation_space(layout: _Layout, *, split_mask: bool) -> spaces.Dict:
    low, high = np.array([bounds for _, *bounds in layout["features"]], np.float32).T
    features = spaces.Box(low, high)
    masks = [spaces.Box(0, 1, (size,), np.int8) for size in _mask_parts(layout, split_mask)]
    parts: dict[str, spaces.Space[Any]] = {
        "action_mask": spaces.Tuple(masks) if len(masks) > 1 else masks[0],
        "observation": features,
    }
    if layout["planes"]:
        highs = np.stack(
            [np.full(layout["plane_shape"], top, np.uint8) for _, top in layout["planes"]]
        )
        parts |= {"features": features, "observation": spaces.Box(0, highs, dtype=np.uint8)}
    return spaces.Dict(dict(sorted(parts.items())))


def action_space(layout: _Layout) -> spaces.Space[Any]:
    sizes = layout["action_sizes"]
    return spaces.MultiDiscrete(sizes) if len(sizes) > 1 else spaces.Discrete(sizes[0])


def with_split_mask(observation: dict[str, Any], layout: _Layout) -> dict[str, Any]:
    """PettingZoo wants a `MultiDiscrete` mask as a tuple, where learners want it flat."""
    sizes = _mask_parts(layout, split=True)
    if len(sizes) == 1:
        return observation
    parts = np.split(observation["action_mask"], np.cumsum(sizes[:-1]))
    return observation | {"action_mask": tuple(parts)}


def _mask_parts(layout: _Layout, split: bool) -> list[int]:
    covers_all = sum(layout["action_sizes"]) == layout["mask_len"]
    return layout["action_sizes"] if split and covers_all else [layout["mask_len"]]
