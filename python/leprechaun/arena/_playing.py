"""How the games of one table become records."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from leprechaun._config.settings import defaults
from leprechaun._play import forfeit, play_games, should_record
from leprechaun._replay import Replay
from leprechaun._text import printable
from leprechaun.arena._plan import Plan, Record
from leprechaun.arena._schedule import Table

LONGEST_ERROR = 500


class Chunk(NamedTuple):
    table: Table
    numbers: list[int]
    seeds: list[int]


def play(
    plan: Plan,
    chunk: Chunk,
    stop: Callable[[], bool] | None = None,
    is_taped: bool | None = None,
    players: Sequence[object] = (),
) -> list[Record]:
    """Once `stop()` is true, only the finished games. `players` stand in for the table's."""
    (table, numbers, seeds), rules = chunk, plan.rules
    is_native, seated, settings = (
        plan.is_native(table),
        plan.seated(table),
        rules.settings[table.settings],
    )
    if is_taped is None:
        turns = settings.get("max_turns", defaults(plan.game.settings)["max_turns"])
        is_taped = not is_native and should_record(None, turns)

    players = players or [entrant.player for entrant in seated]
    board, judge = rules.boards[table.board], None if is_native else _referee
    finished = play_games(plan.game, board, players, settings, seeds, is_taped, stop, judge)
    records, names = [], [entrant.name for entrant in seated]
    for number, (ended, seed, _, forfeits, reports) in zip(numbers, finished, strict=False):
        tape = (
            zlib.compress(Replay.of(ended, names, forfeits).to_json().encode(), 3)
            if is_taped
            else b""
        )
        records.append(
            Record(number, table, seed, plan.game.outcomes(ended, forfeits), reports, tape)
        )
    return records


def _referee(side: int, error: BaseException) -> str:
    return printable(forfeit(side, error))[:LONGEST_ERROR]


def again(plan: Plan, record: Record, players: Sequence[object] = ()) -> Record:
    chunk = Chunk(record.table, [record.number], [record.seed])
    return play(plan, chunk, None, True, players)[0]


def ending(record: Record) -> list[object]:
    return [outcome._replace(error="") for outcome in record.outcomes]


def replay_of(plan: Plan, record: Record) -> Replay:
    """A game without a tape is played again."""
    if not record.tape:
        seated = plan.seated(record.table)
        found = again(plan, record) if all(entrant.traits.repeats for entrant in seated) else None
        if not found or ending(found) != ending(record):
            raise ValueError(
                f"game {record.number} was stored without its tape, and cannot be played again"
            )
        record = found
    return Replay(zlib.decompress(record.tape))
