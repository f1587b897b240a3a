"""Policies as safetensors files, which the native code runs wherever a strategy's name is accepted."""

import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun import _native, pacs
from leprechaun._extras import require
from leprechaun._files import replacing

Path = str | os.PathLike[str]


def export(model: Any, path: Path, game: str, **settings: Any) -> None:
    """Saves the actor of a Stable-Baselines3 `MultiInputPolicy`, or a torch `Sequential`.

    The network takes the action mask followed by the `"vector"` observation, and has linear layers
    with ReLU or tanh between them. `settings` are those of the environment that it learned in.
    """
    if game not in ("cell", "pacs") or not os.fspath(path).endswith(".safetensors"):
        raise ValueError(
            "export needs the game, 'cell' or 'pacs', and a path that ends in .safetensors"
        )
    if settings.get("obs", "vector") != "vector":
        raise ValueError(
            f"only a policy over obs='vector' runs natively, not obs={settings['obs']!r}"
        )
    policy = getattr(model, "policy", model)
    modules = (
        [*policy.mlp_extractor.policy_net, policy.action_net]
        if hasattr(policy, "action_net")
        else list(policy)
    )
    kinds = [type(module).__name__ for module in modules]
    activations = set(kinds[1::2]) or {"ReLU"}
    if (
        set(kinds[::2]) != {"Linear"}
        or len(kinds) % 2 == 0
        or activations not in ({"ReLU"}, {"Tanh"})
    ):
        raise ValueError(f"expected linear layers with ReLU or Tanh between them, not {kinds}")
    tensors = {
        f"layers.{depth}.{name}": parameter.detach().float().cpu().numpy()
        for depth, layer in enumerate(modules[::2])
        for name, parameter in layer.named_parameters()
    }
    metadata = {
        "format": "leprechaun-policy",
        "version": "1",
        "game": game,
        "observation_version": "0",
        "obs": "vector",
        "activation": activations.pop().lower(),
        "settings": json.dumps(settings, default=str),
        **(
            {"trade": settings.get("trade", "auto")} if game == "cell" else _pacs_metadata(settings)
        ),
    }
    with replacing(path) as scratch:
        scratch.write_bytes(require("safetensors.numpy", "train").save(tensors, metadata))
        (_native.CellBot if game == "cell" else _native.PacsBot)(
            scratch
        )  # refuses what does not fit


def _pacs_metadata(settings: dict[str, Any]) -> dict[str, str]:
    control = settings.get("control", pacs.ROLES)
    return {
        "roles": control if isinstance(control, str) else ",".join(control),
        "talk": str(settings.get("talk", False)).lower(),
        "ghost_slots": str(max(settings.get("max_ghosts", 3), np.max(settings.get("ghosts", 1)))),
    }


def logits(path: Path, observations: dict[str, Any]) -> NDArray[np.float32]:
    """The unmasked logits that the native code computes for a batch of observations."""
    inputs = np.concatenate(
        [observations["action_mask"], observations["observation"]], axis=1, dtype=np.float32
    )
    return _native.policy_logits(path, inputs)
