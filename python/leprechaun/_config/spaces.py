"""Spaces, from the layout that the engine reports."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

if TYPE_CHECKING:
    from leprechaun._native import _Field, _Layout


def box(field: _Field) -> spaces.Box:
    dtype, shape = np.dtype(field["dtype"]), field["shape"]
    by_label = [[label["low"], label["high"]] for label in field["labels"]]
    bounds = np.array(by_label or field["bounds"], dtype).T
    if by_label and field["has_planes"]:
        bounds = bounds[..., None, None]
    low, high = (np.broadcast_to(bound, shape).copy() for bound in bounds)
    return spaces.Box(low, high, dtype=dtype.type)


def dict_of(fields: Sequence[_Field]) -> spaces.Dict:
    return spaces.Dict(
        {field["name"]: box(field) for field in sorted(fields, key=itemgetter("name"))}
    )


def observation_space(layout: _Layout, *, split_mask: bool = False) -> spaces.Dict:
    parts = dict_of(layout["observation"])
    if split_mask and len(sizes := _mask_parts(layout)) > 1:
        parts["action_mask"] = spaces.Tuple([spaces.Box(0, 1, (size,), np.int8) for size in sizes])
    return parts


def label_names(layout: _Layout, *, planes: bool) -> dict[str, tuple[str, ...]]:
    fields = [
        field
        for field in layout["observation"]
        if field["labels"] and field["has_planes"] == planes
    ]
    return {field["name"]: tuple(label["name"] for label in field["labels"]) for field in fields}


def with_split_mask(observation: dict[str, Any], layout: _Layout) -> dict[str, Any]:
    """PettingZoo wants a `MultiDiscrete` mask as a tuple, where learners want it flat."""
    sizes = _mask_parts(layout)
    if len(sizes) == 1:
        return observation
    parts = np.split(observation["action_mask"], np.cumsum(sizes[:-1]))
    return observation | {"action_mask": tuple(parts)}


def _mask_parts(layout: _Layout) -> list[int]:
    shape = layout["observation"][0]["shape"]
    return layout["action_sizes"] if [sum(layout["action_sizes"])] == shape else shape
