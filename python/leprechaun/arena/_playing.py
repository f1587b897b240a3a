"""How a chunk of games becomes rows: natively, under a referee, or in a worker process."""

import contextlib
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from leprechaun._isolation import NOBODY, Fault, Worker
from leprechaun._play import play_games
from leprechaun._replay import Replay
from leprechaun.arena._entrants import Entrant, is_batched
from leprechaun.arena._match import Match, Outcome
from leprechaun.arena._plan import Plan, Row
from leprechaun.arena._referee import Referee
from leprechaun.arena._schedule import Chunk

Stop = Callable[[], bool]
Played = tuple[list[list[Outcome]], list[Any]]
"""Each game's outcomes, and the games themselves if they were recorded."""


def _referee(
    entrants: Mapping[int, Entrant], seats: tuple[int, ...], deal: Any, faults: Mapping[int, Fault]
) -> Played:
    kind, board, settings, seeds = deal
    matches: list[Match] = [kind(board, len(seats), settings, seed) for seed in seeds]
    Referee(matches, [entrants[seat] for seat in seats], faults).play()
    outcomes = [match.outcomes(match.game, match.errors) for match in matches]
    return outcomes, [match.game for match in matches if settings.get("record")]


def _inspect(entrants: Mapping[int, Entrant], index: int) -> bool:
    return is_batched(entrants[index].player())


class Venue:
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
        from loky.backend.reduction import dumps

        try:
            dumps(entrant)
        except Exception as error:
            problem = f"{entrant.name} cannot be sent to a worker process ({error})"
            if self._move_seconds:
                raise ValueError(
                    f"{problem}, which move_seconds needs: name it as FILE.py:Class"
                ) from error
            warnings.warn(f"{problem}, so its games are played in this one", stacklevel=5)
            return False
        return True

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
        plan = self.plan
        if plan.is_native(chunk.table):
            return plan.rows(chunk, self._natively(chunk, stop))
        if not self.needs_worker(chunk.table) and all(
            each.is_bot or each.is_policy for each in plan.seated(chunk.table)
        ):
            # Many times faster, but it knows no forfeits: at any fault, the referee takes over.
            with contextlib.suppress(Exception, SystemExit):
                results = self._natively(chunk, stop)
                if not any(
                    outcome.status == "disqualified" for outcomes in results for outcome in outcomes
                ):
                    return plan.rows(chunk, results)
        return plan.rows(chunk, self._refereed(chunk, worker, stop, {})[0])

    def replay(self, row: Row) -> Replay:
        plan = self.plan
        deal, table = divmod(row["index"], len(plan.tables))
        with contextlib.closing(self.worker()) as worker:
            (outcomes,), (game,) = self._refereed(
                Chunk(table, [deal]), worker, bool, {"record": True}
            )
        again = plan.row(row["index"], outcomes)
        if any(again[name] != row[name] for name in again if not name.startswith("error_")):
            raise ValueError(
                f"game {row['index']} went differently this time: an entrant has changed, or is not seeded"
            )
        return Replay.of(game, [entrant.name for entrant in plan.seated(table)])

    def _natively(self, chunk: Chunk, stop: Stop) -> list[list[Outcome]]:
        plan = self.plan
        board, choice, seats = plan.tables[chunk.table]
        players, seeds = (
            [entrant.player() for entrant in plan.seated(chunk.table)],
            [plan.seeds[deal] for deal in chunk.deals],
        )
        games = play_games(
            plan.game, plan.boards[board], players, plan.settings[choice], seeds, False, stop
        )
        return [plan.match.outcomes(game, [""] * len(seats)) for game, _, _ in games]

    def _refereed(
        self, chunk: Chunk, worker: Worker, stop: Stop, extra: Mapping[str, Any]
    ) -> Played:
        plan = self.plan
        board, choice, seats = plan.tables[chunk.table]
        deal = (
            plan.match,
            plan.boards[board],
            plan.settings[choice] | dict(extra),
            [plan.seeds[deal] for deal in chunk.deals],
        )
        if not self.needs_worker(chunk.table):
            return _referee(dict(enumerate(plan.entrants)), seats, deal, {})
        # After a fault the game is played again, up to the call at which that entrant now forfeits.
        faults: dict[int, Fault] = {}
        for _ in range(4 * len(seats) + 4):
            played = worker.run(_referee, seats, deal, faults, stop=stop)
            if not isinstance(played, Fault):
                # With luck of its own, an entrant may not get as far as that call again.
                missed = {
                    seat: fault._replace(call=0)
                    for seat, fault in faults.items()
                    if fault.call > 0 and not played[0][0][seat].error
                }
                if not missed:
                    return played  # type: ignore[no-any-return]
                faults |= missed
            elif len(chunk.deals) > 1:
                singles = [
                    self._refereed(Chunk(chunk.table, [deal]), worker, stop, extra)
                    for deal in chunk.deals
                ]
                return [outcomes for (outcomes,), _ in singles], []
            elif played.seat != NOBODY:
                faults[played.seat] = (
                    played._replace(call=min(played.call, 0)) if played.seat in faults else played
                )
        names = ", ".join(entrant.name for entrant in plan.seated(chunk.table))
        raise ValueError(
            f"the worker process for {names} keeps ending while none of them is being asked"
        )
