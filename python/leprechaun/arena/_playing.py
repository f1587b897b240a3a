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
from leprechaun.text._agent import Line, write_transcript
from leprechaun.text._minutes import NO_MOVE_SECONDS, Minutes, Models, in_order, total

Stop = Callable[[], bool]
ONE_PROCESS = "max_calls counts the calls of one process"


class Games(NamedTuple):
    """All that a worker must know of a chunk."""

    game: Description
    board: Any
    seats: tuple[int, ...]
    settings: Mapping[str, Any]
    seeds: list[int]
    record: bool
    has_models: bool
    """Then it is one game."""


class Played(NamedTuple):
    outcomes: list[Outcome]
    replay: Replay | None
    said: list[list[Line]]
    """By seat, if language models played."""


def _play(
    entrants: Mapping[int, Entrant],
    games: Games,
    faults: Mapping[int, Fault],
    stop: Stop | None = None,
) -> list[Played]:
    """`faults` says at which call a seat forfeits, since it crashed or stalled there before."""
    game, board, seats, settings, seeds, record, has_models = games
    watches = [Watch(seat, faults.get(seat)) for seat in range(len(seats))]
    players = [_load(entrants[index], watch) for index, watch in zip(seats, watches, strict=True)]
    minutes = list(map(Minutes, players)) if has_models else []
    players = [each.player for each in minutes] or players
    referee = None if all(map(is_native, players)) else forfeit
    finished = play_games(
        game, board, players, settings, seeds, record, stop, referee, watches if is_worker() else ()
    )
    names = [entrants[index].name for index in seats]
    return [
        Played(
            game.outcomes(ended, forfeits),
            Replay.of(ended, names, forfeits) if record else None,
            [each.lines for each in minutes],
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


def _inspect(entrants: Mapping[int, Entrant], index: int) -> tuple[bool, Models | None]:
    with Watch(0):
        player = entrants[index].player()
        return is_batched(player), Models.of(player)


class Dispatcher:
    """Where a plan's games are played. Agents that are named by their files play in workers, and
    with `move_seconds` all Python players do."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._move_seconds = plan, plan.move_seconds
        self._check_models()
        self._travellers: dict[int, Entrant] = {}
        if plan.move_seconds or any(entrant.file for entrant in plan.entrants):
            self._travellers = {
                index: entrant
                for index, entrant in enumerate(plan.entrants)
                if self._can_travel(entrant)
            }

    def _check_models(self) -> None:
        for entrant in self.plan.entrants:
            if entrant.models and self._move_seconds:
                raise ValueError(
                    f"move_seconds cannot be applied to {entrant.name}: {NO_MOVE_SECONDS}"
                )
            if entrant.models and entrant.models.has_limit and entrant.file:
                raise ValueError(f"{entrant.name} would play in several workers, and {ONE_PROCESS}")

    def _can_travel(self, entrant: Entrant) -> bool:
        try:
            if entrant.models and entrant.models.has_limit:
                raise ValueError(ONE_PROCESS)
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
                entrant.is_batched, entrant.models = found
        self._check_models()

    def connections(self) -> int:
        """How many games may wait for language models at once."""
        return min((models.connections for models in self.plan.models()), default=0)

    def only_waits(self, table: int) -> bool:
        """Whether it has models, and no other Python player that a second thread would disturb."""
        is_safe = self.needs_worker(table) or all(
            entrant.is_bot or (entrant.models and entrant.models.are_alone and not entrant.file)
            for entrant in self.plan.seated(table)
        )
        return bool(self.plan.models(table)) and is_safe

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
        plan, rows = self.plan, []
        indices = [deal * len(plan.tables) + chunk.table for deal in chunk.deals]
        kept = plan.transcript(indices[0])
        for index, played in zip(
            indices, self._games(chunk, worker, stop, bool(kept)), strict=False
        ):
            if kept and played.replay:
                settings = [each for models in plan.models(chunk.table) for each in models.settings]
                write_transcript(kept.with_suffix(".jsonl"), settings, in_order(played.said))
                played.replay.save(kept)
            rows.append(plan.row(index, played.outcomes, list(map(total, played.said))))
        return rows

    def replay(self, row: Row) -> Replay:
        deal, table = divmod(row["index"], len(self.plan.tables))
        if self.plan.models(table):
            if kept := self.plan.transcript(row["index"]):
                return Replay.load(kept)
            raise ValueError(
                f"game {row['index']} had a language model, which is not asked again: "
                "give the tournament a folder as transcripts, to keep such games"
            )
        with contextlib.closing(self.worker()) as worker:
            ((outcomes, replay, _),) = self._games(Chunk(table, [deal]), worker, bool, True)
        again = self.plan.row(row["index"], outcomes)
        if not replay or any(
            again[name] != row[name] for name in again if not name.startswith(("error_", "release"))
        ):
            raise ValueError(
                f"game {row['index']} went differently this time: an entrant has changed, or is not seeded"
            )
        return replay

    def _games(self, chunk: Chunk, worker: Worker, stop: Stop, record: bool) -> list[Played]:
        plan = self.plan
        board, choice, seats = plan.tables[chunk.table]
        seeds = [plan.seeds[deal] for deal in chunk.deals]
        has_models = bool(plan.models(chunk.table))
        games = Games(
            plan.game, plan.boards[board], seats, plan.settings[choice], seeds, record, has_models
        )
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
