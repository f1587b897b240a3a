"""Playing CELL by hand in the terminal."""

from typing import Any

import numpy as np

from leprechaun.cell._native import COLORS, STEPS, Bot, View
from leprechaun.cell._trades import trade_to
from leprechaun.cli._human import Human, choose
from leprechaun.viewer import to_terminal

KEYS = ("w", "e", "nw", "ne", "sw", "se")


def _row(title: str, values: Any) -> str:
    return f"{title:<10}" + "".join(f"{value:>10}" for value in values)


class CellHuman(Human):
    def move(self, view: View) -> int:
        self.say(to_terminal(view), crop=False)
        self.say(
            f"Turn {view.turn + 1} of {view.max_turns}. "
            f"You are {view.player}, and need {view.goal} of each colour."
        )
        self.say(_row("", COLORS), _row("sack", view.sack), sep="\n")
        colors, legal = view.map.colors, view.legal_moves()
        ways = [
            f"{KEYS[way]} ({COLORS[colors[tuple(np.add(view.position, STEPS[way]))]]})"
            for way in np.flatnonzero(legal)
        ]
        return self.ask(f"Move: {', '.join(ways)}, or q", lambda line: choose(line, KEYS, legal))

    def trade(self, view: View, rates: Any) -> tuple[Any, Any]:
        give, request = suggested = Bot("planner").trade(view, rates)
        self.say("A leprechaun!", _row("", ["sack", "suggested"]) + "  rate", sep="\n")
        wanted = view.sack - give + request
        for color, *counts, rate in zip(COLORS, view.sack, wanted, rates.tolist(), strict=True):
            self.say(f"{_row(color, counts)}  {rate}")

        def read(line: str) -> tuple[Any, Any]:
            words = line.replace(",", " ").lower().split()
            if words in ([], ["y"], ["yes"]):
                return suggested
            if words in (["n"], ["no"]):
                return [0] * 6, [0] * 6
            if len(words) != 6 or not all(word.isdecimal() and len(word) < 16 for word in words):
                raise ValueError("expected six whole numbers: the sack that you want")
            return trade_to(view, list(map(int, words)))

        return self.ask("Enter to accept, n for no trade, or the six numbers that you want", read)
