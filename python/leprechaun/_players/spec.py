"""The text that names a player, parsed once. Parsing runs no code."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from leprechaun._config.one_of import as_one_of, is_one_of
from leprechaun._games import Description
from leprechaun._players.ensembles import Ensemble, each_member, read_ensemble
from leprechaun._runs.record import RUN


class Spec(NamedTuple):
    text: str
    kind: Literal["strategy", "policy", "run", "file", "scheme", "lineup"]
    source: str
    """A strategy's name, a path, or `SCHEME:NAME`."""
    settings: tuple[tuple[str, str], ...] = ()
    """A file has the `name` of what it defines, and a lineup its `messages`."""
    roles: "tuple[Spec, ...]" = ()
    """The member of a lineup for each role."""

    def get(self, name: str) -> str | None:
        return dict(self.settings).get(name)

    @property
    def runs_code(self) -> bool:
        """Whether loading it runs a user's code, or calls a server."""
        own = self.kind in ("file", "scheme") or self.get("network") is not None
        return own or any(member.runs_code for member in self.roles)


SCHEMES: dict[str, Callable[[Spec], object]] = {}
"""By scheme, what makes the agent that `SCHEME:NAME` stands for."""


def parse(game: Description, given: str | os.PathLike[str]) -> Spec:
    text = os.fspath(given)
    if isinstance(given, str) and (team := read_ensemble(game.roles, text)):
        parsed = each_member(team, lambda member: parse(game, str(member)))
        assert isinstance(parsed, Ensemble)
        return Spec(text, "lineup", text, (("messages", team.speech[0]),), parsed.members)
    # A path, an address and a model's name may have colons of their own.
    source, *parts = re.split(r":(\w+)=", text)
    names, (head, colon, _) = parts[::2], source.strip().partition(":")
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{source}: {twice[0]} is set twice")
    spec = Spec(text, "strategy", source, tuple(zip(names, parts[1::2], strict=True)))
    if isinstance(given, str) and head.strip() in game.strategies:
        return spec
    if colon and head in SCHEMES:
        return spec._replace(kind="scheme", source=source.strip())
    if source and os.path.isfile(Path(source, RUN)):
        return spec._replace(kind="run")
    if file := re.fullmatch(r"(.*\.py)(?::(\w+))?", text, re.DOTALL):
        return Spec(text, "file", file[1], (("name", file[2]),) if file[2] else ())
    return spec._replace(kind="policy") if ".safetensors" in source else spec


def spec_of(game: Description, given: object) -> Spec | None:
    """Parses a player's name. Returns `None` for a player that is an object."""
    return parse(game, given) if isinstance(given, str | os.PathLike) else None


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
