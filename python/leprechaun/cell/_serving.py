"""What the page of a person who plays CELL gets. All of it comes from the person's view."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from leprechaun._games import Outcome
from leprechaun._parts import Played
from leprechaun.cell._native import DIRECTIONS, STEPS, Bot, View, best_trade

EXITS = {"won": "has reached the goal", "stuck": "is stuck", "disqualified": "has forfeited"}
COLLISIONS = {"scare": "the leprechaun fled", "lottery": "won the lottery for the trade"}


def lesson(settings: Mapping[str, Any]) -> list[str]:
    marbles, is_lottery = settings["marbles"], settings["collision"] == "lottery"
    return [
        f"You start with {marbles} marbles of each of six colours. Be the first to own "
        f"{settings['goal'] * marbles} of every colour, within {settings['max_turns']} turns.",
        "Each step costs one marble of the colour that you step on. With none to pay, you are stuck.",
        "Reach a leprechaun, a green hat, and it offers to trade. If a rival arrives with you, "
        + ("a lottery decides who trades." if is_lottery else "it flees."),
        "A colour's rate is the price of one such marble, and the worth of some marbles is the sum of their "
        "rates. You may swap marbles for others that are worth no more.",
        "So sell dear colours and buy cheap ones, but keep enough of each for your next walk.",
        "Click or tap a marked cell to step there, or press W, E, A, D, Z or X, which lie round S. "
        "Enter accepts the trade that is shown.",
    ]


def first_player(side: int) -> int:
    return side


def shown(view: View) -> dict[str, Any]:
    moves = [
        {"action": name, "cell": np.add(view.position, step).tolist(), "isLegal": bool(legal)}
        for name, step, legal in zip(DIRECTIONS, STEPS, view.legal_moves(), strict=True)
    ]
    return {
        "turn": min(view.turn + 1, view.max_turns),
        "maxTurns": view.max_turns,
        "player": view.player,
        "cells": [cell if min(cell) >= 0 else None for cell in view.positions.tolist()],
        "status": view.status,
        "leprechauns": view.leprechauns.tolist(),
        "sack": view.sack.tolist(),
        "goal": view.goal,
        "moves": moves,
        "offer": None if view.rates is None else _offer(view, view.rates),
    }


def _offer(view: View, rates: Any) -> dict[str, Any]:
    """The suggestion is `planner`'s trade, as the numbers to keep that lead to it."""
    wanted = preview(view, Bot("planner").trade(view, rates))["sack"]
    for reserves in ([min(count, view.marbles) for count in wanted], wanted):
        suggested = preview(view, best_trade(view.sack, rates, reserves, **view.settings))
        if suggested["sack"] == wanted:
            break
    return {"rates": rates.tolist(), "suggested": suggested, "reserves": reserves}


def preview(view: View, answer: Any) -> dict[str, Any]:
    if (rates := view.rates) is None:
        return {}
    give, request = answer
    sack = view.sack - give + request
    return {
        "sack": sack.tolist(),
        "given": float(rates @ give),
        "received": float(rates @ request),
        "wins": bool(sack.min() >= view.goal),
    }


def ending(outcomes: Sequence[Outcome], side: int) -> str:
    rank, status, turn, *_ = outcomes[side]
    cause = {
        "won": f"You reached the goal in turn {turn}. ",
        "playing": "Time ran out. ",
        "stuck": "You got stuck, with no marble to pay for any step. ",
    }.get(status, "")
    if len(outcomes) == 1:
        return cause.strip()
    is_shared = sum(each.rank == rank for each in outcomes) > 1
    suffix = "th" if 10 < rank % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{cause}You came {'joint ' * is_shared}{rank}{suffix} of {len(outcomes)}."


class Narrator:
    def __init__(self) -> None:
        self.marks: dict[str, Any] = {"earlier": []}

    def follow(self, before: View, played: Played | None, after: View) -> Iterator[str]:
        if before.rates is None:
            self.marks = {"earlier": before.positions.tolist()}
            if after.rates is None and list(after.position) in before.leprechauns.tolist():
                yield f"A rival arrived with you, and {COLLISIONS[after.settings['collision']]}."
        for seat, (was, now) in enumerate(zip(before.status, after.status, strict=True)):
            if seat != after.player and now != was:
                yield f"Player {seat} {EXITS[now]}."
