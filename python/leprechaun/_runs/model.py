"""A run's weights and the state of its optimizer. Importing this imports torch."""

import io
import pickle
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self, cast

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from leprechaun._config.encoding import Encoding
from leprechaun._files import replacing
from leprechaun._networks import Maker, Tensors, build, our_class
from leprechaun._runs.record import MODEL, OLD_MODEL, Run


class Model(NamedTuple):
    """A run's `model.safetensors`, in which each tensor's name starts with that of its group."""

    weights: Tensors
    means: Tensors
    """The running means of the gradients, by the weights' names. Those of their squares follow."""
    squares: Tensors
    counts: Tensors
    """`steps`, `imitation_steps` and `optimizer_steps`. A kill can leave `run.json` behind them."""

    @classmethod
    def load(cls, run: Run) -> Self:
        path = run.folder / MODEL
        if not path.exists() and (run.folder / OLD_MODEL).exists():
            return cls(*_migrate(run))
        if not path.exists():
            raise ValueError(f"{run.folder} has lost its {MODEL}")
        tensors = load_tensors(path)
        return cls(*(_within(tensors, f"{group}.") for group in cls._fields))

    def save(self, folder: Path) -> None:
        named = zip(self._fields, self, strict=True)
        save_tensors(
            folder / MODEL,
            {f"{group}.{name}": each[name] for group, each in named for name in each},
        )


def load_tensors(path: Path) -> Tensors:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise ValueError(f"{path} is not a whole safetensors file: {error}") from error


def save_tensors(path: Path, tensors: Tensors) -> None:
    """Tied weights are saved twice, since the format has no shared memory."""
    copies = {
        name: each.detach().cpu().clone(memory_format=torch.contiguous_format)
        for name, each in tensors.items()
    }
    with replacing(path) as scratch:
        scratch.write_bytes(save(copies))


def network_of(run: Run, encoding: Encoding, weights: Tensors, own: Maker | None) -> nn.Module:
    """Builds a run's network with these weights. `own` is the user's network, if the run has one."""
    architecture, spaces = run.architecture, encoding.spaces()
    kind = (
        architecture and not architecture.is_own and our_class(encoding.game, architecture.network)
    )
    try:
        # Building a network draws its first weights, which must not disturb the caller's luck.
        with torch.random.fork_rng(devices=[]):
            if own is not None:
                network = build(own, spaces)
            elif architecture and kind:
                network = kind._shaped_like(spaces, weights, architecture.activation)
            else:
                raise ValueError(
                    f"{run.folder} has its user's own network, and opening a run runs no code. Name it: "
                    f"network={architecture and architecture.network} in Python, or as a player, "
                    f"{run.folder}:network=FILE.py:{architecture and architecture.network}"
                )
        network.load_state_dict(weights)
    except (RuntimeError, KeyError) as error:
        raise ValueError(
            f"the weights of {run.folder} do not fit its network and settings: {error}"
        ) from error
    return network


def checkpoint_weights(run: Run, step: int) -> Tensors:
    """Reads a checkpoint of a network that does not run natively."""
    if (path := run.checkpoint(step)).exists():
        return load_tensors(path)
    return _of_any_release(
        _plain_data((old := path.with_suffix(".pt")).read_bytes(), old), torch.zeros_like
    )


def remove_pickles(run: Run) -> None:
    """Rewrites an older run's model and checkpoints. Each old file goes only once its successor is whole."""
    if (run.folder / OLD_MODEL).exists() and not (run.folder / MODEL).exists():
        Model.load(run).save(run.folder)
        run.save()
        (run.folder / OLD_MODEL).unlink()
    for step in run.checkpoints:
        if (old := run.checkpoint(step).with_suffix(".pt")).exists():
            save_tensors(run.checkpoint(step), checkpoint_weights(run, step))
            old.unlink()


def _within(tensors: Tensors, prefix: str) -> dict[str, Tensor]:
    return {
        name.removeprefix(prefix): each for name, each in tensors.items() if name.startswith(prefix)
    }


def _plain_data(content: bytes, path: Path) -> dict[str, Tensor]:
    """Reads a file of torch. With `weights_only`, it takes tensors and containers, and refuses all else."""
    try:
        return cast(dict[str, Tensor], torch.load(io.BytesIO(content), "cpu", weights_only=True))
    except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise ValueError(f"{path} holds something other than weights") from error


def _migrate(run: Run) -> list[Tensors]:
    """Reads the tensors of a checkpoint of Stable-Baselines3, and never its pickled classes and spaces."""
    path = run.folder / OLD_MODEL
    try:
        with zipfile.ZipFile(path) as archive:
            weights, optimizer = (
                _plain_data(archive.read(f"policy{part}.pth"), path) for part in ("", ".optimizer")
            )
        by_place = cast(dict[int, Tensors], optimizer["state"])
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is not a whole model: {error}") from error
    # The optimizer numbers the weights in order, and passes over the buffers that lie between them.
    waiting, means, squares = sorted(by_place.items()), {}, {}
    trained = [
        name for name in weights if not re.search(r"running_(mean|var)$|num_batches_tracked$", name)
    ]
    for place, state in waiting:
        mean = state.get("exp_avg", state.get("momentum"))
        if (
            mean is not None
            and place < len(trained)
            and mean.shape == weights[trained[place]].shape
        ):
            means[trained[place]], squares[trained[place]] = mean, state.get("exp_avg_sq", mean**2)
    steps = max((int(state["step"]) for _, state in waiting), default=0)
    counts = {"steps": run.steps, "imitation_steps": run.imitation_steps, "optimizer_steps": steps}
    return [
        _of_any_release(weights, torch.zeros_like),
        _of_any_release(means, torch.zeros_like),
        _of_any_release(squares, lambda known: torch.full_like(known, known.mean().item())),
        {name: torch.tensor(count) for name, count in counts.items()},
    ]


def _of_any_release(tensors: Tensors, filler: Callable[[Tensor], Tensor]) -> Tensors:
    """The first release had two perceptrons. Side by side, they are one `VectorNetwork`."""
    if "action_net.weight" not in tensors:
        return {name.removeprefix("network."): each for name, each in tensors.items()}
    actor, critic = (_within(tensors, f"mlp_extractor.{side}_net.") for side in ("policy", "value"))

    def beside(left: Tensor, place: int) -> Tensor:
        return torch.cat([left, filler(left)][:: -1 if place else 1], dim=1)

    joined = {}
    for name in actor:
        pair = [actor[name], critic[name]]
        is_inner = pair[0].ndim == 2 and name != "0.weight"
        joined[f"trunk.{name}"] = torch.cat(list(map(beside, pair, range(2))) if is_inner else pair)
    for place, (new, old) in enumerate([("actor", "action_net"), ("critic", "value_net")]):
        joined |= {
            f"{new}.weight": beside(tensors[f"{old}.weight"], place),
            f"{new}.bias": tensors[f"{old}.bias"],
        }
    return joined
