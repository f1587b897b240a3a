"""What the page of a person who plays CELL gets. All of it comes from the person's view."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from leprechaun.cell._native import DIRECTIONS, STEPS, Bot, View


def lesson(settings: Mapping[str, Any]) -> list[str]:
    marbles, is_lottery = settings["marbles"], settings["collision"] == "lottery"
    return [
        f"You start with {marbles} marbles of each of six colours. Be the first to own "
        f"{settings['goal'] * marbles} of every colour, within {settings['max_turns']} turns.",
        "Each step costs one marble of the colour that you step on. With none to pay, you are stuck.",
        "Reach a leprechaun, a green hat, and it offers to trade. If a rival arrives with you, "
        + ("a lottery decides who trades." if is_lottery else "it flees."),
        "Sell dear colours and buy cheap ones, but keep enough of each for your next walk.",
        "Click or tap a marked cell to step there, or press W, E, A, D, Z or X, which lie round S.",
    ]


def first_player(side: int) -> int:
    return side


def shown(view: View) -> dict[str, Any]:
    moves = [
        {"action": name, "cell": np.add(view.position, step).tolist(), "isLegal": bool(legal)}
        for name, step, legal in zip(DIRECTIONS, STEPS, view.legal_moves(), strict=True)
    ]
    offer = None
    if (rates := view.rates) is not None:
        suggested = preview(view, Bot("planner").trade(view, rates))
        reserves = [min(count, view.marbles) for count in suggested["sack"]]
        offer = {"rates": rates.tolist(), "suggested": suggested, "reserves": reserves}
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
        "offer": offer,
    }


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
