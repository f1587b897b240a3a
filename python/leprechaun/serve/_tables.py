"""The games that people are playing. All that leaves here before a game's end comes from its `View`."""

import itertools
import secrets
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from leprechaun._documents import write_lines
from leprechaun._games import Description
from leprechaun._live import LiveGame
from leprechaun._parts import Order
from leprechaun._play import forfeit, one_seed
from leprechaun._replay import Replay
from leprechaun._text import printable

GUEST = "human"
DECISIONS = {"format": "leprechaun-decisions", "version": 1}
IDLE_MINUTES = 30


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class House:
    """What the one who starts the server decides, and no page can change."""

    game: Description
    settings: Mapping[str, Any]
    adviser: str
    log: Path | None
    first_seed: int | None
    most_games: int


class Table:
    """One person's game."""

    def __init__(self, house: House, seed: int, participant: str | None) -> None:
        self.participant, self._house, self._lock = participant, house, threading.Lock()
        self._seed, self._began = seed, datetime.now(UTC)
        self._decisions: list[dict[str, Any]] = []
        with self._lock:
            self._live = LiveGame(house.game, house.settings, seed, GUEST, forfeit)
            self._view = self._live.view
            self._settle()

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self._asked_at

    def board(self) -> dict[str, Any]:
        game = self._house.game
        return game.page.board(getattr(self._view, game.board_setting))

    def state(self) -> dict[str, Any]:
        with self._lock:
            game, finished = self._house.game, self._live.finished
            if self.is_over and not finished:
                raise Refusal(500, "an opponent has failed, and the server's terminal says why")
            names = list(map(printable, finished.names)) if finished else []
            return {
                "step": len(self._decisions),
                "view": game.serving.shown(self._view),
                "isOver": self.is_over,
                "results": finished
                and game.terminal.results(finished.game, names, finished.forfeits),
            }

    def preview(self, step: int, action: str) -> dict[str, Any]:
        with self._lock:
            return self._house.game.serving.preview(self._view, self._read(step, action).answer)

    def act(self, step: int, action: str, ends_go: bool) -> None:
        with self._lock:
            order = self._read(step, action)
            player = self._house.game.prompts.player(self._view)
            self._decisions.append(
                {"turn": self._view.turn + 1, "player": player, "action": action}
                | {"seconds": round(self.idle_seconds, 3)}
            )
            try:
                self._live.play(order, ends_go)
            finally:
                self._settle()

    def leave(self, reason: str) -> None:
        with self._lock:
            if not self.is_over:
                try:
                    self._live.leave(reason)
                finally:
                    self._settle()

    def replay(self) -> Replay:
        if not (finished := self._live.finished):
            raise Refusal(409, "a replay shows what is hidden, so it opens only after the game")
        return Replay.of(finished.game, finished.names, finished.forfeits)

    def _read(self, step: int, action: str) -> Order:
        if self.is_over or step != len(self._decisions):
            raise Refusal(409, "the game has moved on since that choice")
        try:
            return self._live.read(action)
        except ValueError as error:
            raise Refusal(422, str(error)) from None

    def _settle(self) -> None:
        live = self._live
        self.is_over, self._asked_at = live.view is None, time.monotonic()
        if live.finished:
            # It may have ended before the person was first asked.
            game, last = self._house.game, self._view
            player = game.prompts.player(last) if last else game.serving.first_player(live.side)
            self._view = live.finished.game.view(player)
            self._write_log()
        elif live.view is not None:
            self._view = live.view

    def _write_log(self) -> None:
        if folder := self._house.log:
            path = folder / f"{self._began:%Y%m%d-%H%M%S}-{secrets.token_hex(4)}.json"
            header = {"participant": self.participant, "side": self._live.side, "seed": self._seed}
            header["began"] = self._began.isoformat(timespec="seconds")
            write_lines(path.with_suffix(".jsonl"), [DECISIONS | header, *self._decisions])
            self.replay().save(path)


class Tables:
    """A game's secret name is all that admits to it."""

    def __init__(self, house: House) -> None:
        self.house, self._lock = house, threading.Lock()
        self._tables: dict[str, Table] = {}
        self._dealt = itertools.count()

    def __getitem__(self, name: str) -> Table:
        if (table := self._tables.get(name)) is None:
            raise Refusal(404, "there is no such game, or it ended long ago")
        return table

    def open(self, participant: str | None) -> str:
        house, name = self.house, secrets.token_urlsafe(16)
        with self._lock:
            ended = [key for key, table in self._tables.items() if table.is_over]
            if len(self._tables) - len(ended) >= house.most_games:
                raise Refusal(503, f"all {house.most_games} tables are taken, so try again later")
            for key in ended[: -house.most_games]:
                del self._tables[key]
            seed = None if house.first_seed is None else house.first_seed + next(self._dealt)
            self._tables[name] = Table(house, one_seed(seed)[0], participant)
        return name

    def abandon(self, reason: str, idle_minutes: float = 0) -> None:
        for table in list(self._tables.values()):
            if table.idle_seconds >= 60 * idle_minutes:
                table.leave(reason)
