"""Playing PACS by hand in the terminal."""

import numpy as np

from leprechaun.cli._human import Human, choose
from leprechaun.pacs._native import View
from leprechaun.viewer import to_terminal

KEYS = ("n", "e", "s", "w", "stop", "mn", "me", "ms", "mw")


class PacsHuman(Human):
    def move(self, view: View) -> tuple[int, str | None]:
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
            return choose(word or "stop", KEYS, legal), message.ljust(3) if message else None

        keys = ", ".join(KEYS[action] for action in np.flatnonzero(legal))
        hints = (
            "; m leaves a mine" * bool(legal[5:].any()) + "; a message may follow" * view.can_talk
        )
        return self.ask(f"Move: {keys} (Enter stops{hints}), or q", read)
