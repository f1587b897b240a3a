"""A digest of an entrant's code and weights, by which a result file tells at once that it has changed.

It sees only what an entrant holds directly. `_resuming` finds the rest by how the entrant plays.
Stored files hold these digests, so what goes into one must stay as it is.
"""

import contextlib
import functools
import hashlib
import inspect
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from leprechaun._config.one_of import OneOf
from leprechaun._players.ensembles import Ensemble
from leprechaun._players.kinds import (
    AgentFactory,
    AgentObject,
    InFile,
    Native,
    Player,
    PolicyPlayer,
)
from leprechaun._players.trained import Chooser
from leprechaun.text._agent import Agent

Entered = Player | InFile | OneOf[Any]
_AS_THEY_BEGAN: dict[str, str] = {}


def fingerprint(player: Entered) -> str:
    digest = _digest(player)
    return _AS_THEY_BEGAN.get(digest, digest)


def alias(player: Entered, earlier: str) -> None:
    """In this process, the player as it is now keeps the fingerprint that it had."""
    _AS_THEY_BEGAN.setdefault(_digest(player), earlier)


def _digest(player: Entered) -> str:
    digest = hashlib.sha256()
    for part in _parts(player):
        digest.update(part if isinstance(part, bytes) else repr(part).encode())
    # The letter keeps a spreadsheet from taking it for a number.
    return f"f{digest.hexdigest()[:10]}"


def _parts(player: Entered) -> Iterator[Any]:
    match player:
        case InFile(sources, name):
            yield sources.digest, name
        case OneOf():
            yield [_digest(choice) for choice in player.choices], player.weights
        case Ensemble(_, members, speech):
            yield [_digest(member) for member in members], speech
        case Native(bot):
            yield bot._identity
        case PolicyPlayer(policy):
            yield [
                (name, getattr(value, "_identity", value))
                for name, value in policy._encoding.modes.items()
            ]
            if policy._file and isinstance(policy.function, Chooser):
                yield policy.function.sample
                yield from _weights(policy.function.network, False)
            else:
                # The arrays that a policy with context holds are its memory, which changes as it plays.
                yield from _code_and_weights(policy.function, with_arrays=not policy.context)
        case AgentObject(agent) if isinstance(agent, Agent):
            yield json.dumps(agent.settings, sort_keys=True)
            if not hasattr(agent.ask, "settings"):
                yield from _code_and_weights(agent.ask, with_arrays=True)
        case AgentObject(agent) if hasattr(agent, "move_all"):
            yield from _code_and_weights(
                agent if hasattr(agent, "move") else agent.move_all, with_arrays=True
            )
        case AgentObject(held) | AgentFactory(held):
            yield from _code_and_weights(held, with_arrays=True)
            # An agent is copied for each game, so its attributes are its settings.
            if not (inspect.isroutine(held) or isinstance(held, type)):
                plain = getattr(held, "__dict__", {}).items()
                yield sorted(
                    (name, value) for name, value in plain if isinstance(value, int | float | str)
                )


def _code_and_weights(thing: Any, with_arrays: bool) -> Iterator[Any]:
    """The source of a function or a class, and the networks that it holds or names directly."""
    held: list[Any] = [thing]
    if isinstance(thing, functools.partial):
        held += [*thing.args, *thing.keywords.values()]
        thing = thing.func
    if inspect.isfunction(thing):
        functions = [thing]
    else:
        owner = getattr(thing, "__self__", thing)
        classes = (owner if isinstance(owner, type) else type(owner)).__mro__
        members = [
            member
            for kind in classes
            if not kind.__module__.startswith("torch.")
            for member in vars(kind).values()
        ]
        functions = list(filter(inspect.isfunction, members))
        held += [owner, *members, *getattr(owner, "__dict__", {}).values()]
    for function in functions:
        code = function.__code__
        try:
            yield inspect.getsource(function).split()
        except OSError:  # it was typed at a prompt
            yield (
                code.co_code,
                code.co_names,
                [value for value in code.co_consts if isinstance(value, int | float | str)],
            )
        held += [function.__globals__.get(name) for name in code.co_names] + list(
            function.__defaults__ or ()
        )
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # it is still empty
                held.append(cell.cell_contents)
    for each in held:
        yield from _weights(each, with_arrays)


def _weights(thing: Any, with_arrays: bool) -> Iterator[bytes]:
    if isinstance(thing, np.ndarray):
        if with_arrays and thing.dtype.kind == "f":
            yield thing.tobytes()
    elif not (isinstance(thing, type) or inspect.ismodule(thing)):
        network = getattr(thing, "policy", thing)  # a model of Stable-Baselines3 holds its network
        if hasattr(network, "named_parameters"):
            yield from (
                weights.detach().cpu().float().numpy().tobytes() for weights in network.parameters()
            )
