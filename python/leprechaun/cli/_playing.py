"""What every game's `leprechaun play` shares."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Option

from leprechaun._config.recipe import pin_board
from leprechaun._files import check_writable
from leprechaun._games import Description
from leprechaun._play import Finished, forfeit, play_games
from leprechaun._players.kinds import is_in_file, locate, resolve
from leprechaun._players.workers import NOBODY, Fault, Watch, Worker, check_move_seconds
from leprechaun._replay import Replay
from leprechaun._text import printable
from leprechaun.cli._human import Human
from leprechaun.cli._output import console
from leprechaun.text._agent import Line, write_transcript
from leprechaun.text._minutes import NO_MOVE_SECONDS, Minutes, Models, in_order, notes, total

Seed = Annotated[int, Option(help="Seed of the first game; each further one takes the next.")]
Games = Annotated[int, Option(help="How many games to play.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document instead.")]
Save = Annotated[
    Path | None,
    Option(help="Write the last game's replay here, and a model's transcript beside it."),
]
PLAYERS = "A strategy, a policy's file, a run's folder, FILE.py:Class, openai:MODEL or human"


class Series(NamedTuple):
    game: Description
    board: Any
    names: list[str]
    numbers: Mapping[str, Any]
    seeds: range
    summarise: Callable[[Any], dict[str, Any]]
    """All that is kept of a finished game, apart from the last."""


class Ending(NamedTuple):
    summaries: list[dict[str, Any]]
    last: Finished
    models: list[Models | None]
    said: list[Line]
    """By the models, in the last game."""


def play_series(
    series: Series, human: type[Human], as_json: bool, save: Path | None, move_seconds: float | None
) -> tuple[list[dict[str, Any]], Any]:
    """A summary of each game, and the last game itself."""
    game, names = series.game, series.names
    if not series.seeds:
        raise ValueError(
            f"--games must be at least 1, not {series.seeds.stop - series.seeds.start}"
        )
    check_move_seconds(move_seconds)
    if move_seconds and "human" in names:
        raise ValueError("--move-seconds cannot be applied in a game with a human")
    if save:
        check_writable(save)
    series = series._replace(board=pin_board(game, series.board))
    with _printing_to_stderr() if as_json else contextlib.nullcontext():
        found = [
            human(console(as_json)) if name == "human" else locate(game, name) for name in names
        ]
        if "human" in names or not (move_seconds or any(map(is_in_file, found))):
            played = _play(found, series, bool(save))
        else:
            with contextlib.closing(Worker(found, move_seconds, quiet=False)) as worker:
                reply = worker.run(_play, series, bool(save), bool(move_seconds))
            if isinstance(reply, Fault):
                raise ValueError(
                    f"{'an agent' if reply.seat == NOBODY else names[reply.seat]} failed: {reply.reason}"
                )
            played = reply
    summaries, last, models, said = played
    for side, own in enumerate(models):
        counts = total(summary["counts"][side] for summary in summaries) if own else {}
        for note in notes(names[side], own.settings, counts) if own else ():
            console(as_json).print(printable(note))
    if save and any(models):
        settings = [each for own in models if own for each in own.settings]
        write_transcript(save.with_name(f"{save.name.removesuffix('.json')}.jsonl"), settings, said)
    if save:
        Replay.of(last.game, names, last.forfeits).save(save)
        if last.forfeits:
            console(as_json).print(f"The game was saved to {printable(str(save))}.")
    return summaries, last.game


def _play(found: list[Any], series: Series, record_last: bool, is_timed: bool = False) -> Ending:
    game, board, names, numbers, seeds, summarise = series
    watches, players, summaries = [Watch(seat) for seat in range(len(names))], [], []

    humans = [player for player in found if isinstance(player, Human)]

    def referee(side: int, error: BaseException) -> str:
        if isinstance(found[side], Human) and isinstance(error, SystemExit | KeyboardInterrupt):
            if not record_last:
                raise error
            for human in humans:  # they share the keyboard
                human.has_left = True
            return "the human left the game"
        failure = f"{names[side]} failed with {forfeit(side, error)}"
        raise ValueError(
            f"in the game of {', '.join(names)} with seed {seed}: {failure}"
        ) from error

    try:
        for player, name, watch in zip(found, names, watches, strict=True):
            with watch:
                players.append(resolve(game, player, name))
        models = list(map(Models.of, players))
        if is_timed and any(models):
            raise ValueError(f"--move-seconds cannot be applied: {NO_MOVE_SECONDS}")
        for seed in seeds:
            record = record_last and (seed == seeds[-1] or bool(humans))
            minutes = list(map(Minutes, players)) if any(models) else []
            seated = [each.player for each in minutes] or players
            (last,) = play_games(
                game, board, seated, numbers, [seed], record, None, referee, watches
            )
            counts = {"counts": [total(each.lines) for each in minutes]} if minutes else {}
            summaries.append({"seed": seed, **summarise(last.game), **counts})
            if last.forfeits:
                break
    except TypeError as error:
        raise ValueError(error) from error
    return Ending(summaries, last, models, in_order(each.lines for each in minutes))


@contextlib.contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Also what C libraries and worker processes print."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
