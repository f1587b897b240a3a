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
from leprechaun._play import check_move_seconds, forfeit, play_games
from leprechaun._players.loading import Hosting, load
from leprechaun._players.members import Report, traits_of
from leprechaun._replay import Replay
from leprechaun._text import printable
from leprechaun.cli._human import Human
from leprechaun.cli._options import resumable
from leprechaun.cli._output import console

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
    said = save and save.with_name(f"{save.name.removesuffix('.json')}.jsonl")
    if save and said:
        check_writable(save)
        if said.exists():
            raise ValueError(f"{said} belongs to an earlier game: save this one under another name")
    board, summaries, reports, failures = (
        pin_board(game, series.board),
        [],
        [],
        list[tuple[int, str]](),
    )

    def failure(when: str = "") -> str:
        side, reason = failures[0]
        return f"in the game of {', '.join(names)} with seed {seed}: {names[side]} failed{when} with {reason}"

    def referee(side: int, error: BaseException) -> str:
        if names[side] == "human" and isinstance(error, SystemExit | KeyboardInterrupt):
            if not save:
                raise error
            for each in (each for each in players if isinstance(each, Human)):
                each.has_left = True  # they share the keyboard
            return "the human left the game"
        reason = forfeit(side, error)
        failures.append((side, reason))
        if not save:
            raise ValueError(failure()) from error
        return reason

    with _printing_to_stderr() if as_json else contextlib.nullcontext(), resumable(None):
        players = [
            human(console(as_json))
            if name == "human"
            else load(game, name, name, Hosting(move_seconds))
            for name in names
        ]
        traits = traits_of(players)
        # Any game with a person or an agent may turn out to be the last.
        may_end = "human" in names or not traits.is_signed
        counted = dict.fromkeys(traits.counted, 0)
        for seed in series.seeds:
            record = bool(save) and (may_end or seed == series.seeds[-1])
            (last,) = play_games(
                game, board, players, series.numbers, [seed], record, None, referee
            )
            counts = (
                {"counts": [counted | dict(each.counts) for each in last.reports]}
                if counted
                else {}
            )
            summaries.append({"seed": seed, **series.summarise(last.game), **counts})
            reports.append([report._replace(lines=()) for report in last.reports])
            if failures or "the human left the game" in last.forfeits.values():
                break
    for name, own in zip(names, zip(*filter(None, reports), strict=True), strict=False):
        for note in Report.total(own).notes(name):
            console(as_json).print(printable(note))
    if save and said:
        if last.reports:
            Report.total(last.reports).save_transcript(said)
        Replay.of(last.game, names, last.forfeits).save(save)
        if failures:
            turn = game.terminal.last_turn(last.game, failures[0][0])
            raise ValueError(f"{failure(f' in turn {turn}')}. The game was saved to {save}")
        if last.forfeits:
            console(as_json).print(f"The game was saved to {printable(str(save))}.")
    return summaries, last.game


@contextlib.contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Sends standard output to standard error, also that of C libraries and worker processes."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
