"""PACS as coloured text."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from leprechaun.pacs._description import PACS, TEAMS
from leprechaun.pacs._native import Game, Maze, View
from leprechaun.viewer._palette import APPLE, BONUS, DARK, LIGHT, ROLE_LETTERS, WALL

Cell = tuple[int, int]


def draw(thing: Maze | Game | View) -> Text:
    return (
        _labyrinth(thing, {})
        if isinstance(thing, Maze)
        else _labyrinth(thing.maze, _pacs_pieces(thing))
    )


def describe(game: Game | View) -> list[str]:
    """The state, a line at a time. A view has only what is in its sight."""
    if isinstance(game, Game):
        loads, players, mover = game.loads, game.players, game.to_act
    else:
        loads, mover = {game.name: game.load}, game.name if game.moves_left else None
        players = ({game.name: game.position} if game.position else {}) | game.players
    lines = [f"turn {turn_shown(game)}, white {game.score[0]}, black {game.score[1]}"]
    lines += [f"{mover} has the go, with {game.moves_left} moves left"] * (mover is not None)
    lines += [", ".join(f"{name} at {cell}" for name, cell in players.items())] * bool(players)
    lines += [f"{name} carries {load}" for name, load in loads.items() if load]
    return lines + [f"{name} says {message!r}" for name, message in game.messages.items()]


def turn_shown(game: Game | View) -> int:
    """The turn in progress, counted from 1, or the last. `turn` counts those that are complete."""
    return int(min(game.turn + 1, game.settings["max_turns"]))


def results(game: Game, names: Sequence[str], forfeits: Mapping[int, str]) -> list[list[str]]:
    rows = zip(TEAMS, names, PACS.outcomes(game, forfeits), strict=True)
    return [["team", "player", "score", "result", "turn"]] + [
        [
            team,
            name,
            str(own.score),
            own.status.replace("disqualified", "forfeited"),
            str(turn_shown(game)),
        ]
        for team, name, own in rows
    ]


def last_turn(game: Game, side: int) -> int:
    return turn_shown(game)


def viewer_of(view: View) -> str:
    return view.name


def _pacs_pieces(game: Game | View) -> dict[Cell, Text]:
    """`o` is an apple, `*` a bonus and `x` a mine. `wE` is white's eater, and `+` marks a crowd."""
    pieces: dict[Cell, Text] = {}
    players = game.players
    if isinstance(game, View):
        pieces = {
            (row, col): Text(" . ", WALL)
            for row, col in zip(*(~game.in_sight).nonzero(), strict=True)
        }
        players |= {game.name: game.position} if game.position else {}
    for cells, mark, color in [
        (game.apples, " o ", APPLE),
        (game.bonuses, " * ", BONUS),
        (game.mines, " x ", ""),
    ]:
        pieces |= dict.fromkeys(map(tuple, cells.tolist()), Text(mark, f"bold {color}"))
    for name, position in players.items():
        team, role, *_ = name.split("_")
        crowd = "+" if list(players.values()).count(position) > 1 else " "
        pieces[position] = Text(
            team[0] + ROLE_LETTERS[role] + crowd, LIGHT if team == "white" else DARK
        )
    return pieces


def _labyrinth(maze: Maze, pieces: dict[Cell, Text]) -> Text:
    text = Text(no_wrap=True, end="")
    for row, line in enumerate(maze.to_text().splitlines()):
        for col, char in enumerate(line):
            if row % 2 and col % 2:
                text.append(pieces.get((row // 2, col // 2), f" {char} "))
            else:
                wall = "|" if row % 2 else "---" if col % 2 else "+"
                text.append(wall if char == "#" else " " * len(wall), WALL)
        text.append("\n")
    return text
