"""The one vocabulary of players. Whatever names one becomes a bot, a policy, a `Maker` or an agent."""

import copy
import importlib
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from leprechaun._games import Description
from leprechaun._policy import BatchedPolicy
from leprechaun._runs import is_run, run_player
from leprechaun._sources import Enclosed, Sources


class InFile(NamedTuple):
    """`FILE.py:Name`. The file has been read, and has not run yet."""

    sources: Sources
    name: str


@dataclass(frozen=True)
class Maker:
    """Gives a new agent for each game."""

    factory: Callable[[], Any]
    sources: Sources | None = None

    def __call__(self) -> Any:
        made = self.factory()
        agent = _as_agent(made)
        if agent is None:
            raise TypeError(
                f"{name_of(self.factory)}() gave {type(made).__name__}, which has no move(view)"
            )
        return Enclosed(self.sources, agent) if self.sources else agent


class FunctionAgent:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.move = function

    def __deepcopy__(self, memo: dict[int, Any]) -> "FunctionAgent":
        return FunctionAgent(copy.deepcopy(self.move, memo))


@dataclass(frozen=True)
class Copier:
    agent: Any

    def __call__(self) -> Any:
        return copy.deepcopy(self.agent)


class OneAtATime:
    """Lets an agent that has only `move_all` play single games."""

    def __init__(self, agent: Any) -> None:
        self.move_all = agent.move_all
        for name in ("trade", "trade_all"):
            if hasattr(agent, name):
                setattr(self, name, getattr(agent, name))
        if hasattr(agent, "trade_all") and not hasattr(agent, "trade"):
            self.trade = self._trade

    def move(self, view: Any) -> Any:
        return self.move_all([view])[0]

    def _trade(self, view: Any, rates: Any) -> Any:
        return vars(self)["trade_all"]([view], [rates])[0]


def name_of(player: object) -> str:
    """What a player is called in results."""
    if isinstance(player, str | os.PathLike):
        return str(player)
    name = getattr(player, "name", None)
    return name if isinstance(name, str) else getattr(player, "__name__", type(player).__name__)


def locate(game: Description, player: Any) -> Any:
    """What a name or a path stands for, without running any file."""
    if not isinstance(player, str | os.PathLike):
        return player
    spec = os.fspath(player)
    source, _, name = spec.rpartition(":")
    if isinstance(player, str) and spec.split(":")[0].strip() in game.strategies:
        return game.Bot(spec)
    if is_run(spec):
        return run_player(game, spec)
    if spec.endswith(".py"):
        raise ValueError(f"{spec}: name the class too, as in {spec}:MyAgent")
    if not (source and name.isidentifier()) or source.endswith(".safetensors"):
        if Path(spec).is_dir():
            raise ValueError(f"{spec} is a folder, and holds no run.json")
        return game.Bot(spec)
    if not source.endswith(".py"):
        return _attribute(source, name, lambda: importlib.import_module(source))
    if not Path(source).is_file():
        raise ValueError(f"{source}: no such file")
    return InFile(Sources(Path(source)), name)


def resolve(game: Description, player: Any, where: str) -> Any:
    """A bot, a policy, a `Maker`, or an agent with `move(view)`."""
    found = locate(game, player)
    if isinstance(found, InFile):
        return _run_file(game, found, where)
    if isinstance(found, BatchedPolicy) and found._game is not game:
        raise TypeError(f"{where} is a policy for {found._game.name}, not {game.name}")
    if isinstance(found, game.Bot | BatchedPolicy | Maker):
        return found
    if type(found).__name__ == "Bot" and type(found).__module__.startswith("leprechaun."):
        raise TypeError(f"{where} is a bot of another game than {game.name}")
    if _is_factory(found):
        return Maker(found)
    if (agent := _as_agent(found)) is None:
        raise TypeError(
            f"{where} must be a strategy's name, a bot, a policy, an agent with move(view), its class, "
            f"or a function of a view, not {type(found).__name__}"
        )
    # Whoever names an object by text does not hold it, and expects each game to start afresh.
    return agent if found is player or hasattr(agent, "move_all") else Maker(Copier(agent))


def _run_file(game: Description, file: InFile, where: str) -> Any:
    sources = file.sources
    found = _attribute(str(sources.path), file.name, sources.module)
    with sources:
        player = resolve(game, found, where)
    if isinstance(player, game.Bot):
        return player
    if isinstance(player, BatchedPolicy):
        player = copy.copy(player)
        player.function = Enclosed(sources, player.function)
        return player
    if not isinstance(player, Maker) and hasattr(player, "move_all"):
        return Enclosed(sources, player)
    factory = player.factory if isinstance(player, Maker) else Copier(player)
    return Maker(Enclosed(sources, factory), sources)


def _attribute(source: str, name: str, load: Callable[[], Any]) -> Any:
    try:
        module = load()
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import {source}: {describe(error)}") from error
    if not hasattr(module, name):
        raise ValueError(f"{source} defines no {name}")
    return getattr(module, name)


def _accepts(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:  # it has no signature to read
        return True
    return True


def _is_factory(found: Any) -> bool:
    is_agent = hasattr(found, "move") or hasattr(found, "move_all")
    # A torch module takes any arguments, and hands them to `forward`.
    function = getattr(found, "forward", found)
    return isinstance(found, type) or (callable(found) and not is_agent and _accepts(function, 0))


def _as_agent(found: Any) -> Any:
    if hasattr(found, "move"):
        return found
    if hasattr(found, "move_all"):
        return OneAtATime(found)
    return FunctionAgent(found) if callable(found) and _accepts(found, 1) else None


def describe(error: BaseException) -> str:
    """One line, with the place in the user's code where it was raised."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = ""
    if (
        trace
        and Path(__file__).parent not in (file := Path(trace.tb_frame.f_code.co_filename)).parents
    ):
        place = f" ({file.name}, line {trace.tb_lineno})"
    return f"{type(error).__name__}: {error}{place}"
