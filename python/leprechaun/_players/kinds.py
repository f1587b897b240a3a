"""The one vocabulary of players. Whatever names one becomes a `Player`."""

import importlib
import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any, cast

from leprechaun._config.one_of import as_one_of, is_one_of
from leprechaun._games import Description
from leprechaun._players.ensembles import Ensemble, each_member, members_of, read_ensemble
from leprechaun._players.policy import BatchedPolicy
from leprechaun._players.sources import Sources
from leprechaun._players.trained import is_run, run_player


class Use(Enum):
    """How an agent object takes part in games."""

    ITSELF = auto()
    COPY_FOR_EACH_GAME = auto()
    ALL_GAMES_AT_ONCE = auto()


@dataclass(frozen=True, eq=False)
class Native:
    bot: Any


@dataclass(frozen=True, eq=False)
class PolicyPlayer:
    policy: BatchedPolicy
    sources: Sources | None = None
    """Of the file that it comes from, if it was named by one. The other players have the same."""


@dataclass(frozen=True, eq=False)
class AgentObject:
    agent: Any
    """It has `move(view)` or `move_all(views)`, or it is a function of a view."""
    use: Use = Use.ITSELF
    sources: Sources | None = None


@dataclass(frozen=True, eq=False)
class AgentFactory:
    make: Callable[[], Any]
    """Gives a new agent for each game."""
    sources: Sources | None = None


Player = Native | PolicyPlayer | AgentObject | AgentFactory | Ensemble
"""The members of an `Ensemble` are of the other kinds."""


SCHEMES: dict[str, Callable[[str], Any]] = {}
"""What makes an agent from a name of the form `SCHEME:...`."""


@dataclass(frozen=True)
class InFile:
    """`FILE.py:Name`. The file has been read, and has not run yet."""

    sources: Sources
    name: str


def name_of(player: object) -> str:
    """What a player is called in results."""
    if isinstance(player, str | os.PathLike):
        return str(player)
    if is_one_of(player):
        one_of = as_one_of(player)
        weights = [f"{weight:.3g} " * (len(set(one_of.weights)) > 1) for weight in one_of.weights]
        return f"OneOf({', '.join(map(str.__add__, weights, map(name_of, one_of.choices)))})"
    name = getattr(player, "name", None)
    return name if isinstance(name, str) else getattr(player, "__name__", type(player).__name__)


def is_native(player: Any) -> bool:
    return all(isinstance(member, Native) for member in members_of(player))


def is_in_file(found: Any) -> bool:
    """Of what `locate` gives: whether some of it has yet to be run."""
    return any(isinstance(member, InFile) for member in members_of(found))


def _read(game: Description, player: Any) -> Any:
    """The ensemble that a text stands for, or else the player as it is."""
    if isinstance(player, Ensemble) and len(player.members) != len(game.roles):
        raise TypeError(f"{player.name} is a lineup of another game than {game.name}")
    return (isinstance(player, str) and read_ensemble(game.roles, player)) or player


def _by_member(game: Description, team: Ensemble, change: Callable[[Any, list[str]], Any]) -> Any:
    """`change` gets each member, and the roles that it fills."""

    def roles_of(member: object) -> list[str]:
        return [role for role, each in zip(game.roles, team.members, strict=True) if each is member]

    return each_member(team, lambda member: change(member, roles_of(member)))


def locate(game: Description, player: Any, roles: Sequence[str] | None = None) -> Any:
    """What a name or a path stands for, in some roles or all, without running any agent's file."""
    if isinstance(player := _read(game, player), Ensemble):
        return _by_member(game, player, lambda member, roles: locate(game, member, roles))
    if isinstance(player, BatchedPolicy) and player._seated and player._game is game:
        return locate(game, player._seated(player, roles or game.roles))
    if not isinstance(player, str | os.PathLike):
        return player
    spec = os.fspath(player)
    source, _, name = spec.rpartition(":")
    if isinstance(player, str) and spec.split(":")[0].strip() in game.strategies:
        return game.Bot(spec)
    if isinstance(player, str) and source and (make := SCHEMES.get(spec.split(":")[0].strip())):
        return make(spec.strip())
    if is_run(spec):
        return locate(game, run_player(game, spec).seated(roles or game.roles))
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


def resolve(
    game: Description, player: Any, where: str, roles: Sequence[str] | None = None
) -> Player:
    """`where` names it in an error."""
    if isinstance(player := _read(game, player), Ensemble):
        return cast(
            Player,
            _by_member(game, player, lambda member, roles: resolve(game, member, where, roles)),
        )
    found = locate(game, player, roles)
    if isinstance(found, Ensemble):
        return _as_named(resolve(game, found, where))
    if isinstance(found, Player):
        return found
    if isinstance(found, InFile):
        with found.sources:
            defined = _attribute(str(found.sources.path), found.name, found.sources.module)
            inner = _as_named(resolve(game, defined, where))
        return _from_file(inner, found.sources)
    if isinstance(found, game.Bot):
        return Native(found)
    if isinstance(found, BatchedPolicy):
        if found._game is not game:
            raise TypeError(f"{where} is a policy for {found._game.name}, not {game.name}")
        return PolicyPlayer(found)
    if type(found).__name__ == "Bot" and type(found).__module__.startswith("leprechaun."):
        raise TypeError(f"{where} is a bot of another game than {game.name}")
    if _is_factory(found):
        return AgentFactory(found)
    if not is_agent(found):
        raise TypeError(
            f"{where} must be a strategy's name, a bot, a policy, an agent with move(view), its class, "
            f"or a function of a view, not {type(found).__name__}"
        )
    return AgentObject(found) if found is player else _as_named(AgentObject(found))


def _from_file(player: Player, sources: Sources) -> Player:
    if isinstance(player, Ensemble):
        return each_member(player, lambda member: _from_file(member, sources))
    if isinstance(player, Native):
        return player
    return replace(player, sources=player.sources or sources)


def _as_named(player: Player) -> Player:
    """Whoever names an object by text does not hold it, and expects each game to start afresh."""
    if isinstance(player, Ensemble):
        return each_member(player, _as_named)
    if isinstance(player, AgentObject) and not hasattr(player.agent, "move_all"):
        return replace(player, use=Use.COPY_FOR_EACH_GAME)
    return player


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


def _moves(found: Any) -> bool:
    return hasattr(found, "move") or hasattr(found, "move_all")


def _is_factory(found: Any) -> bool:
    # A torch module takes any arguments, and hands them to `forward`.
    function = getattr(found, "forward", found)
    return isinstance(found, type) or (
        callable(found) and not _moves(found) and _accepts(function, 0)
    )


def is_agent(found: Any) -> bool:
    return _moves(found) or (callable(found) and _accepts(found, 1))


def describe(error: BaseException) -> str:
    """One line, with the place in the user's code where it was raised."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = ""
    if (
        trace
        and Path(__file__).parents[1]
        not in (file := Path(trace.tb_frame.f_code.co_filename)).parents
    ):
        place = f" ({file.name}, line {trace.tb_lineno})"
    return f"{type(error).__name__}: {error}{place}"
