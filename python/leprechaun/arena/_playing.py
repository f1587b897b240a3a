"""How the games of one table become records."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from leprechaun._play import forfeit, play_games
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
    is_taped: bool,
    stop: Callable[[], bool] | None = None,
    players: Sequence[object] = (),
) -> list[Record]:
    """Plays a table's games, or those finished when `stop()` becomes true. `players` replace the table's
    own."""
    (table, numbers, seeds), rules, seated = chunk, plan.rules, plan.seated(chunk.table)
    board, settings = rules.boards[table.board], rules.settings[table.settings]
    players = players or [entrant.player for entrant in seated]
    judge = None if plan.is_native(table) else _referee
    finished = play_games(plan.game, board, players, settings, seeds, is_taped, stop, judge)
    records, names = [], [entrant.name for entrant in seated]
    for number, (ended, seed, _, forfeits, reports) in zip(numbers, finished, strict=False):
        tape = is_taped and zlib.compress(Replay.of(ended, names, forfeits).to_json().encode(), 3)
        outcomes = plan.game.outcomes(ended, forfeits)
        records.append(Record(number, table, seed, outcomes, reports, tape or b""))
    return records


def _referee(side: int, error: BaseException) -> str:
    return printable(forfeit(side, error))[:LONGEST_ERROR]


def again(plan: Plan, record: Record, players: Sequence[object] = ()) -> Record:
    chunk = Chunk(record.table, [record.number], [record.seed])
    return play(plan, chunk, True, None, players)[0]


def ending(record: Record) -> list[object]:
    return [outcome._replace(error="") for outcome in record.outcomes]


def replay_of(plan: Plan, record: Record) -> Replay:
    """A game's replay. A game without a tape is played again."""
    if not record.tape:
        seated = plan.seated(record.table)
        found = again(plan, record) if all(entrant.traits.repeats for entrant in seated) else None
        if not found or ending(found) != ending(record):
            raise ValueError(
                f"game {record.number} was stored without its tape, and cannot be played again"
            )
        record = found
    return Replay(zlib.decompress(record.tape))
