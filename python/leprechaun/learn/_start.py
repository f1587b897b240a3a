"""The network that a session starts from. Importing this imports torch."""

import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load
from torch import nn

from leprechaun._config.encoding import Encoding
from leprechaun._config.training import Arrays
from leprechaun._native import policy_header
from leprechaun._networks import Maker, build, network_class, our_class
from leprechaun._players.trained import logits_of
from leprechaun._runs.model import Model, load_tensors, network_of, save_tensors
from leprechaun._runs.record import POLICY, Architecture, Run
from leprechaun.learn._export import save_policy


def first_network(
    encoding: Encoding, seed: int, maker: Maker | None, init: Run | bytes | None
) -> nn.Module:
    if isinstance(init, Run):
        return network_of(init, encoding, Model.load(init).weights, maker)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed % 2**64)
        if init is None:
            return build(maker or network_class(encoding), encoding.spaces())
        kind = network_class(encoding)
        weights = kind._weights_of_policy(load(init))
        network = kind._shaped_like(encoding.spaces(), weights, policy_header(init)["activation"])
        network.load_state_dict(weights, strict=False)  # a critic, for one, is new
        return network


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"the device {device} is not available: {cause}") from error


def check_fit(network: nn.Module, encoding: Encoding, sample: Arrays) -> None:
    if not any(each.requires_grad for each in network.parameters()):
        raise ValueError(f"{type(network).__name__} has no weights to train")
    try:
        width = logits_of(network.eval(), sample).shape[1]
    except (RuntimeError, KeyError) as error:
        shapes = {key: values.shape[1:] for key, values in sample.items()}
        raise ValueError(
            f"the network does not take these observations, whose shapes are {shapes}: {error}"
        ) from error
    if width != (expected := sum(encoding.actions.sizes)):
        raise ValueError(f"the network gives {width} logits, and these actions need {expected}")


def architecture_of(
    run: Run, network: nn.Module, maker: Maker | None, encoding: Encoding, sample: Arrays
) -> Architecture:
    """Finds out by trying how the network can be saved, and refuses one that would not come back the same."""
    name, kinds = type(network).__name__, list(map(type, network.modules()))
    is_tanh, logits = nn.Tanh in kinds, logits_of(network, sample)
    run.architecture = found = Architecture(name, activation="tanh" if is_tanh else "relu")

    def comes_back(own: Maker | None) -> bool:
        again = network_of(run, encoding, weights, own).eval()
        is_alike = own is not None or list(map(type, again.modules())) == kinds
        return is_alike and np.allclose(logits_of(again, sample), logits, atol=1e-5)

    with tempfile.TemporaryDirectory() as folder:
        try:
            save_tensors(path := Path(folder, POLICY), network.state_dict())
        except (AttributeError, KeyError, RuntimeError, ValueError) as error:
            raise ValueError(f"{name} cannot be saved as plain tensors: {error}") from error
        weights = {key: each.clone() for key, each in load_tensors(path).items()}
        found.is_own = type(network) is not our_class(encoding.game, name)
        try:
            found.is_own = found.is_own or not comes_back(None)
        except ValueError:
            found.is_own = True
        if found.is_own and not comes_back(maker):
            raise ValueError(
                f"{name} cannot be saved: built anew and given its state_dict, it computes something else"
            )
        if not found.is_own and encoding.observation.runner:
            with suppress(ValueError):  # too wide, for example
                save_policy(network, path.with_stem("native"), encoding, {})
                found.is_native = True
    return found
