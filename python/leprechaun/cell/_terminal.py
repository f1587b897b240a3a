"""CELL as coloured text."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from leprechaun.cell._native import Game, Map, View
from leprechaun.viewer._palette import DARK, LETTERS, LIGHT, MARBLES, ON_MARBLES

Cell = tuple[int, int]
ENDS = {
    "won": "won",
    "playing": "out of time",
    "stuck": "stuck",
    "disqualified": "forfeited",
}


def draw(thing: Map | Game | View) -> Text:
    return (
        _hexagon(thing, {}) if isinstance(thing, Map) else _hexagon(thing.map, _cell_pieces(thing))
    )


def describe(game: Game | View) -> list[str]:
    """The state, a line at a time. A view has only its own sack and offer."""
    if isinstance(game, Game):
        sacks, offers = dict(enumerate(game.sacks)), game.offers
    else:
        sacks = {game.player: game.sack}
        offers = {game.player: game.rates} if game.rates is not None else {}
    lines = [f"turn {game.turn}, goal {game.goal}"]
    for player, (status, (row, col)) in enumerate(
        zip(game.status, game.positions.tolist(), strict=True)
    ):
        words = [
            f"{letter}{count}"
            for letter, count in zip(LETTERS, sacks.get(player, []), strict=False)
        ]
        words += [status] + [f"at ({row}, {col})"] * (row >= 0)
        if player in offers:
            # In full, since a trade that is legal at rounded rates may not be at the true ones.
            words += ["with the rates", *map(str, offers[player].tolist())]
        lines.append(f"{player}: {' '.join(words)}")
    cells = ", ".join(f"({row}, {col})" for row, col in game.leprechauns.tolist())
    return [*lines, f"leprechauns at {cells}"] if cells else lines


def results(game: Game, names: Sequence[str], forfeits: Mapping[int, str]) -> list[list[str]]:
    turns = [turn or "-" for turn in game.exit_turn]
    ends = [
        "finished" if status == "won" and rank > 1 else ENDS[status]
        for status, rank in zip(game.status, game.ranks(), strict=True)
    ]
    marbles = game.sacks.sum(axis=1)
    rows = zip(game.ranks(), range(len(names)), names, ends, turns, marbles, strict=True)
    return [["rank", "seat", "player", "status", "turn", "marbles"]] + [
        list(map(str, row)) for row in sorted(rows)
    ]


def last_turn(game: Game, side: int) -> int:
    return game.exit_turn[side] or game.turn


def viewer_of(view: View) -> str:
    return f"player {view.player}"


def _cell_pieces(game: Game | View) -> dict[Cell, str]:
    """`$` is a leprechaun, a number a player, and `+` several."""
    pieces: dict[Cell, str] = dict.fromkeys(map(tuple, game.leprechauns.tolist()), "$")
    for player, (row, col) in enumerate(game.positions.tolist()):
        pieces[row, col] = str(player) if pieces.get((row, col), "$") == "$" else "+"
    return pieces


def _hexagon(board: Map, pieces: dict[Cell, str]) -> Text:
    text = Text(no_wrap=True, end="")
    for row, colors in enumerate(board.colors.tolist()):
        text.append("  " * abs(row - board.side + 1))
        for col, color in enumerate(colors):
            if color < 0:
                continue
            ground = f"{ON_MARBLES[color]} on {MARBLES[color]}"
            if piece := pieces.get((row, col)):
                text.append(LETTERS[color], ground).append(
                    f"{piece:^3}", DARK if piece == "$" else LIGHT
                )
            else:
                text.append(f" {LETTERS[color]}  ", ground)
        text.append("\n")
    return text
