"""The one interface of the players that Python runs, and what they declare and report."""

import hashlib
import json
import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from leprechaun._config.one_of import OneOf
from leprechaun._documents import Fields, write_lines
from leprechaun._players.ensembles import Ensemble, members_of

TRANSCRIPT = {"format": "leprechaun-transcript", "version": 1}


class Traits(NamedTuple):
    """What a player declares. The defaults are those of a native one."""

    is_batched: bool = False
    """The player is asked once for all the games that wait for it."""
    interleaves: bool = True
    """Games may go side by side without one memory seeing two of them."""
    needs_main_thread: bool = False
    connections: int = 0
    """If the player waits for a server, how many of its games may do so at once."""
    repeats: bool = True
    """Asking the player again is free, and should give the same answers."""
    is_signed: bool = True
    """`identity` covers all that decides how it plays."""
    identity: tuple[str, ...] = ()
    pinned: str = ""
    """Why the player must stay in one process, if it must."""
    untimed: str = ""
    """Why no time limit can apply to the player, if none can."""
    settings: tuple[Fields, ...] = ()
    counted: tuple[str, ...] = ()
    """The names of the counts in its reports."""


class Report(NamedTuple):
    """What a player has to tell of its games: its settings, what it has counted, and its transcript."""

    settings: Sequence[Fields] = ()
    counts: Mapping[str, int] = {}
    lines: Sequence[Fields] = ()

    @classmethod
    def total(cls, reports: Iterable["Report"]) -> "Report":
        settings, counts, lines = dict[str, Fields](), Counter[str](), list[Fields]()
        for report in reports:
            settings |= {json.dumps(each): each for each in report.settings}
            counts.update(report.counts)
            lines += report.lines
        return cls([*settings.values()], dict(counts), sorted(lines, key=lambda line: line["turn"]))

    def notes(self, name: str) -> list[str]:
        counts = ", ".join(
            f"{count:,} {key.replace('_', ' ')}" for key, count in self.counts.items()
        )
        settings = ", ".join(map(json.dumps, self.settings))
        return [f"{name} is {settings}", f"{name} had {counts}"] if self.settings else []

    def save_transcript(self, path: str | os.PathLike[str]) -> None:
        write_lines(path, [TRANSCRIPT | {"models": self.settings}, *self.lines])


class Seat:
    """A member at the games of one batch. The native code calls it with a list of questions."""

    traits: Traits

    def report(self) -> Report:
        return Report()

    def check(self) -> None:
        """Raises `Lost` if the games that went side by side must be played again one by one."""

    def close(self) -> None:
        """Releases the process that the seat has borrowed, if any."""


class Member(ABC):
    """A player that Python runs. Any player is a native bot, one of these, or an `Ensemble` of both."""

    traits: Traits

    @abstractmethod
    def seat(self, games: int, shared: dict[object, object]) -> Seat:
        """Makes its seat for a batch of `games`. `shared` holds what the members of one team have in
        common."""

    def afresh(self) -> "Member":
        """A version of this member that makes a new object for each game."""
        return self

    def vouch(self, stored: Sequence[Fields]) -> bool | None:
        """Whether it is still the player that reported these settings, or `None` if it cannot tell."""
        return None


def in_python(player: object) -> list[Member]:
    return list(dict.fromkeys(each for each in members_of(player) if isinstance(each, Member)))


def traits_of(player: object) -> Traits:
    """The traits of a team or a mixture, which suit all its members."""
    each = [member.traits for member in in_python(player)]
    return Traits(
        any(one.is_batched for one in each),
        all(one.interleaves for one in each),
        any(one.needs_main_thread for one in each),
        min((one.connections for one in each if one.connections), default=0),
        all(one.repeats for one in each),
        all(one.is_signed for one in each),
        identity=tuple(part for one in each for part in one.identity),
        pinned=max((one.pinned for one in each), default=""),
        untimed=max((one.untimed for one in each), default=""),
        settings=tuple(settings for one in each for settings in one.settings),
        counted=tuple(dict.fromkeys(name for one in each for name in one.counted)),
    )


def identity_of(player: Any) -> object:
    """As JSON, all that is known to decide how it plays."""
    if isinstance(player, OneOf):
        return list(map(identity_of, player.choices)), player.weights
    if isinstance(player, Ensemble):
        return list(map(identity_of, player.members)), player.speech
    if isinstance(player, Member):
        return player.traits.identity, player.traits.settings
    if hasattr(player, "_identity"):  # a bot of any game
        return player._identity, [hashlib.sha256(each).hexdigest() for each in player._weights]
    return player
