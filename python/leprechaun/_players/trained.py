"""Runs and torch policies as players. Importing this does not import torch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.encoding import Encoding
from leprechaun._extras import require
from leprechaun._games import Description, game_called
from leprechaun._players.policy import BatchedPolicy, Context
from leprechaun._runs import MODEL, POLICY, RUN, Run


def flattened(observations: Mapping[str, NDArray[np.generic]]) -> NDArray[np.float32]:
    """A perceptron's input: a batch's arrays, flat and in the order of their names."""
    parts = [np.reshape(values, (len(values), -1)) for _, values in sorted(observations.items())]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def logits_of(policy: Any, observations: Mapping[str, Any]) -> NDArray[np.float32]:
    """From one of our networks, or an actor of Stable-Baselines3. They may be off by a constant."""
    import torch

    network = getattr(policy, "network", policy)
    weights = next(network.parameters())
    inputs = {
        key: torch.as_tensor(values, device=weights.device) for key, values in observations.items()
    }
    with torch.no_grad():
        if isinstance(network, torch.nn.Sequential):
            logits = network(torch.as_tensor(flattened(observations)).to(weights))
        elif hasattr(network, "get_distribution"):
            found = network.get_distribution(inputs)
            parts = getattr(found, "distributions", None) or found.distribution
            logits = torch.cat(
                [part.logits for part in (parts if isinstance(parts, list) else [parts])], dim=1
            )
        else:
            logits = network(inputs)[0]
    return np.asarray(logits.float().cpu().numpy())


class Chooser:
    """Draws each action by its row's seed, or takes the likeliest."""

    def __init__(self, network: Any, sizes: Sequence[int], sample: bool) -> None:
        self.network, self.ends, self.sample = network, np.cumsum(sizes)[:-1], sample

    def __call__(self, observations: Mapping[str, Any], context: Context) -> NDArray[np.int64]:
        logits = logits_of(self.network, observations)
        if self.sample:
            logits = logits - np.log(-np.log(_uniform(context.seed, logits.shape[1])))
        parts = np.split(np.where(observations["action_mask"], logits, -np.inf), self.ends, axis=1)
        actions = np.stack([part.argmax(axis=1) for part in parts], axis=1)
        return actions if len(parts) > 1 else actions[:, 0]


def _uniform(seeds: NDArray[np.int64], count: int) -> Any:
    """Numbers in (0, 1) that depend on their own row's seed alone, by the SplitMix64 finaliser."""
    bits = seeds.astype(np.uint64)[:, None] + np.arange(1, count + 1, dtype=np.uint64) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return ((bits >> np.uint64(12)) + 0.5) / 2**52


def as_player(
    game: Description, network: Any, settings: Mapping[str, Any], sample: bool = True
) -> BatchedPolicy:
    """`settings` are those of the environment that it learned in."""
    encoding = Encoding.of(game, settings)
    if encoding.observation.network and hasattr(getattr(network, "network", network), "prepare"):
        encoding = replace(encoding, room=(0, 0, *encoding.room[2:]))  # it takes any size of board
    chooser = Chooser(network, encoding.actions.sizes, sample)
    player: BatchedPolicy = game.Policy(chooser, context=True, **encoding.settings)
    player._encoding, player._has_memory = encoding, False
    return player


def _split(spec: str) -> tuple[Path, str]:
    """A folder, and the setting that may follow it."""
    folder, _, setting = spec.rpartition(":")
    return (Path(folder), f":{setting}") if setting.startswith("sample=") else (Path(spec), "")


def is_run(spec: str) -> bool:
    return bool(spec) and (_split(spec)[0] / RUN).is_file()


def run_player(game: Description, spec: str) -> Any:
    """Its native policy if it has one, which needs no torch."""
    folder, setting = _split(spec)
    if (trained := Run.load(folder).game) != game.name:
        raise ValueError(f"{folder} holds a run of {trained}, not {game.name}")
    if (folder / POLICY).is_file():
        return game.Bot(f"{folder / POLICY}{setting}")
    if setting.lower() not in ("", ":sample=true", ":sample=false"):
        raise ValueError(f"{spec}: sample must be true or false")
    return load_policy(folder, sample=setting.lower() != ":sample=false")


def load_policy(folder: Path, sample: bool = True, device: str = "cpu") -> BatchedPolicy:
    if not (folder / RUN).is_file():
        raise ValueError(f"{folder} holds no run")
    run = Run.load(folder)
    if not (folder / MODEL).is_file():
        raise ValueError(f"{folder} holds no model yet: resume its run")
    save_util = require("stable_baselines3.common.save_util", "train")
    data, weights, _ = save_util.load_from_zip_file(folder / MODEL, device=device)
    # Building a network draws its first weights, which must not disturb the caller's luck.
    with require("torch", "train").random.fork_rng(devices=[]):
        policy = data["policy_class"](
            data["observation_space"], data["action_space"], lambda _: 0.0, **data["policy_kwargs"]
        )
    policy.load_state_dict(weights["policy"])
    player = as_player(game_called(run.game), policy.to(device).eval(), run.settings, sample)
    player._file = folder / MODEL
    return player
