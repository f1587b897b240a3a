"""`leprechaun play`."""

import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, TypeVar

import typer
from typer import Option

from leprechaun import Replay, cell, pacs
from leprechaun._faces.engine import is_generated
from leprechaun._loading import describe, find_player, fresh_player
from leprechaun.cli._human import CellHuman, PacsHuman
from leprechaun.cli._output import console, print_table
from leprechaun.viewer import to_terminal

app = typer.Typer(help="Play games between strategies and your own agents.", no_args_is_help=True)

Seed = Annotated[int, Option(help="Seed of the first game; each further one takes the next.")]
Games = Annotated[int, Option(help="How many games to play.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document instead.")]
Save = Annotated[Path | None, Option(help="Write the replay of the last game here.")]
ResultT = TypeVar("ResultT", cell.Result, pacs.Result)


@app.command("cell")
def play_cell(
    map: Annotated[
        str, Option(help="A shipped map's name, a file, or generated[:test].")
    ] = "meadow",
    players: Annotated[
        str, Option(help="Strategies, human or FILE.py:Class, separated by commas.")
    ] = "greedy,greedy,greedy,random",
    marbles: int = 20,
    leprechauns: int = 5,
    max_turns: int = 100,
    seed: Seed = 0,
    games: Games = 1,
    as_json: AsJson = False,
    save: Save = None,
) -> None:
    """Play CELL, and print the board and the ranking."""

    board = map if is_generated(map) else cell.Map.load(map)
    names = [name.strip() for name in players.split(",")]

    def play(seed: int, record: bool) -> cell.Result:
        seats = [
            CellHuman(console(as_json))
            if name == "human"
            else fresh_player(find_player(name, cell.STRATEGIES))
            for name in names
        ]
        return cell.play(board, seats, marbles, leprechauns, max_turns, seed, record)

    results = _series(play, seed, games, names, save)
    if as_json:
        fields = ("seed", "status", "exit_turn", "ranks")
        rows = [{key: getattr(result, key) for key in fields} for result in results]
        print(json.dumps({"version": 1, "map": map, "players": names, "games": rows}))
        return
    console().print(to_terminal(results[-1].game), crop=False)
    if games == 1:
        _print_ranking(names, results[0])
    else:
        _print_means(names, results)


@app.command("pacs")
def play_pacs(
    maze: Annotated[
        str, Option(help="A shipped maze's name, a file, or generated[:test].")
    ] = "orchard",
    white: Annotated[str, Option(help="A strategy, human or FILE.py:Class.")] = "tactician",
    black: Annotated[str, Option(help="A strategy, human or FILE.py:Class.")] = "greedy",
    max_turns: int = 200,
    seed: Seed = 0,
    games: Games = 1,
    as_json: AsJson = False,
    save: Save = None,
) -> None:
    """Play PACS, and print the board and the score."""

    board = maze if is_generated(maze) else pacs.Maze.load(maze)

    def play(seed: int, record: bool) -> pacs.Result:
        teams = [
            PacsHuman(console(as_json))
            if name == "human"
            else fresh_player(find_player(name, pacs.STRATEGIES))
            for name in (white, black)
        ]
        return pacs.play(board, *teams, max_turns=max_turns, seed=seed, record=record)

    results = _series(play, seed, games, [white, black], save)
    if as_json:
        rows = [
            {"seed": result.seed, "score": result.score, "winner": result.winner}
            for result in results
        ]
        print(
            json.dumps({"version": 1, "maze": maze, "white": white, "black": black, "games": rows})
        )
        return
    console().print(to_terminal(results[-1].game), crop=False)
    table = [
        (
            team,
            name,
            f"{fmean(r.score[side] for r in results):g}",
            sum(r.winner == team for r in results),
        )
        for side, (team, name) in enumerate([("white", white), ("black", black)])
    ]
    print_table(["team", "player", "score" if games == 1 else "mean score", "wins"], table)


def _series(
    play: Callable[[int, bool], ResultT], seed: int, games: int, names: list[str], save: Path | None
) -> list[ResultT]:
    if games < 1:
        raise ValueError(f"--games must be at least 1, not {games}")
    if save and not save.parent.is_dir():
        raise ValueError(f"{save}: there is no folder {save.parent}")
    results = []
    for game in range(games):
        try:
            results.append(play(seed + game, save is not None and game == games - 1))
        except Exception as error:
            cause = describe(error)
            ours = isinstance(error, ValueError) and cause == f"ValueError: {error}"
            raise ValueError(
                str(error) if ours else f"in the game with seed {seed + game}: {cause}"
            ) from error
    if save:
        Replay.of(results[-1].game, names).save(save)
    return results


def _print_ranking(names: list[str], result: cell.Result) -> None:
    totals = result.game.sacks.sum(axis=1)
    rows: list[tuple[Any, ...]] = [
        (
            result.ranks[seat],
            seat,
            name,
            result.status[seat],
            result.exit_turn[seat] or "-",
            totals[seat],
        )
        for seat, name in enumerate(names)
    ]
    print_table(["rank", "seat", "player", "status", "turn", "marbles"], sorted(rows))


def _print_means(names: list[str], results: list[cell.Result]) -> None:
    rows = []
    for seat, name in enumerate(names):
        turns = [result.exit_turn[seat] or 0 for result in results if result.status[seat] == "won"]
        rank = fmean(result.ranks[seat] for result in results)
        rows.append(
            (
                rank,
                seat,
                name,
                f"{len(turns) / len(results):.1%}",
                f"{fmean(turns):.1f}" if turns else "-",
            )
        )
    columns = ["mean rank", "seat", "player", "won", "turns to win"]
    print_table(columns, [(f"{rank:.2f}", *rest) for rank, *rest in sorted(rows)])
