"""What the operator of a server decides, and what of that a visitor may see."""

import functools
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from leprechaun._games import Description
from leprechaun._players.spec import Spec, parse
from leprechaun._text import printable

IDLE_MINUTES = 30


class Refusal(Exception):
    """Its reason is shown to a visitor, so it names no path or address."""

    def __init__(self, status: int, reason: str, participant: str | None = None) -> None:
        super().__init__(reason)
        self.status, self.participant = status, participant


@dataclass(frozen=True)
class Service:
    """The options of `leprechaun serve`. No page can change them."""

    game: Description
    settings: Mapping[str, Any]
    adviser: str
    log: Path | None
    first_seed: int | None
    most_games: int

    @functools.cached_property
    def digest(self) -> str:
        """A logged game can go on only where this is the same."""
        texts = {
            name: value.to_text() if isinstance(value, self.game.Board) else repr(value)
            for name, value in self.settings.items()
        }
        return digest_of(repr([self.game.name, sorted(texts.items())]))

    def public_name(self, player: str) -> str:
        """A player's name without its folders and its settings, which may hold an address."""

        def short(spec: Spec) -> str:
            if spec.kind == "file" and (name := spec.get("name")):
                return name
            return re.sub(r"\.(py|safetensors)$", "", PureWindowsPath(spec.source).name) or "a bot"

        spec = parse(self.game, player)
        return printable(" + ".join(dict.fromkeys(map(short, spec.roles or [spec]))))


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
