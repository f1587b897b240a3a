"""One person's game. All that leaves here before its end comes from the views of the person's players."""

import contextlib
import json
import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from leprechaun._documents import Fields
from leprechaun._live import LiveGame
from leprechaun._parts import Order, Played
from leprechaun._play import forfeit
from leprechaun._players.processes import describe
from leprechaun._replay import Replay
from leprechaun.serve._answers import Answers
from leprechaun.serve._log import Checkpoint, Choice, GameLog, report
from leprechaun.serve._service import IDLE_MINUTES, Refusal, Service, digest_of

PERSON = "human"
GAVE_UP, WAS_IDLE = "the human gave up", f"the human made no choice for {IDLE_MINUTES} minutes"
LEAVINGS = {
    GAVE_UP: "You gave up. ",
    WAS_IDLE: f"The game ended because you made no choice for {IDLE_MINUTES} minutes. ",
}
MOST_NEWS = 30


class Table:
    """Reading its state never waits for an opponent. A new game starts by resuming an empty log."""

    def __init__(self, service: Service, log: GameLog) -> None:
        self.service, self.log, self._lock = service, log, threading.Lock()
        self.participant, self.asked_at = log.header.participant, time.monotonic()
        checkpoint = log.header.checkpoint
        self._can_go_on = checkpoint is not None and checkpoint.service == service.digest
        self._live: LiveGame | None = None
        """`None` until it is resumed, after an opponent's failure, and once it is over."""
        self._shown: Fields = {}
        self._begin_story()

    @property
    def is_open(self) -> bool:
        return self._can_go_on and not self.log.is_over

    @property
    def is_busy(self) -> bool:
        return self._lock.locked()

    @property
    def idle_minutes(self) -> float:
        return (time.monotonic() - self.asked_at) / 60

    def board(self) -> Fields:
        game = self.service.game
        return game.page.board(getattr(self._view, game.board_setting))

    def state(self) -> Fields:
        if not self._shown:
            with self._lock:
                if not self._shown:
                    self._resume()
        is_waiting = self.is_open and not self.is_busy
        return self._shown | {
            "isBusy": self.is_busy,
            "hasFailed": is_waiting and not self._live,
            "minutesLeft": IDLE_MINUTES - int(self.idle_minutes) * is_waiting,
        }

    def preview(self, step: int, action: str) -> Fields:
        self.state()
        return self.service.game.serving.preview(self._view, self._read(step, action).answer)

    def act(self, step: int, action: str, ends_go: bool) -> None:
        with self._turn() as live:
            order, log = self._read(step, action), self.log
            if log.lacks_a_choice:
                log.save()
            if log.lacks_a_choice:
                raise Refusal(
                    507, "the server cannot save your game just now, so try again in a moment"
                )
            player, seconds = self.service.game.prompts.player(self._view), 60 * self.idle_minutes
            log.choices.append(
                Choice(self._view.turn + 1, player, action, round(seconds, 3), ends_go)
            )
            log.save(with_replay=False)
            with self._saving(live):
                self._follow(live, live.play(order, ends_go), len(log.choices))

    def leave(self, reason: str) -> None:
        if not self.log.is_over:
            with self._turn() as live, self._saving(live):
                live.leave(reason)
                self._follow(live, None, len(self.log.choices))

    def retry(self) -> None:
        """Asks again an opponent that has failed."""
        with self._lock:
            if self.is_open and not self._live:
                self._resume()

    def public_replay(self) -> Replay:
        """The replay without the paths and the addresses that names and errors may hold."""
        if not (self.log.is_over and (replay := self.log.replay)):
            raise Refusal(409, "a replay shows what is hidden, so it opens only after the game")
        fields = json.loads(replay.to_json())
        for each in fields["forfeits"]:
            if each["reason"] not in LEAVINGS and not each["reason"].startswith("illegal play"):
                each["reason"] = "its program failed"
        names = list(map(self.service.public_name, replay.players))
        names[self.log.header.side] = "your team" if self.service.game.teams else "you"
        return Replay(json.dumps(fields | {"players": names}))

    @contextlib.contextmanager
    def _turn(self) -> Iterator[LiveGame]:
        self.state()
        if not self._lock.acquire(blocking=False):
            raise Refusal(409, "the others are still thinking about your last choice")
        try:
            if not (live := self._live):
                raise Refusal(
                    409, "an opponent does not answer" if self.is_open else "the game is over"
                )
            yield live
        finally:
            self._lock.release()

    def _read(self, step: int, action: str) -> Order:
        if not (live := self._live) or step != len(self.log.choices):
            raise Refusal(409, "the game has moved on since that choice")
        try:
            return live.read(action)
        except ValueError as error:
            raise Refusal(422, str(error)) from None

    def _resume(self) -> None:
        """Plays the game from its seed, with the choices and the answers of its log."""
        service, log, checkpoint = self.service, self.log, self.log.header.checkpoint
        if log.is_over and log.replay and log.replay.game == service.game.name:
            first = service.game.serving.first_player(log.header.side)
            self._view = _end_of(log.replay).view(first)
            return self._show()
        if not (self._can_go_on and checkpoint):
            raise self._lost()
        self._answers = Answers(checkpoint.answers)
        try:
            live = LiveGame(
                service.game, service.settings, log.header.seed, PERSON, forfeit, self._answers.wrap
            )
        except Exception as error:
            report(f"a game could not be set up: {describe(error)}")
            reason = "the server could not seat the other players, so try again later"
            raise Refusal(500, reason, self.participant) from None
        self._begin_story()
        self._view = live.so_far().game.view(service.game.serving.first_player(live.side))
        with self._saving(live):
            live.start()
            self._follow(live, None, 0)
            for step, choice in enumerate(log.choices):
                self._check(live, checkpoint, step)
                try:
                    order = live.read(choice.action)
                except ValueError:
                    raise self._lost() from None
                self._follow(live, live.play(order, choice.ends_go), step + 1)
            self._check(live, checkpoint, len(log.choices))

    def _check(self, live: LiveGame, checkpoint: Checkpoint, step: int) -> None:
        is_due = checkpoint.position and step == checkpoint.choices
        if is_due and checkpoint.position != _digest(_replay_of(live)):
            raise self._lost()

    def _lost(self) -> Refusal:
        self._can_go_on, self._shown = False, {}
        reason = "this game cannot go on, since the server now has other rules or players"
        return Refusal(410, reason, self.participant)

    @contextlib.contextmanager
    def _saving(self, live: LiveGame) -> Iterator[None]:
        """After the others have played on, logs and shows the game. If one fails, the game can be retried."""
        log, checkpoint = self.log, self.log.header.checkpoint
        assert checkpoint
        try:
            yield
        except Refusal:
            raise
        except Exception as error:
            report(f"a game waits, since an opponent has failed: {error}")
            self._live = None
        else:
            log.replay, log.is_over = _replay_of(live), live.view is None
            checkpoint.choices, checkpoint.position = len(log.choices), _digest(log.replay)
            self._live = None if log.is_over else live
        checkpoint.answers = list(self._answers.given)
        log.save()
        self._show()

    def _begin_story(self) -> None:
        self._narrator = self.service.game.serving.Narrator()
        self._news = deque[Fields](maxlen=MOST_NEWS)
        self._views: dict[int | str, Any] = {}
        """The latest of each player that the person has moved."""

    def _follow(self, live: LiveGame, played: Played | None, step: int) -> None:
        position, player_of = live.so_far().game, self.service.game.prompts.player
        mover, told = player_of(self._view), list[str]()
        for player, before in self._views.items():
            after = self._views[player] = position.view(player)
            told += self._narrator.follow(before, played if player == mover else None, after)
        self._view = live.view or position.view(mover)
        self._views[player_of(self._view)] = self._view
        for text in told:
            turn = self.service.game.serving.shown(self._view)["turn"]
            self._news.append({"step": step, "turn": turn, "text": text})

    def _show(self) -> None:
        game, side, ending, results = self.service.game, self.log.header.side, None, None
        if self.log.is_over:
            replay = self.public_replay()
            end, forfeits = _end_of(replay), replay.forfeits
            results = game.terminal.results(end, replay.players, forfeits)
            ending = LEAVINGS.get(forfeits.get(side, ""), "")
            ending += game.serving.ending(game.outcomes(end, forfeits), side)
        self.asked_at = time.monotonic()
        self._shown = {
            "step": len(self.log.choices),
            "view": game.serving.shown(self._view),
            "marks": self._narrator.marks,
            "news": list(self._news),
            "isOver": self.log.is_over,
            "ending": ending,
            "results": results,
        }


def _replay_of(live: LiveGame) -> Replay:
    now = live.so_far()
    return Replay.of(now.game, now.names, now.forfeits)


def _digest(replay: Replay) -> str:
    return digest_of(json.dumps(json.loads(replay.to_json())["tape"]))


def _end_of(replay: Replay) -> Any:
    return deque(replay._recording.positions(replay.turns), maxlen=1)[0]
