"""The log of one person's game: a file of its choices, and its replay so far.

Both are replaced whole after each choice, so neither is ever half written.
"""

import contextlib
import json
import logging
import secrets
import threading
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

from leprechaun._documents import Fields, typed, write_lines
from leprechaun._replay import Replay
from leprechaun._text import printable

DECISIONS = {"format": "leprechaun-decisions", "version": 1}


@dataclass
class Choice:
    turn: int
    player: int | str
    action: str
    seconds: float
    ends_go: bool = True


@dataclass
class Checkpoint:
    """With the seed and the choices, this lets a server play the game again up to where it was."""

    service: str
    """The digest of the server's settings."""
    choices: int = 0
    position: str = ""
    """The digest of the replay's tape after that many choices."""
    answers: list[Fields] = field(default_factory=list)
    """Those of the opponents that Python runs, which may not repeat themselves."""


@dataclass
class Header:
    participant: str | None
    side: int
    seed: int
    began: str
    table: str | None = None
    """The secret part of the game's address."""
    checkpoint: Checkpoint | None = None
    """A game that is over has none."""


def headers_in(folder: Path) -> Iterator[tuple[Path, Header]]:
    """The folder may hold other files too."""
    for path in sorted(folder.glob("*.jsonl")):
        with contextlib.suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
            if DECISIONS.items() <= typed(fields := json.loads(file.readline()), Fields).items():
                yield path, typed(fields, Header)


class GameLog:
    """Without a `path`, it is kept in memory alone."""

    def __init__(self, path: Path | None, header: Header, choices: list[Choice]) -> None:
        self.path, self.header, self.choices = path, header, choices
        self.replay: Replay | None = None
        self.is_over = header.checkpoint is None
        self.is_saved, self._saved_choices = True, len(choices)
        self._lock, self._stamp = threading.Lock(), self._on_disk()

    @classmethod
    def begin(cls, folder: Path | None, header: Header) -> Self:
        return cls(folder and _new_path(folder, header), header, [])

    @classmethod
    def open(cls, path: Path) -> Self:
        header, *choices = map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
        log = cls(path, typed(header, Header), typed(choices, list[Choice]))
        log.replay = Replay.load(path.with_suffix(".json")) if log.is_over else None
        return log

    @property
    def lacks_a_choice(self) -> bool:
        return self.path is not None and self._saved_choices < len(self.choices)

    def save(self, with_replay: bool = True) -> None:
        """A failure is reported once, and leaves `is_saved` false."""
        with self._lock:
            try:
                self._write(with_replay)
            except OSError as error:
                if self.is_saved:
                    report(f"a game could not be logged, and will be tried again: {error}")
                self.is_saved = False
            else:
                self.is_saved |= with_replay

    def _write(self, with_replay: bool) -> None:
        if self.path is None:
            return
        if self._on_disk() not in (None, self._stamp):  # another server has gone on with this game
            self.path = _new_path(self.path.parent, self.header)
        self._write_choices(self.path)
        if with_replay and self.replay:
            self.replay.save(self.path.with_suffix(".json"))
            if self.is_over:
                self.header.checkpoint = None
                self._write_choices(self.path)

    def _write_choices(self, path: Path) -> None:
        choices = list(map(asdict, self.choices))
        write_lines(path, [DECISIONS | asdict(self.header), *choices])
        self._saved_choices, self._stamp = len(choices), self._on_disk()

    def _on_disk(self) -> int | None:
        return self.path.stat().st_mtime_ns if self.path and self.path.exists() else None


def _new_path(folder: Path, header: Header) -> Path:
    began = datetime.fromisoformat(header.began)
    return folder / f"{began:%Y%m%d-%H%M%S}-{secrets.token_hex(4)}.jsonl"


def report(problem: str) -> None:
    """Tells the operator. Unlike `print`, logging does not fail once the terminal has closed."""
    logging.getLogger("leprechaun").error("error: %s", printable(problem))
