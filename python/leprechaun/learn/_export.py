"""Policies as safetensors files, which the native code runs wherever a strategy's name is accepted."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from leprechaun._config.encoding import Encoding
from leprechaun._config.settings import defaults
from leprechaun._extras import require
from leprechaun._files import replacing
from leprechaun._games import game_called
from leprechaun._native import policy_logits
from leprechaun._players.trained import flattened, logits_of
from leprechaun._runs.kept import stored

Path = str | os.PathLike[str]
Floats = NDArray[np.float32]
Observations = Mapping[str, NDArray[np.generic]]
HARMLESS_WRAPPERS = ("VecMonitor", "VecCheckNan", "VecVideoRecorder", "VecNormalize")
# Of a probability. Sums in another order differ by far less, and a lost layer by far more.
TOLERANCE = 1e-3
ACTIVATIONS: dict[str, Callable[..., Floats]] = {"relu": partial(np.maximum, 0), "tanh": np.tanh}


class Actor(NamedTuple):
    """What a policy file holds of a model, and the model's own way to the same logits."""

    tensors: Mapping[str, Floats]
    activation: str
    logits: Callable[[Observations], Floats]


def export(model: Any, path: Path, game: str, *, activation: str = "relu", **settings: Any) -> None:
    """Saves an actor as a native policy. The file is written only if it agrees with the model on the
    observations of real games.

    Args:
        model: A torch `Sequential`, one of `learn.networks`, a Stable-Baselines3 model or policy,
            or a list of layers `(weights, biases)` as arrays, for `inputs @ weights + biases`.
            A perceptron takes the observation's arrays, flat and in the order of their names.
            With destinations, it takes one row and gives that row's logit.
        path: It ends in `.safetensors`.
        game: `"cell"` or `"pacs"`.
        activation: For a list of layers, what lies between them: `"relu"` or `"tanh"`.
        settings: Those of the environment that it learned in. `obs` is `"vector"` by default.
    """
    description = game_called(game)
    if not os.fspath(path).endswith(".safetensors"):
        raise ValueError(f"the path of a policy must end in .safetensors, not {path}")
    policy = getattr(model, "policy", model)
    network = getattr(policy, "network", policy)
    learned = _environment_of(model)
    usual = learned.settings if learned else {"obs": getattr(network, "obs", "vector")}
    encoding = Encoding.of(description, settings := {**usual, **settings})
    for name, value in learned.settings.items() if learned else ():
        if (given := encoding.settings.get(name)) != value:
            raise ValueError(f"the model learned with {name}={value!r}, not {given!r}")
    save_policy(model, path, encoding, settings, activation)


def save_policy(
    model: object,
    path: Path,
    encoding: Encoding,
    settings: Mapping[str, object],
    activation: str = "relu",
) -> None:
    """`settings` are only for the record."""
    description = encoding.game
    if (architecture := encoding.observation.runner) is None:
        native = [name for name, each in description.observations.items() if each.runner]
        raise ValueError(
            f"only a network over {', '.join(native)} runs natively, not one over obs={encoding.obs!r}"
        )
    description.training.check(encoding.settings)
    is_by_row = architecture == "row_scorer"
    if isinstance(model, list | tuple):
        actor = _of_arrays(model, activation, is_by_row)
    else:
        actor = _of_torch(getattr(model, "policy", model), is_by_row)
    metadata = {
        "format": "leprechaun-policy",
        "version": "4",
        "game": description.name,
        "observation_version": "0",
        "encoding": json.dumps(encoding.settings, default=stored, sort_keys=True),
        "architecture": architecture,
        "activation": actor.activation,
        "settings": json.dumps(settings, default=stored, sort_keys=True),
    }
    arrays = {name: np.ascontiguousarray(tensor) for name, tensor in actor.tensors.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(_in_order(require("safetensors.numpy", "train").save(arrays, metadata)))
        try:
            description.Bot(scratch)
        except ValueError as error:
            cause = str(error).rpartition(".safetensors: ")[2]
            raise ValueError(
                f"the model does not fit obs={encoding.obs!r} and these settings: {cause}"
            ) from error
        _compare(actor, scratch, encoding)


def _in_order(file: bytes) -> bytes:
    """Sorts a file's metadata, which safetensors writes in another order each time."""
    end = 8 + int.from_bytes(file[:8], "little")
    header = json.dumps(json.loads(file[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + file[end:]


def _environment_of(model: Any) -> Encoding | None:
    """The encoding that a model of Stable-Baselines3 learned with, if it still has its environment.
    Refuses a model that was shown something else than the batch's own observations."""
    env: Any = getattr(model, "env", None)
    wrappers = ["VecNormalize"] * (
        getattr(model, "_last_original_obs", None) is not None and not env
    )
    while hasattr(env, "venv"):
        is_harmless = type(env).__name__ in HARMLESS_WRAPPERS and not vars(env).get("norm_obs")
        wrappers, env = wrappers + [type(env).__name__] * (not is_harmless), env.venv
    kinds = gymnasium.ObservationWrapper, gymnasium.ActionWrapper
    if env is not None and any(any(env.env_is_wrapped(kind)) for kind in kinds):
        wrappers.append("a wrapper of observations or actions")
    if wrappers:
        raise ValueError(f"the model learned through {wrappers[0]}, which a native policy lacks")
    inner = getattr(env, "envs", None)
    inner = getattr(inner[0] if isinstance(inner, list) else inner, "unwrapped", None)
    if (engine := getattr(inner, "_engine", None)) is None:
        return None
    return Encoding(
        engine.game, engine.game.encoding(defaults(engine.game.settings) | engine.settings)
    )


def _of_arrays(
    layers: Sequence[tuple[ArrayLike, ArrayLike]], activation: str, is_by_row: bool
) -> Actor:
    if activation not in ACTIVATIONS:
        raise ValueError(f"activation must be relu or tanh, not {activation!r}")
    if not (layers and all(isinstance(each, list | tuple) and len(each) == 2 for each in layers)):
        raise TypeError("a model that is a list must hold a pair (weights, biases) for each layer")
    pairs = [[np.asarray(part, np.float32) for part in layer] for layer in layers]

    def run(observations: Observations) -> Floats:
        values = observations["observation"] if is_by_row else flattened(observations)
        values = values.astype(np.float32)
        for weights, biases in pairs[:-1]:
            values = ACTIVATIONS[activation](values @ weights + biases)
        return np.reshape(values @ pairs[-1][0] + pairs[-1][1], (len(values), -1))

    return Actor(_numbered([(weights.T, biases) for weights, biases in pairs]), activation, run)


def _of_torch(policy: Any, is_by_row: bool) -> Actor:
    network = getattr(policy, "network", policy)
    if hasattr(network, "native_tensors"):
        tensors = {name: _floats(tensor) for name, tensor in network.native_tensors().items()}
        return Actor(tensors, "relu", partial(logits_of, policy))
    run = partial(logits_of, policy)
    if is_by_row and hasattr(network, "__iter__"):
        run = partial(_row_by_row, policy)
    return Actor(*_perceptron(network), run)


def _row_by_row(scorer: Any, observations: Observations) -> Floats:
    rows = observations["observation"]
    scores = logits_of(scorer, {"observation": rows.reshape(-1, rows.shape[-1])})
    return scores.reshape(len(rows), -1)


def _floats(tensor: Any) -> Floats:
    return np.asarray(tensor.detach().float().cpu().numpy())


def _numbered(layers: Sequence[tuple[Floats, Floats]]) -> dict[str, Floats]:
    return {
        f"layers.{depth}.{name}": values
        for depth, layer in enumerate(layers)
        for name, values in zip(("weight", "bias"), layer, strict=True)
    }


def _perceptron(network: Any) -> tuple[dict[str, Floats], str]:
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
    biases = (each.weight[:, 0] * 0 if each.bias is None else each.bias for each in modules[::2])
    layers = [(_floats(each.weight), _floats(next(biases))) for each in modules[::2]]
    return _numbered(layers), activations.pop().lower()


def _real_observations(encoding: Encoding) -> Iterator[Observations]:
    envs: Any = gymnasium.make_vec(encoding.game.spec, 32, **dict[str, Any](encoding.settings))
    envs.reset(seed=0)
    for step in range(48):
        observations = envs.step(envs.advice("greedy", partial=True))[0]
        if step % 6 == 0:
            yield observations


def _compare(actor: Actor, path: Path, encoding: Encoding) -> None:
    sizes = encoding.actions.sizes
    for observations in _real_observations(encoding):
        try:
            both = np.stack([actor.logits(observations), logits(path, observations)])
        except (RuntimeError, TypeError, KeyError, AssertionError) as error:
            raise ValueError(f"the model does not take these observations: {error}") from error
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


def logits(path: Path, observations: Observations) -> Floats:
    """The unmasked logits that the native code computes for a batch of observations."""
    return policy_logits(path, flattened(observations))
