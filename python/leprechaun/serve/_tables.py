"""The games that people are playing, by the secret names that admit to them."""

import contextlib
import itertools
import secrets
import threading
from datetime import UTC, datetime
from pathlib import Path

from leprechaun._play import one_seed
from leprechaun.serve._log import Checkpoint, GameLog, Header, headers_in, report
from leprechaun.serve._service import IDLE_MINUTES, Refusal, Service
from leprechaun.serve._table import WAS_IDLE, Table


class Tables:
    """Its lock is never held while a game is played. A logged game is loaded when somebody asks for it."""

    def __init__(self, service: Service) -> None:
        self.service, self._lock, self._dealt = service, threading.RLock(), itertools.count()
        self._tables: dict[str, Table] = {}
        self._logged: dict[str, Path] = {}
        self._held: dict[str, str] = {}
        """Each participant's latest table."""
        for path, header in headers_in(service.log) if service.log else ():
            if header.table:
                self._logged[header.table] = path
                checkpoint = header.checkpoint
                if header.participant and checkpoint and checkpoint.service == service.digest:
                    self._held[header.participant] = header.table

    def __getitem__(self, name: str) -> Table:
        with self._lock:
            if name not in self._tables and (path := self._logged.get(name)):
                try:
                    self._add(name, GameLog.open(path))
                except (OSError, ValueError) as error:
                    report(f"{path} cannot be read: {error}")
                    raise Refusal(500, "the server cannot read the log of this game") from None
            if name not in self._tables:
                reason = "there is no such game: the server may have been restarted since it began"
                raise Refusal(404, reason)
            return self._tables[name]

    def open(self, participant: str | None, held: str | None = None) -> str:
        """Returns a person to the game that is open for their code or, without a code, to the one `held`."""
        service = self.service
        with self._lock:
            held = self._held.get(participant) if participant else held
            with contextlib.suppress(Refusal):
                if held and self[held].is_open and self[held].participant == participant:
                    return held
            if sum(table.is_open for table in self._tables.values()) >= service.most_games:
                reason = f"all {service.most_games} tables are taken, so try again later"
                raise Refusal(503, reason, participant)
            name, began = secrets.token_urlsafe(16), datetime.now(UTC).isoformat(timespec="seconds")
            first = service.first_seed
            (seed,) = one_seed(None if first is None else first + next(self._dealt))
            side, _ = service.game.with_outsider(service.game.strategies[0], service.settings)
            header = Header(participant, side, seed, began, name, Checkpoint(service.digest))
            table = self._add(name, GameLog.begin(service.log, header))
            if participant:
                self._held[participant] = name
        try:
            table.state()
        except Refusal:
            self._drop(name)
            raise
        return name

    def _add(self, name: str, log: GameLog) -> Table:
        """Makes room by dropping the games that ended longest ago."""
        ended = [key for key, table in self._tables.items() if not table.is_open]
        ended.sort(key=lambda key: self._tables[key].asked_at)
        for key in ended[: -self.service.most_games]:
            self._drop(key)
        table = self._tables[name] = Table(self.service, log)
        return table

    def _drop(self, name: str) -> None:
        """A game whose log has yet to be written stays."""
        with self._lock:
            if (table := self._tables.get(name)) and table.log.is_saved:
                del self._tables[name]
                if table.log.path and table.log.path.exists():
                    self._logged[name] = table.log.path

    @property
    def are_busy(self) -> bool:
        return any(table.is_busy for table in list(self._tables.values()))

    def save(self) -> None:
        """Tries again to write the logs that could not be written."""
        for table in list(self._tables.values()):
            if not table.log.is_saved:
                table.log.save()

    def idle(self) -> list[str]:
        return [
            name
            for name, table in list(self._tables.items())
            if table.is_open and not table.is_busy and table.idle_minutes >= IDLE_MINUTES
        ]

    def abandon(self, name: str) -> None:
        """Forfeits an idle game. Its table is freed even if a failed opponent keeps it from ending."""
        with contextlib.suppress(Refusal):
            self[name].leave(WAS_IDLE)
        if name in self._tables and self._tables[name].is_open and not self._tables[name].is_busy:
            self._drop(name)
