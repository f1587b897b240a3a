"""A tournament's leaderboard as a folder of pages, which need no network."""

import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

from leprechaun._files import write_whole
from leprechaun._statistics import Estimate
from leprechaun._text import printable
from leprechaun.viewer._page import ASSETS, to_html
from leprechaun.viewer._recorded import Recorded

MARK = '<meta name="generator" content="leprechaun-gym league">'
MOST_ERRORS, GAMES_SHOWN = 3, 4


class Listed(NamedTuple):
    """One game, as it went for one entrant."""

    number: int
    seed: int
    players: Sequence[str]
    rank: int
    error: str


class Board(NamedTuple):
    title: str
    cells: list[list[str]]
    """The headings, and a row for each entrant that starts with its name, its games and its rank."""
    ranks: list[Estimate]
    seats: int
    notes: list[str]
    games: Mapping[str, Sequence[Listed]]


def check_folder(folder: Path) -> None:
    index = folder / "index.html"
    is_ours = index.is_file() and MARK.encode() in index.read_bytes()
    if (
        folder.exists()
        and not is_ours
        and (not folder.is_dir() or index.exists() or (folder / "games").exists())
    ):
        raise ValueError(
            f"{folder} holds something other than a leaderboard: choose another folder"
        )


def write_league(folder: Path, board: Board, replay: Callable[[int], Recorded]) -> Path:
    check_folder(folder)
    headings, *rows = board.cells
    shown = {name: _chosen(games) for name, games in board.games.items()}
    pages = {}
    for number in {game.number for games in shown.values() for game in games}:
        try:
            pages[number] = replay(number)
        except ValueError:  # an earlier release stored it without its tape
            continue
    body = (
        _row(place, cells, rank, board, [game for game in shown[cells[0]] if game.number in pages])
        for place, (cells, rank) in enumerate(zip(rows, board.ranks, strict=True), 1)
    )
    page = Template((ASSETS / "league.html").read_text(encoding="utf-8")).substitute(
        mark=MARK,
        title=_text(board.title),
        headings="".join(
            f"<th>{each}</th>" for each in ["", *headings[:3], "", *headings[3:], "forfeits"]
        ),
        rows="\n".join(body),
        notes="".join(f"<li>{_text(note)}</li>" for note in board.notes),
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / "index.html", page)
    (games := folder / "games").mkdir(exist_ok=True)
    for number, recorded in pages.items():
        write_whole(games / f"{number}.html", to_html(recorded))
    for old in games.iterdir():
        if re.fullmatch(r"\d+\.html", old.name) and int(old.stem) not in pages:
            old.unlink()
    return folder / "index.html"


def _chosen(games: Sequence[Listed]) -> list[Listed]:
    """An entrant's games from its best to its worst, and the first with each error."""
    whole = sorted((game for game in games if not game.error), key=lambda game: game.rank)
    spread = {at * (len(whole) - 1) // (GAMES_SHOWN - 1) for at in range(GAMES_SHOWN) if whole}
    errors = {game.error: game for game in reversed(games) if game.error}
    return [whole[at] for at in sorted(spread)] + sorted(errors.values())[:MOST_ERRORS]


def _row(place: int, cells: list[str], rank: Estimate, board: Board, games: list[Listed]) -> str:
    name, *figures = map(_text, cells)
    figures = [re.sub(r" (\(.*\))$", r" <small>\1</small>", figure) for figure in figures]
    value, low, high = (100 * (each - 1) / max(1, board.seats - 1) for each in rank)
    marks = (
        f'<i style="left:{low:.1f}%;right:{100 - high:.1f}%"></i><b style="left:{value:.1f}%"></b>'
    )
    bar = f'<div class="bar">{marks}</div>'
    links = "".join(
        f'<li><a href="games/{game.number}.html">game {game.number}</a>: '
        f"{f'forfeited, {_text(game.error)}' if game.error else f'rank {game.rank}'} "
        f"<small>{_text(', '.join(game.players))}; seed {game.seed}</small></li>"
        for game in games
    )
    forfeits = sum(bool(game.error) for game in board.games[cells[0]])
    more = "".join(f"<td>{each}</td>" for each in [*figures[:2], bar, *figures[2:], forfeits or ""])
    details = f"<details><summary>{name}</summary><ul>{links}</ul></details>"
    return f"<tr><td>{place}</td><td>{details}</td>{more}</tr>"


def _text(text: str) -> str:
    return escape(printable(text))
