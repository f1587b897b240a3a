"""`leprechaun play`."""

import json
from collections.abc import Callable
from statistics import fmean
from typing import Annotated, Any, TypeVar

import typer
from typer import Option

from leprechaun import cell, pacs
from leprechaun._loading import describe, make_player
from leprechaun.cli._output import console, print_table

app = typer.Typer(help="Play games between strategies and your own agents.", no_args_is_help=True)

Seed = Annotated[int, Option(help="Seed of the first game; each further one takes the next.")]
Games = Annotated[int, Option(help="How many games to play.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document instead.")]
ResultT = TypeVar("ResultT")


@app.command("cell")
def play_cell(
    map: Annotated[str, Option(help="A shipped map's name, or a file.")] = "meadow",
    players: Annotated[
        str, Option(help="Strategies or FILE.py:Class, separated by commas.")
    ] = "greedy,greedy,greedy,random",
    marbles: int = 20,
    leprechauns: int = 5,
    max_turns: int = 100,
    seed: Seed = 0,
    games: Games = 1,
    as_json: AsJson = False,
) -> None:
    """Play CELL, and print the board and the ranking."""
    from leprechaun.viewer import to_terminal

    board = cell.Map.load(map)
    names = [name.strip() for name in players.split(",")]

    def play(seed: int) -> cell.Result:
        seats = [make_player(name, cell.STRATEGIES) for name in names]
        return cell.play(board, seats, marbles, leprechauns, max_turns, seed)

    results = _series(play, seed, games)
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
    maze: Annotated[str, Option(help="A shipped maze's name, or a file.")] = "orchard",
    white: Annotated[str, Option(help="A strategy, or FILE.py:Class.")] = "tactician",
    black: Annotated[str, Option(help="A strategy, or FILE.py:Class.")] = "greedy",
    max_turns: int = 200,
    seed: Seed = 0,
    games: Games = 1,
    as_json: AsJson = False,
) -> None:
    """Play PACS, and print the board and the score."""
    from leprechaun.viewer import to_terminal

    board = pacs.Maze.load(maze)

    def play(seed: int) -> pacs.Result:
        teams = [make_player(name, pacs.STRATEGIES) for name in (white, black)]
        return pacs.play(board, *teams, max_turns=max_turns, seed=seed)

    results = _series(play, seed, games)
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


def _series(play: Callable[[int], ResultT], seed: int, games: int) -> list[ResultT]:
    if games < 1:
        raise ValueError(f"--games must be at least 1, not {games}")
    results = []
    for game in range(games):
        try:
            results.append(play(seed + game))
        except Exception as error:
            cause = describe(error)
            ours = isinstance(error, ValueError) and cause == f"ValueError: {error}"
            raise ValueError(
                str(error) if ours else f"in the game with seed {seed + game}: {cause}"
            ) from error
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
