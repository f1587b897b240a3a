"""Playing by hand in the terminal."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from rich.console import Console

from leprechaun import cell, pacs
from leprechaun._text import printable
from leprechaun.viewer import to_terminal

AnswerT = TypeVar("AnswerT")
CELL_KEYS = ("w", "e", "nw", "ne", "sw", "se")
PACS_KEYS = ("n", "e", "s", "w", "stop", "mn", "me", "ms", "mw")


class Human:
    def __init__(self, console: Console) -> None:
        self.say = console.print

    def ask(self, prompt: str, read: Callable[[str], AnswerT]) -> AnswerT:
        """Asks until `read` accepts the answer."""
        while True:
            self.say(f"{prompt} > ", end="")
            line = sys.stdin.readline()
            if not line or line.strip().lower() in ("q", "quit"):
                self.say("\nYou left the game.")
                raise SystemExit(0)
            try:
                return read(line.rstrip("\r\n"))
            except ValueError as error:
                self.say(printable(str(error)))


def _choose(word: str, keys: tuple[str, ...], legal: Any) -> int:
    """By its key or by its number."""
    options = {
        key: index for index in np.flatnonzero(legal).tolist() for key in (keys[index], str(index))
    }
    if word.strip().lower() not in options:
        raise ValueError(f"{word!r} is not one of the legal moves")
    return int(options[word.strip().lower()])


def _row(title: str, values: Any, form: str = "") -> str:
    return f"{title:<10}" + "".join(f"{value:>8{form}}" for value in values)


class CellHuman(Human):
    def move(self, view: cell.View) -> int:
        self.say(to_terminal(view), crop=False)
        self.say(
            f"Turn {view.turn + 1} of {view.max_turns}. "
            f"You are {view.player}, and need {4 * view.marbles} of each colour."
        )
        self.say(_row("", cell.COLORS), _row("sack", view.sack), sep="\n")
        colors, legal = view.map.colors, view.legal_moves()
        ways = [
            f"{CELL_KEYS[way]} ({cell.COLORS[colors[tuple(np.add(view.position, cell.STEPS[way]))]]})"
            for way in np.flatnonzero(legal)
        ]
        return self.ask(
            f"Move: {', '.join(ways)}, or q", lambda line: _choose(line, CELL_KEYS, legal)
        )

    def trade(self, view: cell.View, rates: Any) -> tuple[Any, Any]:
        give, request = suggested = cell.bot("planner").trade(view, rates)
        self.say(
            "A leprechaun!",
            _row("", cell.COLORS),
            _row("rates", rates, ".3f"),
            _row("sack", view.sack),
            sep="\n",
        )
        self.say(_row("suggested", view.sack - give + request))

        def read(line: str) -> tuple[Any, Any]:
            words = line.replace(",", " ").lower().split()
            if words in ([], ["y"], ["yes"]):
                return suggested
            if words in (["n"], ["no"]):
                return [0] * 6, [0] * 6
            if len(words) != 6 or not all(word.isdecimal() and len(word) < 16 for word in words):
                raise ValueError("expected six whole numbers: the sack that you want")
            change = np.array(list(map(int, words))) - view.sack
            trade = np.maximum(-change, 0), np.maximum(change, 0)
            # The rules judge it, in an imagined game.
            game = view.imagine(0)
            game.trade(
                {
                    player: trade if player == view.player else ([0] * 6, [0] * 6)
                    for player in game.offers
                }
            )
            if game.status[view.player] == "disqualified":
                raise ValueError(f"that is worth {rates @ change:.2f} more than your sack")
            return trade

        return self.ask("Enter to accept, n for no trade, or the six numbers that you want", read)


class PacsHuman(Human):
    def move(self, view: pacs.View) -> tuple[int, str | None]:
        self.say(to_terminal(view), crop=False)
        self.say(
            f"Turn {view.turn + 1}, white {view.score[0]}, black {view.score[1]}. Dots are out of sight."
        )
        for sender, message in view.messages.items():
            self.say(f"{sender} says {message!r}")
        self.say(
            f"You are {view.name} at {view.position}, "
            f"carrying {view.load}, with {view.moves_left} moves left."
        )
        legal = view.legal_actions()

        def read(line: str) -> tuple[int, str | None]:
            word, _, message = line.lstrip().partition(" ")
            message = message.rstrip()
            if message and not (
                view.can_talk and len(message) <= 3 and message.isascii() and message.isprintable()
            ):
                raise ValueError("you may send one message in a go, of up to 3 plain characters")
            return _choose(word or "stop", PACS_KEYS, legal), message.ljust(3) if message else None

        keys = ", ".join(PACS_KEYS[action] for action in np.flatnonzero(legal))
        hints = (
            "; m leaves a mine" * bool(legal[5:].any()) + "; a message may follow" * view.can_talk
        )
        return self.ask(f"Move: {keys} (Enter stops{hints}), or q", read)
