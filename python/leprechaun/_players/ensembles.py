"""Teams whose roles have different players."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from leprechaun._config.one_of import OneOf, as_one_of, is_one_of
from leprechaun._native import unknown

PlayerT = TypeVar("PlayerT")
SPEECH = ("keep", "scramble", "mute")
"""What may become of a player's messages. Each overrides those before it."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`members` and `speech` go by role. One object may have several roles."""

    name: str
    members: tuple[Any, ...]
    speech: tuple[str, ...]


def is_text(ensemble: Ensemble) -> bool:
    """Whether the ensemble can be made again from its name alone."""
    return all(isinstance(member, str | os.PathLike) for member in ensemble.members)


def assemble(
    roles: Sequence[str], default: Any, parts: Mapping[str, Any], name_of: Callable[[Any], str]
) -> Ensemble:
    """`parts` holds the players of some roles, and perhaps `messages`."""
    if strays := [part for part in parts if part not in (*roles, "messages")]:
        raise ValueError(unknown("part of a lineup", strays[0], (*roles, "messages")))
    if (messages := parts.get("messages", "keep")) not in SPEECH:
        raise ValueError(f"messages must be one of {', '.join(SPEECH)}, not {messages!r}")
    names = [f"{part}={name_of(player)}" for part, player in parts.items()]
    members = tuple(parts.get(role, default) for role in roles)
    return Ensemble("+".join([name_of(default), *names]), members, (messages,) * len(roles))


def read_ensemble(roles: Sequence[str], text: str) -> Ensemble | None:
    """Reads `DEFAULT+ROLE=PLAYER+...+messages=...`. Returns `None` for text of another form."""
    default, *rest = (part.strip() for part in re.split(r"\+\s*(\w+)\s*=", text))
    if not (roles and rest) or os.path.exists(text):
        return None
    if len(parts := dict(zip(rest[::2], rest[1::2], strict=True))) < len(rest) // 2:
        raise ValueError(f"{text} gives one of its parts twice")
    return assemble(roles, default, parts, str)


def members_of(player: Any) -> tuple[Any, ...]:
    """A player's members, also those of each choice of a `OneOf`, or of each player in a list."""
    if isinstance(player, OneOf | list):
        listed = player.choices if isinstance(player, OneOf) else player
        return tuple(member for each in listed for member in members_of(each))
    return player.members if isinstance(player, Ensemble) else (player,)


def each_choice(given: Any, change: Callable[[Any], Any]) -> Any:
    if not is_one_of(given):
        return change(given)
    one_of = as_one_of(given)
    return OneOf(map(change, one_of.choices), one_of.weights)


def each_member(player: Any, change: Callable[[Any], PlayerT]) -> PlayerT | Ensemble:
    """Changes a player, or each member of an ensemble once. A member that is an ensemble itself gives
    way to its own member for the role."""
    if not isinstance(player, Ensemble):
        return change(player)
    distinct = {id(member): member for member in player.members}
    changed = {key: change(member) for key, member in distinct.items()}
    members: list[Any] = [changed[id(member)] for member in player.members]
    speech = list(player.speech)
    for role, inner in enumerate(members):
        if isinstance(inner, Ensemble):
            members[role] = inner.members[role]
            speech[role] = max(speech[role], inner.speech[role], key=SPEECH.index)
    return Ensemble(player.name, tuple(members), tuple(speech))
