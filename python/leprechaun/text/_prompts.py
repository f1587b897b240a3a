"""What a model is told, and what is made of its reply. Each game's `_prompts.py` has the rest."""

from typing import Any

from leprechaun._games import game_of
from leprechaun._parts import Order, Prompts
from leprechaun.text._replies import action_in

VERSION = 1
"""Of the prompts. It changes with any of their words, since results depend on those."""
HOW_TO_REPLY = (
    "Think as much as you like, and end your reply with one line: ACTION: and then exactly one action.\n"
    "Only the last such line counts. "
    "If no reply of yours can be used, a legal choice is drawn at random for you."
)


def prompts_for(view: Any) -> Prompts:
    game = game_of(view)
    if not isinstance(view, game.View):
        raise TypeError(f"expected a player's view, not a {type(view).__name__}")
    return game.prompts


def rules(view: Any) -> str:
    """The rules with this game's numbers, its board, and how to reply. They hold for the whole game."""
    return f"{prompts_for(view).rules(view)}\n\n{HOW_TO_REPLY}"


def describe(view: Any) -> str:
    """All that the view shows of this moment, and every legal choice."""
    return prompts_for(view).describe(view)


def parse(view: Any, reply: str) -> Any:
    """The reply's action, as an agent would answer it. For a whole go in PACS, that is its first move.

    Raises:
        ValueError: With a reason that is fit to show to the model.
    """
    return order_in(view, reply).answer


def order_in(view: Any, reply: str) -> Order:
    if not isinstance(reply, str):
        raise TypeError(f"a reply is text, not {type(reply).__name__}")
    prompts = prompts_for(view)
    return prompts.read(view, action_in(reply, prompts.choices(view)))


def objection(reason: str) -> str:
    return f"That reply cannot be used: {reason}. End your reply with ACTION: and one legal action."
