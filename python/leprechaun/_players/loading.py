"""From whatever names a player to the player."""

import inspect
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from leprechaun._games import Description
from leprechaun._players.agents import Agent, ReportingAgent
from leprechaun._players.ensembles import Ensemble, each_choice, each_member
from leprechaun._players.members import Member, in_python, traits_of
from leprechaun._players.policy import Batched, BatchedPolicy
from leprechaun._players.processes import Lost, packed
from leprechaun._players.remote import Program, Remote
from leprechaun._players.sources import Sources
from leprechaun._players.spec import SCHEMES, Spec, name_of, spec_of
from leprechaun._players.trained import run_player


class Hosting(NamedTuple):
    """How the processes of players are run."""

    move_seconds: float | None = None
    is_quiet: bool = False


def resolve(
    game: Description,
    given: object,
    where: str,
    hosting: Hosting = Hosting(),  # noqa: B008
    roles: Sequence[str] | None = None,
) -> object:
    """A bot, a `Member`, or an `Ensemble` of those, for some roles or all. `where` names it in an error."""
    if spec := given if isinstance(given, Spec) else spec_of(game, given):
        given = _load(game, spec, hosting, roles or game.roles)
    elif isinstance(given, BatchedPolicy) and given._seated and given._game is game:
        given = given._seated(given, roles or game.roles)
    if isinstance(team := given, Ensemble):
        if len(team.members) != len(game.roles):
            raise TypeError(f"{team.name} is a lineup of another game than {game.name}")

        def of_member(member: object) -> object:
            own = [
                role for role, each in zip(game.roles, team.members, strict=True) if each is member
            ]
            return resolve(game, member, where, hosting, own)

        return each_member(team, of_member)
    if isinstance(given, game.Bot | Member):
        return given
    if isinstance(given, BatchedPolicy):
        if given._game is not game:
            raise TypeError(f"{where} is a policy for {given._game.name}, not {game.name}")
        return Batched(given)
    if type(given).__name__ == "Bot" and type(given).__module__.startswith("leprechaun."):
        raise TypeError(f"{where} is a bot of another game than {game.name}")
    if not (isinstance(given, type) or _moves(given) or _takes_a_view(given)):
        raise TypeError(
            f"{where} must be a strategy's name, a bot, a policy, an agent with move(view), its class, "
            f"or a function of a view, not {type(given).__name__}"
        )
    return Agent(given)


def load(game: Description, given: object, where: str, hosting: Hosting) -> object:
    """For games that must not depend on each other: each gets new objects. Under a time limit, every
    member that Python runs has processes of its own."""

    def hosted(member: object) -> object:
        if not isinstance(member, Member):
            return member
        if hosting.move_seconds and (reason := member.traits.untimed or member.traits.pinned):
            raise ValueError(f"move_seconds cannot be applied to {where}: {reason}")
        if isinstance(member, Remote) or not hosting.move_seconds:
            return member.afresh()
        try:
            packed(member)
        except Exception as error:
            raise ValueError(
                f"{where} cannot be sent to another process ({error}), which move_seconds needs: "
                "name it as FILE.py:Class"
            ) from error
        return Program(partial(resolve, game, member, where), *hosting).player()

    return each_choice(given, lambda one: each_member(resolve(game, one, where, hosting), hosted))


def _load(game: Description, spec: Spec, hosting: Hosting, roles: Sequence[str]) -> object:
    match spec.kind:
        case "lineup":
            return Ensemble(spec.text, spec.roles, (str(spec.get("messages")),) * len(spec.roles))
        case "scheme":
            return Agent(SCHEMES[spec.source.partition(":")[0]](spec), is_fresh=True)
        case "run":
            return run_player(game, spec).seated(roles)
        case "file":
            return _load_file(game, spec, hosting, roles)
    if Path(spec.text).is_dir() and spec.text not in game.strategies and spec.text:
        raise ValueError(f"{spec.text} is a folder, and holds no run.json")
    return game.Bot(spec.text)


def _load_file(game: Description, spec: Spec, hosting: Hosting, roles: Sequence[str]) -> object:
    sources = Sources(Path(spec.source))
    defined = partial(_defined, game, sources, spec.get("name"), roles)
    try:
        player = Program(defined, *hosting, str(sources.path)).player()
    except Lost as error:
        raise ValueError(f"cannot import {spec.text}: {error}") from None
    if reason := traits_of(player).pinned:
        raise ValueError(f"{spec.text} would play in several processes, and {reason}")
    for member in in_python(player):
        identity = (*member.traits.identity, sources.digest, spec.get("name") or "")
        member.traits = member.traits._replace(identity=identity)
    return player


def _defined(game: Description, sources: Sources, name: str | None, roles: Sequence[str]) -> object:
    module = sources.run()
    if not hasattr(module, name := name or _agent_in(module, sources.given)):
        raise ValueError(f"{sources.given} defines no {name}")
    return resolve(game, getattr(module, name), f"{sources.given}:{name}", roles=roles)


class NoAgent(ValueError):
    pass


def _agent_in(module: ModuleType, path: Path) -> str:
    """The name of a file's agent: `agent` or `Agent`, or its one class with `move` that has no subclass, or
    `move`."""
    everything = vars(module)
    own = {
        name: each
        for name, each in everything.items()
        if isinstance(each, type) and _moves(each) and each.__module__ == module.__name__
    }
    last = [name for name, each in own.items() if not set(each.__subclasses__()) & {*own.values()}]
    agent = everything.get("agent")
    is_agent = isinstance(agent, ReportingAgent | Ensemble) or (
        _moves(agent) and not inspect.ismodule(agent)
    )
    names = ["agent"] * is_agent or ["Agent"] * ("Agent" in last) or last
    names = names or [name for name in ("Agent", "move") if name_of(everything.get(name)) == name]
    if len(names) > 1:
        raise ValueError(
            f"{path} defines {' and '.join(names)}: call one Agent, or name it after a colon"
        )
    if not names:
        raise NoAgent(f"{path} defines no agent: it needs a class with move(view)")
    return names[0]


def _moves(found: object) -> bool:
    return hasattr(found, "move") or hasattr(found, "move_all")


def _takes_a_view(found: object) -> bool:
    try:
        return callable(found) and bool(inspect.signature(found).bind(None))
    except TypeError:
        return False
    except ValueError:  # it has no signature to read
        return True
