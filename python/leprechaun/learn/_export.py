"""Policies as safetensors files, which the native code runs wherever a strategy's name is accepted."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from leprechaun._config.settings import defaults
from leprechaun._extras import require
from leprechaun._files import replacing
from leprechaun._games import Description, game_called
from leprechaun._native import policy_logits
from leprechaun._players.trained import SEEING_AND_ACTING, logits_of
from leprechaun.learn._stored import stored

Path = str | os.PathLike[str]
HARMLESS_WRAPPERS = ("VecMonitor", "VecCheckNan", "VecVideoRecorder")
# Of a probability. Sums in another order differ by far less, and a lost layer by far more.
TOLERANCE = 1e-3


def export(model: Any, path: Path, game: str, **settings: Any) -> None:
    """Saves the actor of a Stable-Baselines3 model or policy, of one of `learn.networks`, or a `Sequential`.

    The native code runs the networks for entities and destinations, and perceptrons with ReLU or tanh
    that take the action mask followed by the `"vector"` observation. `settings` are those of the
    environment that it learned in.

    The file is written only if it agrees with the model on the observations of real games.
    """
    description = game_called(game)
    if not os.fspath(path).endswith(".safetensors"):
        raise ValueError(f"the path of a policy must end in .safetensors, not {path}")
    policy = getattr(model, "policy", model)
    network = getattr(policy, "network", policy)
    obs = "entities" if hasattr(network, "native_tensors") else getattr(network, "obs", "vector")
    settings = _with_those_of_its_environment(model, {"obs": obs} | settings)
    if settings["obs"] != obs:
        raise ValueError(
            f"only a perceptron over obs='vector' and our networks for entities and destinations "
            f"run natively, not this one over obs={settings['obs']!r}"
        )
    tensors, activation = (
        (network.native_tensors(), "relu") if obs == "entities" else _perceptron(network)
    )
    known = description.training.metadata(defaults(description.settings) | settings)
    metadata = {
        "format": "leprechaun-policy",
        "version": "3",
        "game": game,
        "observation_version": "0",
        "obs": obs,
        "activation": activation,
        "settings": json.dumps(settings, default=stored, sort_keys=True),
        **known,
    }
    arrays = {
        name: np.ascontiguousarray(tensor.detach().float().cpu().numpy())
        for name, tensor in tensors.items()
    }
    with replacing(path) as scratch:
        scratch.write_bytes(_in_order(require("safetensors.numpy", "train").save(arrays, metadata)))
        try:
            description.Bot(scratch)
        except ValueError as error:
            raise ValueError(
                f"the model does not fit these settings: {str(error).rpartition('.safetensors: ')[2]}"
            ) from error
        _compare(policy, scratch, description, settings)


def _in_order(file: bytes) -> bytes:
    """safetensors writes the metadata in another order each time."""
    end = 8 + int.from_bytes(file[:8], "little")
    header = json.dumps(json.loads(file[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + file[end:]


def can_export(policy: Any) -> bool:
    """Of a policy that a run has trained."""
    if not hasattr(policy, "network"):
        return (
            len(policy.observation_space) == 2
            and len(policy.observation_space["observation"].shape) == 1
        )
    return any(name in vars(type(policy.network)) for name in ("native_tensors", "perceptron"))


def _with_those_of_its_environment(model: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Refuses a model that was shown something else than the batch's own observations."""
    env: Any = getattr(model, "env", None)
    normalises = getattr(model, "_last_original_obs", None) is not None and env is None
    while hasattr(env, "venv"):
        name = type(env).__name__
        normalises |= bool(vars(env).get("norm_obs"))
        if name not in (*HARMLESS_WRAPPERS, "VecNormalize"):
            raise ValueError(
                f"the model learned through {name}, which a native policy does not have"
            )
        env = env.venv
    if normalises:
        raise ValueError(
            "the model learned through VecNormalize, which a native policy does not have"
        )
    if env is not None and any(
        env.env_is_wrapped(gymnasium.ObservationWrapper)
        + env.env_is_wrapped(gymnasium.ActionWrapper)
    ):
        raise ValueError(
            "the model learned through a wrapper of observations or actions, "
            "which a native policy does not have"
        )
    inner = getattr(env, "envs", None)
    engine = getattr(
        getattr(inner[0] if isinstance(inner, list) else inner, "unwrapped", None), "_engine", None
    )
    if engine is None:
        return given
    names = (*SEEING_AND_ACTING, "control", *engine.game.size_numbers)
    learned = {name: engine.settings[name] for name in names if name in engine.settings}
    for name in SEEING_AND_ACTING:
        if name in given and given[name] != learned.get(name):
            raise ValueError(
                f"the model learned with {name}={learned.get(name)!r}, not {given[name]!r}"
            )
    return learned | given


def _perceptron(network: Any) -> tuple[dict[str, Any], str]:
    if hasattr(network, "perceptron"):
        modules = list(network.perceptron())
    elif hasattr(network, "mlp_extractor"):
        modules = [*network.mlp_extractor.policy_net, network.action_net]
    elif hasattr(network, "__iter__"):
        modules = list(network)
    else:
        raise ValueError(
            f"{type(network).__name__} cannot be exported: it is no actor with a logit for each action"
        )
    kinds = [type(module).__name__ for module in modules]
    activations = set(kinds[1::2]) or {"ReLU"}
    if (
        set(kinds[::2]) != {"Linear"}
        or len(kinds) % 2 == 0
        or activations not in ({"ReLU"}, {"Tanh"})
    ):
        raise ValueError(f"expected linear layers with ReLU or Tanh between them, not {kinds}")
    tensors: dict[str, Any] = {}
    for depth, layer in enumerate(modules[::2]):
        bias = layer.weight.new_zeros(len(layer.weight)) if layer.bias is None else layer.bias
        tensors |= {f"layers.{depth}.weight": layer.weight, f"layers.{depth}.bias": bias}
    return tensors, activations.pop().lower()


def _real_observations(
    game: Description, settings: Mapping[str, Any]
) -> Iterator[tuple[dict[str, Any], list[int]]]:
    names = (*SEEING_AND_ACTING, "control", *game.size_numbers)
    envs: Any = gymnasium.make_vec(
        game.env_id, 32, **{name: settings[name] for name in names if name in settings}
    )
    envs.reset(seed=0)
    for step in range(48):
        observations = envs.step(envs._engine.batch.advice("greedy"))[0]
        if step % 6 == 0:
            yield observations, envs.unwrapped._engine.layout["action_sizes"]


def _compare(policy: Any, path: Path, game: Description, settings: Mapping[str, Any]) -> None:
    for observations, sizes in _real_observations(game, settings):
        try:
            both = np.stack([logits_of(policy, observations), logits(path, observations)])
        except (RuntimeError, TypeError, KeyError, AssertionError) as error:
            raise ValueError(
                f"the model does not take this environment's observations: {error}"
            ) from error
        allowed = observations["action_mask"] != 0
        for part in np.split(np.where(allowed, both, np.nan), np.cumsum(sizes)[:-1], axis=2):
            # Logits count only against each other, and against their own spread.
            relative = part - np.nanmax(part, axis=2, keepdims=True)
            gap, spread = np.nanmax(abs(relative[0] - relative[1])), np.nanmax(abs(relative[0]))
            if not gap <= 1e-5 + TOLERANCE * min(spread, 1) + 1e-5 * spread:
                raise ValueError(
                    f"the native network's logits would differ from the model's by {gap:.2g}: the model has "
                    "a part that a policy file does not hold, such as a features extractor"
                )


def logits(path: Path, observations: dict[str, Any]) -> NDArray[np.float32]:
    """The unmasked logits that the native code computes for a batch of observations."""
    parts = [np.reshape(values, (len(values), -1)) for _, values in sorted(observations.items())]
    return policy_logits(path, np.concatenate(parts, axis=1, dtype=np.float32))
