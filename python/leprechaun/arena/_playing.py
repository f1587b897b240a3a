"""How a chunk of games becomes rows, in this process or in a worker."""

import contextlib
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from leprechaun._config.one_of import OneOf
from leprechaun._games import Description, Outcome
from leprechaun._play import forfeit, play_games
from leprechaun._players.kinds import AgentFactory, Player, is_native
from leprechaun._players.workers import (
    NOBODY,
    Fault,
    FaultRepeated,
    Watch,
    Worker,
    is_worker,
    packed,
)
from leprechaun._replay import Replay
from leprechaun.arena._entrants import Entrant, is_batched
from leprechaun.arena._plan import Plan, Row
from leprechaun.arena._schedule import Chunk

Stop = Callable[[], bool]


class Games(NamedTuple):
    """All that a worker must know of a chunk."""

    game: Description
    board: Any
    seats: tuple[int, ...]
    settings: Mapping[str, Any]
    seeds: list[int]
    record: bool


class Played(NamedTuple):
    outcomes: list[Outcome]
    replay: Replay | None


def _play(
    entrants: Mapping[int, Entrant],
    games: Games,
    faults: Mapping[int, Fault],
    stop: Stop | None = None,
) -> list[Played]:
    """`faults` says at which call a seat forfeits, since it crashed or stalled there before."""
    game, board, seats, settings, seeds, record = games
    watches = [Watch(seat, faults.get(seat)) for seat in range(len(seats))]
    players = [_load(entrants[index], watch) for index, watch in zip(seats, watches, strict=True)]
    referee = None if all(map(is_native, players)) else forfeit
    finished = play_games(
        game, board, players, settings, seeds, record, stop, referee, watches if is_worker() else ()
    )
    names = [entrants[index].name for index in seats]
    return [
        Played(
            game.outcomes(ended, forfeits), Replay.of(ended, names, forfeits) if record else None
        )
        for ended, _, _, forfeits in finished
    ]


def _load(entrant: Entrant, watch: Watch) -> Player | OneOf[Player]:
    try:
        with watch:
            return entrant.player()
    except (ValueError, TypeError, FaultRepeated) as error:
        reason = str(error)

    def fail() -> None:
        raise FaultRepeated(reason)

    return AgentFactory(fail)


def _inspect(entrants: Mapping[int, Entrant], index: int) -> bool:
    with Watch(0):
        return is_batched(entrants[index].player())


class Dispatcher:
    """Where a plan's games are played. Agents that are named by their files play in workers, and
    with `move_seconds` all Python players do."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._move_seconds = plan, plan.move_seconds
        self._travellers: dict[int, Entrant] = {}
        if plan.move_seconds or any(entrant.file for entrant in plan.entrants):
            self._travellers = {
                index: entrant
                for index, entrant in enumerate(plan.entrants)
                if self._can_travel(entrant)
            }

    def _can_travel(self, entrant: Entrant) -> bool:
        try:
            packed(entrant)
        except Exception as error:
            problem = f"{entrant.name} cannot be sent to a worker process ({error})"
            if self._move_seconds:
                raise ValueError(
                    f"{problem}, which move_seconds needs: name it as FILE.py:Class"
                ) from error
            warnings.warn(f"{problem}, so its games are played in this one", stacklevel=5)
            return False
        return True

    @property
    def has_workers(self) -> bool:
        return bool(self._travellers)

    def worker(self) -> Worker:
        return Worker(self._travellers, self._move_seconds)

    def check_files(self, worker: Worker) -> None:
        """Refuses a file that cannot be imported, before any game is played."""
        for index, entrant in enumerate(self.plan.entrants):
            if entrant.file:
                found = worker.run(_inspect, index)
                if isinstance(found, Fault):
                    raise ValueError(f"cannot import {entrant.name}: {found.reason}")
                entrant.is_batched = found

    def needs_worker(self, table: int) -> bool:
        plan = self.plan
        is_guarded = any(entrant.file for entrant in plan.seated(table)) or (
            self._move_seconds and not plan.is_native(table)
        )
        return bool(is_guarded) and all(
            seat in self._travellers for seat in plan.tables[table].seats
        )

    def play(self, chunk: Chunk, worker: Worker, stop: Stop = bool) -> list[Row]:
        """Once `stop()` is true, only the rows of finished games."""
        return self.plan.rows(
            chunk, [each.outcomes for each in self._games(chunk, worker, stop, False)]
        )

    def replay(self, row: Row) -> Replay:
        deal, table = divmod(row["index"], len(self.plan.tables))
        with contextlib.closing(self.worker()) as worker:
            ((outcomes, replay),) = self._games(Chunk(table, [deal]), worker, bool, True)
        again = self.plan.row(row["index"], outcomes)
        if not replay or any(
            again[name] != row[name] for name in again if not name.startswith("error_")
        ):
            raise ValueError(
                f"game {row['index']} went differently this time: an entrant has changed, or is not seeded"
            )
        return replay

    def _games(self, chunk: Chunk, worker: Worker, stop: Stop, record: bool) -> list[Played]:
        plan = self.plan
        board, choice, seats = plan.tables[chunk.table]
        seeds = [plan.seeds[deal] for deal in chunk.deals]
        games = Games(plan.game, plan.boards[board], seats, plan.settings[choice], seeds, record)
        if not self.needs_worker(chunk.table):
            return _play(dict(enumerate(plan.entrants)), games, {}, stop)
        # After a fault the game is played again, up to the call at which that entrant now forfeits.
        faults: dict[int, Fault] = {}
        for _ in range(4 * len(seats) + 4):
            played = worker.run(_play, games, faults, stop=stop)
            if not isinstance(played, Fault):
                # With luck of its own, an entrant may not get as far as that call again.
                missed = {
                    seat: fault._replace(call=0)
                    for seat, fault in faults.items()
                    if fault.call > 0 and not played[0].outcomes[seat].error
                }
                if not missed:
                    return played
                faults |= missed
            elif len(seeds) > 1:
                return [
                    self._games(Chunk(chunk.table, [deal]), worker, stop, record)[0]
                    for deal in chunk.deals
                ]
            elif played.seat != NOBODY:
                faults[played.seat] = (
                    played._replace(call=min(played.call, 0)) if played.seat in faults else played
                )
        names = ", ".join(entrant.name for entrant in plan.seated(chunk.table))
        raise ValueError(
            f"the worker process for {names} keeps ending while none of them is being asked"
        )
