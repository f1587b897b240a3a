"""A run's model: a new one, or the one in its folder."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from leprechaun._players.kinds import name_of
from leprechaun._runs import MODEL, Run
from leprechaun.learn._hyperparameters import DEFAULTS, NOT_THE_MODELS
from leprechaun.learn._muon import Muon
from leprechaun.learn._network import ActorCritic
from leprechaun.learn._ppo import NativePPO, prepared
from leprechaun.learn._training_env import TrainingEnv


def open_model(run: Run, folder: Path, env: TrainingEnv, network: Any, device: str) -> NativePPO:
    """Also completes `run.ppo` with what only the model knew."""
    _check_device(device)
    own = {name: value for name, value in run.ppo.items() if name not in NOT_THE_MODELS}
    if (folder / MODEL).exists():
        model = _load(run, folder, env, device, own)
    elif run.steps or run.imitation_steps:
        raise ValueError(f"{folder} has lost its {MODEL}, and cannot go on without it")
    elif run.network and run.network.startswith("own ") and network is None:
        raise ValueError(f"{folder} was stopped before it had saved its network: pass it again")
    else:
        model = _create(run, env, network, device, own)
    if model.n_steps * env.num_envs < 2:
        raise ValueError("n_steps or n_envs must be 2 or more: one step is too few to learn from")
    if device == "auto" and model.device.type != "cpu":
        warnings.warn(
            f"device='auto' chose {model.device}, on which this trainer is untested. "
            "device='cpu' is tested",
            stacklevel=4,
        )
    held = {name: getattr(model, name) for name in DEFAULTS if name not in NOT_THE_MODELS}
    # Stable-Baselines3 turns some numbers into schedules.
    run.ppo |= {name: value(1) if callable(value) else value for name, value in held.items()}
    return model


def _create(
    run: Run, env: TrainingEnv, network: Any, device: str, ppo: Mapping[str, Any]
) -> NativePPO:
    optimizer = (
        {"optimizer_class": Muon}
        if run.ppo["optimizer"] == "muon"
        else {"optimizer_kwargs": {"eps": 1e-5, "fused": True}}
    )
    model = NativePPO(
        ActorCritic,
        env,
        policy_kwargs={"network": network, **optimizer},
        seed=run.seed * env.num_envs % 2**32,
        device=device,
        **ppo,
    )
    run.network = "own " * (network is not None) + name_of(model.policy.network)
    act(
        model.policy, env.envs.reset(seed=0)[0], True
    )  # a network of the wrong shape is refused now
    return model


def _load(
    run: Run, folder: Path, env: TrainingEnv, device: str, ppo: Mapping[str, Any]
) -> NativePPO:
    try:
        model = NativePPO.load(folder / MODEL, env, device, custom_objects=dict(ppo))
    except ValueError as error:
        if "spaces do not match" not in str(error):
            raise
        shapes = {key: space.shape for key, space in env.envs.single_observation_space.items()}
        raise ValueError(
            f"{folder} cannot go on with these settings: they change the observations to {shapes}"
        ) from error
    # Loading seeds the games as at the start, and they would all be played again.
    model.set_random_seed((run.seed * env.num_envs + model.num_timesteps) % 2**32)
    return model


@torch.no_grad()
def act(policy: Any, observations: Mapping[str, Any], deterministic: bool = False) -> Any:
    """Actions, values and log-probabilities, in eval mode."""
    policy.set_training_mode(False)
    inputs, masks = prepared(policy, observations)
    return policy(inputs, deterministic, masks)


def is_finite(policy: Any, observations: Mapping[str, Any] | None = None) -> bool:
    """Its weights. With `observations`, also its optimizer's state and what it makes of them."""
    numbers = list(policy.parameters())
    if observations is not None:
        numbers += act(policy, observations, True)
        numbers += [each for state in policy.optimizer.state.values() for each in state.values()]
    return all(torch.as_tensor(each).isfinite().all() for each in numbers)


def _check_device(device: str) -> None:
    try:
        torch.empty(0, device="cpu" if device == "auto" else device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(
            f"the device {device} is not available: {str(error).splitlines()[0]}"
        ) from error
