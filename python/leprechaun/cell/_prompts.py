"""CELL as text. A change of any word, here or in `rules.txt`, needs a new `text.VERSION`."""

from collections.abc import Iterable
from importlib.resources import files

from leprechaun._parts import Order
from leprechaun.cell._native import COLORS, DIRECTIONS, STEPS, Game, View, best_trade
from leprechaun.cell._trades import trade_to
from leprechaun.cell._ways import Cell, beside, distance
from leprechaun.text._replies import Illegal, Unreadable, numbers, plain, quoted

PASS = ""
STUCK = -0.5
"""The lowest reward of a game that is played to its end."""
WAYS = {
    spelling: way
    for way, name in enumerate(DIRECTIONS)
    for spelling in (name.replace("_", " "), name.replace("_", ""))
}
COLLISIONS = {"scare": "nobody trades", "lottery": "one of them, drawn by lot, gets the offer"}
RULES = (files(__package__) / "rules.txt").read_text(encoding="utf-8").strip()


def rules(view: View) -> str:
    steps = zip(DIRECTIONS, STEPS, strict=True)
    rows = (
        ", ".join(f"{col} {COLORS[color]}" for col, color in enumerate(colors) if color >= 0)
        for colors in view.map.colors.tolist()
    )
    return RULES.format(
        player=view.player,
        players=len(view.status),
        leprechauns=len(view.leprechauns),
        marbles=view.marbles,
        colors=", ".join(COLORS),
        goal=view.goal,
        max_turns=view.max_turns,
        max_rate=f"{view.settings['max_rate']:.15g}",
        collision=COLLISIONS[view.settings["collision"]],
        steps="\n".join(f"- {name}: row {row:+}, col {col:+}" for name, (row, col) in steps),
        board="\n".join(f"row {row}: {cells}" for row, cells in enumerate(rows)),
    )


def describe(view: View) -> str:
    here, status = view.position, view.status
    cells = [(row, col) for row, col in view.positions.tolist()]
    others = [seat for seat in range(len(status)) if seat != view.player]
    rivals = [cells[seat] for seat in others if status[seat] == "playing"]
    lines = [
        f"Turn {min(view.turn + 1, view.max_turns)} of {view.max_turns}.",
        f"Your sack: {_by_color(view.sack.tolist())}. You need {view.goal} of each.",
    ]
    for seat in [view.player, *others]:
        where = f"is at {cells[seat]}" if status[seat] == "playing" else f"is out: {status[seat]}"
        lines.append(f"Player {seat}{' (you)' * (seat == view.player)} {where}.")
    if status[view.player] != "playing":
        return "\n".join(lines)
    lines += [_leprechaun(here, (row, col), rivals) for row, col in view.leprechauns.tolist()]
    if (rates := view.rates) is not None:
        worth = f"{sum(map(float, rates * view.sack)):.4f}"
        needed = f"{sum(map(float, rates * view.goal)):.4f}"
        lines += [
            f"The leprechaun here offers these rates: {_by_color(rates.tolist())}.",
            f"Your sack is worth about {worth}, and a winning sack about {needed}.",
            "Legal actions: keep and six numbers, or sack and six numbers.",
        ]
    elif legal := choices(view):
        lines.append("Legal actions:")
        for name in legal:
            cell = beside(here, DIRECTIONS.index(name))
            color = view.map.colors[cell]
            lines.append(f"- {name}: to {cell}, for 1 of your {view.sack[color]} {COLORS[color]}")
    return "\n".join(lines)


def _by_color(values: Iterable[float]) -> str:
    return ", ".join(f"{color} {value}" for color, value in zip(COLORS, values, strict=True))


def _leprechaun(here: Cell, cell: Cell, rivals: list[Cell]) -> str:
    if not (steps := distance(here, cell)):
        return f"A leprechaun is at {cell}, with you."
    nearer = [
        name for way, name in enumerate(DIRECTIONS) if distance(beside(here, way), cell) < steps
    ]
    race = (
        f" The nearest rival's distance is {min(distance(each, cell) for each in rivals)}."
        if rivals
        else ""
    )
    return f"A leprechaun is at {cell}, at distance {steps}, by {' or '.join(nearer)}.{race}"


def choices(view: View) -> list[str]:
    if view.rates is not None:
        return [" ".join(["sack", *map(str, view.sack)])]
    return [name for name, legal in zip(DIRECTIONS, view.legal_moves(), strict=True) if legal]


def read(view: View, action: str) -> Order:
    words = plain(action)
    verb, rest = words[:4], words[4:]
    if words in WAYS:
        return Order(_step(view, WAYS[words]))
    if verb not in ("keep", "sack") or rest[:1].isalpha():
        wanted = "one direction" if view.rates is None else "keep or sack, and six numbers"
        raise Unreadable(f"{quoted(action)} is not one action: expected {wanted}")
    counts = numbers(rest, len(COLORS))
    if (rates := view.rates) is None:
        raise Illegal("you have no offer now, so name a direction")
    try:
        if verb == "keep":
            return Order(best_trade(view.sack, rates, counts, **view.settings))
        return Order(trade_to(view, counts))
    except ValueError as error:
        raise Illegal(error) from None


def _step(view: View, way: int) -> int:
    if view.legal_moves()[way]:
        return way
    if view.rates is not None:
        raise Illegal("you have an offer, so answer with keep or sack, and six numbers")
    if view.phase != "move" or view.status[view.player] != "playing":
        raise Illegal("it is not your move")
    cell, colors = beside(view.position, way), view.map.colors
    if not 0 <= min(cell) <= max(cell) < len(colors) or colors[cell] < 0:
        raise Illegal(f"{DIRECTIONS[way]} leads off the board")
    raise Illegal(f"{DIRECTIONS[way]} costs a {COLORS[colors[cell]]} marble, and you have none")


def player(view: View) -> int:
    return view.player


def moment(view: View) -> tuple[int, int]:
    return view.turn, view.phase == "trade"


def is_new(view: View) -> bool:
    return False


def reward(game: Game, side: int) -> float:
    """The score whose changes the environment pays as `progress`."""
    if game.status[side] == "won":
        return 1 - (game.exit_turn[side] or 0) / (4 * game.max_turns)
    wealth = min(1.0, int(game.sacks[side].sum()) / (len(COLORS) * game.goal))
    return STUCK if game.status[side] == "stuck" else wealth / 2


def reward_for_quitting(view: View) -> float:
    return STUCK - (1 - view.turn / view.max_turns) / 2
