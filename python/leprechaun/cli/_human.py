"""Playing by hand in the terminal."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from rich.console import Console

from leprechaun._text import printable

AnswerT = TypeVar("AnswerT")


class Human:
    def __init__(self, console: Console) -> None:
        self.say = console.print
        self.has_left = False

    def ask(self, prompt: str, read: Callable[[str], AnswerT]) -> AnswerT:
        """Asks until `read` accepts the answer. Leaving raises `SystemExit`."""
        while not self.has_left:
            self.say(f"{prompt} > ", end="")
            line = sys.stdin.readline()
            if not line or line.strip().lower() in ("q", "quit"):
                self.say("\nYou left the game.")
                break
            try:
                return read(line.rstrip("\r\n"))
            except ValueError as error:
                self.say(printable(str(error)))
        raise SystemExit(0)


def choose(word: str, keys: tuple[str, ...], legal: Any) -> int:
    """Reads a choice that is named by its key or by its number."""
    options = {
        key: index for index in np.flatnonzero(legal).tolist() for key in (keys[index], str(index))
    }
    if word.strip().lower() not in options:
        raise ValueError(f"{word!r} is not one of the legal moves")
    return int(options[word.strip().lower()])
