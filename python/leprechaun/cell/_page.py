"""A replay as the data of its page. All that needs a rule is worked out here, and the page only draws.

Frame `n` shows the board after turn `n`, and holds that turn's events and decisions.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from leprechaun._text import printable
from leprechaun.cell._native import COLORS, DIRECTIONS, STEPS, Game, Map
from leprechaun.cell._terminal import results
from leprechaun.cell._ways import Cell, beside
from leprechaun.viewer._adviser import Adviser
from leprechaun.viewer._recorded import Recorded, taped

Record = dict[str, Any]
ILLEGAL = "illegal play"
"""How the reason for a forfeit begins if the rules gave it. The tape tells more about those."""


def board(board: Map) -> Record:
    title = f"CELL on {board.name or 'an unnamed map'}"
    return {"title": title, "colors": board.colors.tolist(), "colorNames": COLORS}


def data(replay: Recorded, names: list[str], adviser: Adviser | None) -> Record:
    positions, tape = replay.positions(), taped(replay)
    game: Game = next(positions)
    players = [f"{name} ({seat})" for seat, name in enumerate(names)]
    cells = list(map(tuple, game.positions.tolist()))
    frames, events, decisions = [_frame(game, cells, 0)], list[Record](), []
    for after in positions:
        turn = game.turn + 1
        trades = {
            player: (rates.tolist(), *next(tape)["trade"]) for player, rates in game.offers.items()
        }
        moves = [] if trades else next(tape)["moves"]
        for player, (move, legal) in enumerate(zip(moves, game.legal_moves(), strict=False)):
            if move is not None and legal[move]:
                cells[player] = beside(cells[player], move)
        if adviser:
            decisions += (
                _trades_advised(adviser, game, trades)
                if trades
                else _moves_advised(adviser, game, moves)
            )
        frames[turn:] = [_frame(after, cells, turn)]
        events += _events(after, cells, turn, trades, replay.forfeits, players)
        game = after
    # Whoever cannot move is stuck in the next turn, which may be one that nobody plays.
    if len(frames) in game.exit_turn:
        frames.append(_frame(game, cells, len(frames)))
    return {
        **board(game.map),
        "goal": game.goal,
        "maxTurns": game.max_turns,
        "players": players,
        "actions": DIRECTIONS,
        "steps": STEPS,
        "frames": frames,
        "turns": list(range(len(frames))),
        "exits": [[status, turn] for status, turn in zip(game.status, game.exit_turn, strict=True)],
        "ranks": game.ranks() if game.phase == "over" else None,
        "results": results(game, names, replay.forfeits) if game.phase == "over" else None,
        "events": events,
        "decisions": decisions,
    }


def _frame(game: Game, cells: Sequence[Cell], turn: int) -> Record:
    """One frame of the page. Players who leave in this turn are still shown."""
    return {
        "cells": [
            cell if (left or turn) >= turn else None
            for cell, left in zip(cells, game.exit_turn, strict=True)
        ],
        "leprechauns": game.leprechauns.tolist(),
        "sacks": game.sacks.tolist(),
    }


def _events(
    game: Game,
    cells: Sequence[Cell],
    turn: int,
    trades: dict[int, Any],
    forfeits: dict[int, str],
    names: list[str],
) -> Iterator[Record]:
    collided: dict[Cell, list[int]] = {}
    for event in game.events:
        if event["kind"] == "collided":
            collided.setdefault(tuple(event["position"]), []).append(event["player"])
    for cell, players in collided.items():
        who = _listed([names[seat] for seat in players])
        text = f"{who} collide at {cell}, and scare the leprechaun"
        if game.settings["collision"] == "lottery":
            text = f"{who} lose{'s' * (len(players) == 1)} the lottery for the leprechaun at {cell}"
        yield {"frame": turn, "kind": "collision", "players": players, "text": text}
    for event in (event for event in game.events if event["kind"] != "collided"):
        player = event["player"]
        when = turn if event["kind"] == "traded" else game.exit_turn[player]
        kind, text = _describe(game, event, cells[player], trades.get(player))
        if kind == "disqualification" and not forfeits.get(player, ILLEGAL).startswith(ILLEGAL):
            text = f"forfeits: {printable(forfeits[player])}"
        record = {
            "frame": when,
            "kind": kind,
            "players": [player],
            "text": f"{names[player]} {text}",
        }
        if kind == "trade":
            rates, give, request = trades[player]
            record |= {
                "rates": rates,
                "change": [got - gave for gave, got in zip(give, request, strict=True)],
            }
        yield record


def _describe(game: Game, event: Record, cell: Cell, trade: Any) -> tuple[str, str]:
    match event:
        case {"kind": "traded"} if trade[1] == trade[2]:
            return "trade", f"makes no trade at {cell}"
        case {"kind": "traded", "gained": gained}:
            return "trade", f"trades at {cell}: {gained:+} marble{'s' * (abs(gained) != 1)}"
        case {"kind": "won"}:
            return "win", f"wins, with at least {game.goal} of every colour"
        case {"kind": "stuck"}:
            return (
                "stuck",
                f"is stuck at {cell}, with no {_listed(_around(game, cell), 'or')} marble to move on",
            )
        case {"reason": "off_board", "direction": direction}:
            why = f"it stepped {direction} off the board from {cell}"
        case {"reason": "no_marble", "color": color}:
            why = f"it stepped onto {color} with no marble of that colour"
        case {"reason": "illegal_trade"}:
            why = _why_illegal(game.sacks[event["player"]].tolist(), *trade)
        case _:
            why = "it made no move"
    return "disqualification", f"is disqualified: {why}"


def _why_illegal(sack: list[int], rates: list[float], give: list[int], request: list[int]) -> str:
    if min(give + request) < 0:
        return "it gave no answer to an offer, or one with a negative number"
    offer = f"it offered {_marbles(give)} for {_marbles(request)}"
    if short := [color for color, gave, had in zip(COLORS, give, sack, strict=True) if gave > had]:
        return f"{offer}, an illegal trade, since it owned less {_listed(short)}"
    gave, asked = (
        sum(rate * count for rate, count in zip(rates, side, strict=True))
        for side in (give, request)
    )
    form = ".2f" if f"{gave:.2f}" != f"{asked:.2f}" else ""
    return f"{offer}, an illegal trade of a value of {gave:{form}} for {asked:{form}}"


def _around(game: Game, cell: Cell) -> list[str]:
    colors = game.map.colors
    near = [beside(cell, direction) for direction in range(len(STEPS))]
    found = {int(colors[each]) for each in near if 0 <= min(each) <= max(each) < len(colors)}
    return [name for color, name in enumerate(COLORS) if color in found]


def _listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _marbles(counts: Sequence[int]) -> str:
    return _listed(
        [f"{count} {color}" for count, color in zip(counts, COLORS, strict=True) if count]
        or ["nothing"]
    )


def _moves_advised(adviser: Adviser, game: Game, moves: list[int | None]) -> list[Any]:
    (advised,) = adviser.actions(game)
    return [
        [game.turn + 1, player, move, advice, adviser.probabilities(game.view(player))]
        for player, (move, advice) in enumerate(zip(moves, advised["moves"], strict=True))
        if advice is not None
    ]


def _trades_advised(adviser: Adviser, game: Game, trades: dict[int, Any]) -> list[Any]:
    def sack_after(player: int, give: Sequence[int], request: Sequence[int]) -> str:
        counts = zip(game.sacks[player].tolist(), give, request, strict=True)
        return f"a trade to {_marbles([had - gave + got for had, gave, got in counts])}"

    return [
        [
            game.turn + 1,
            player,
            sack_after(player, give, request),
            sack_after(player, *advised["trade"]),
            None,
        ]
        for (player, (_, give, request)), advised in zip(
            trades.items(), adviser.actions(game), strict=True
        )
    ]
