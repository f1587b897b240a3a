"""What every game's `leprechaun play` shares."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Option

from leprechaun._files import check_writable
from leprechaun._games import Description
from leprechaun._isolation import (
    IMPORTING,
    NOBODY,
    Fault,
    Worker,
    asking,
    check_move_seconds,
    is_worker,
)
from leprechaun._play import play_games
from leprechaun._players import InFile, Maker, describe, locate, resolve
from leprechaun._policy import BatchedPolicy
from leprechaun._recipe import pin_board
from leprechaun._replay import Replay
from leprechaun.cli._human import Human
from leprechaun.cli._output import console

Seed = Annotated[int, Option(help="Seed of the first game; each further one takes the next.")]
Games = Annotated[int, Option(help="How many games to play.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document instead.")]
Save = Annotated[Path | None, Option(help="Write the replay of the last game here.")]
PLAYERS = "A strategy, a policy's file, a run's folder, FILE.py:Class or human"


class Series(NamedTuple):
    game: Description
    board: Any
    names: list[str]
    numbers: Mapping[str, Any]
    seeds: range
    summarise: Callable[[Any], dict[str, Any]]
    """All that is kept of a finished game, apart from the last."""


class _AgentError(Exception):
    pass


class _Named:
    """Calls to a user's agent, so that whatever goes wrong in one is reported by its name."""

    def __init__(self, inner: Any, seat: int, name: str) -> None:
        self._inner, self._seat, self._name = inner, seat, name

    def __getattr__(self, method: str) -> "_Named":
        return _Named(getattr(self._inner, method), self._seat, self._name)

    def __call__(self, *arguments: Any) -> Any:
        try:
            with asking(self._seat, 0):
                return self._inner(*arguments)
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not is_worker():
                raise
            raise _AgentError(f"{self._name} failed with {describe(error)}") from error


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
        if "human" in names or not (
            move_seconds or any(isinstance(player, InFile) for player in found)
        ):
            played = _play(found, series, bool(save))
        else:
            with contextlib.closing(Worker(found, move_seconds, quiet=False)) as worker:
                played = worker.run(_play, series, bool(save))
            if isinstance(played, Fault):
                raise ValueError(
                    f"{'an agent' if played.seat == NOBODY else names[played.seat]} failed: {played.reason}"
                )
    if save:
        Replay.of(played[1], names).save(save)
    return played


def _play(found: list[Any], series: Series, record_last: bool) -> tuple[list[dict[str, Any]], Any]:
    game, board, names, numbers, seeds, summarise = series
    players = [_seat(game, player, seat, names[seat]) for seat, player in enumerate(found)]
    summaries = []
    for seed in seeds:
        try:
            ((last, _, _),) = play_games(
                game, board, players, numbers, [seed], record_last and seed == seeds[-1], None
            )
        except (_AgentError, TypeError, ValueError) as error:
            if all(isinstance(player, game.Bot) for player in players) or seed < 0:
                raise ValueError(error) from error
            raise ValueError(
                f"in the game of {', '.join(names)} with seed {seed}: {error}"
            ) from error
        summaries.append({"seed": seed, **summarise(last)})
    return summaries, last


def _seat(game: Description, found: Any, seat: int, name: str) -> Any:
    if isinstance(found, Human):
        return found
    try:
        with asking(seat, IMPORTING):
            player = resolve(game, found, name)
    except TypeError as error:
        raise ValueError(error) from error
    if isinstance(player, game.Bot):
        return player
    if isinstance(player, BatchedPolicy):
        player.function = _Named(player.function, seat, name)
        return player
    if not isinstance(player, Maker):
        return _Named(player, seat, name)
    return Maker(lambda: _Named(_Named(player, seat, name)(), seat, name))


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
