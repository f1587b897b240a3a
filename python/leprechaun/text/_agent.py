"""A language model as a player."""

import copy
import os
import random
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

from leprechaun._documents import Fields
from leprechaun._parts import Order
from leprechaun._play import ModelError
from leprechaun._players.agents import ReportingAgent
from leprechaun._players.members import Report, Traits
from leprechaun._players.processes import describe
from leprechaun._players.spec import name_of
from leprechaun.text import _prompts
from leprechaun.text._replies import Empty, Illegal, Unreadable, quoted, spoken

Message = dict[str, str]
Line = dict[str, Any]
COUNTS = (
    *("calls", "tokens_in", "tokens_out"),
    *("cut_off", "empty", "unreadable", "illegal", "defaults"),
)
MOST_REMEMBERED = 2000
"""How many characters from the end of an earlier reply go into later prompts."""
MOST_DRAWN_AT_FIRST, MOST_DRAWN = 20, 50
"""Choices that may be drawn in a row: before a model's first usable reply, and after it."""
_COUNTING = threading.Lock()


class CutOff(ValueError):
    """The reply reached its token limit, so its last action may be a draft, or half of a number."""


FAULTS = {CutOff: "cut_off", Empty: "empty", Unreadable: "unreadable", Illegal: "illegal"}


class Reply(str):
    """What `ask` may return in place of a plain text, to have its tokens and its end counted."""

    cut_off, tokens_in, tokens_out = False, 0, 0
    _served = ""
    """The name of the model, as its server gave it."""
    _tokens_cached = 0
    """Tokens of the prompt that some servers count apart from `tokens_in`."""

    def __new__(
        cls, text: str, cut_off: bool = False, tokens_in: int = 0, tokens_out: int = 0
    ) -> Self:
        reply = super().__new__(cls, text)
        reply.cut_off, reply.tokens_in, reply.tokens_out = cut_off, tokens_in, tokens_out
        return reply


@dataclass
class _Conversation:
    rules: Message
    exchanges: deque[list[Message]]
    moment: tuple[int, int]
    """When its player was last asked."""
    rest: Callable[[Any], Any] | None = None
    """Gives the remaining moves of the player's go."""


class Agent(ReportingAgent):
    """Plays either game by asking a model. Each seat, and each player of a team, has its own conversation.

    Args:
        ask: Takes a list of messages, each with a `role` and a `content`, and returns the reply.
            Whatever it raises becomes a `ModelError`. Copies of the agent share it.
        retries: How often a bad reply gets its reason and another try. Then a legal choice is drawn.
        history: How many of a player's earlier decisions are sent along.
        seed: With the position, it fixes the choice that is drawn.
    """

    def __init__(
        self, ask: Callable[[list[Message]], str], retries: int = 1, history: int = 4, seed: int = 0
    ) -> None:
        if not callable(ask):
            raise TypeError(f"ask must be a function of the messages, not {type(ask).__name__}")
        for name, value in [("retries", retries), ("history", history), ("seed", seed)]:
            if not isinstance(value, Integral) or value < 0:
                raise ValueError(f"{name} must be a whole number, 0 or more, not {value!r}")
        self.ask, self.retries, self.history, self.seed = ask, int(retries), int(history), int(seed)
        self.name = name_of(ask)
        self.counts = dict.fromkeys(COUNTS, 0)
        """The counts over all the agent's games, and those of its copies."""
        self._draws_left = [MOST_DRAWN_AT_FIRST]
        """How many more choices may be drawn in a row. It is a list, so that copies share it."""
        self._forget()

    def _forget(self) -> None:
        self.transcript: list[Line] = []
        """Each message of its latest game."""
        self._conversations: dict[Any, _Conversation] = {}
        self._served: set[str] = set()

    def _traits(self) -> Traits:
        is_limited = getattr(self.ask, "max_calls", None) is not None
        return Traits(
            interleaves=False,
            connections=getattr(self.ask, "connections", 1),
            repeats=False,
            is_signed=False,
            identity=(str(getattr(self.ask, "address", "")),),
            pinned="max_calls counts the calls of one process" if is_limited else "",
            untimed="a server's delay is no fault of its model, so it has a timeout of its own",
            settings=(self.settings,),
            counted=COUNTS,
        )

    def _report(self) -> Report:
        counts = {name: sum(line.get(name, 0) for line in self.transcript) for name in COUNTS}
        served = {"served": sorted(self._served)} if self._served else {}
        return Report([self.settings | served], counts, self.transcript)

    def _vouch(self, stored: Sequence[Fields]) -> bool | None:
        """Checks by one short call which model the address serves now. A plain function cannot be
        checked."""
        if not hasattr(self.ask, "address"):
            return None
        own = (each for each in stored if self.settings.items() <= each.items())
        served = {name for each in own for name in each.get("served", ())}
        return not served or self._call([{"role": "user", "content": "Say OK."}])._served in served

    @property
    def settings(self) -> dict[str, Any]:
        """What its results depend on, as they record it."""
        model = getattr(self.ask, "settings", {"model": name_of(self.ask)})
        own = {"retries": self.retries, "history": self.history, "seed": self.seed}
        return {**model, "prompts": _prompts.VERSION, **own}

    def move(self, view: Any) -> Any:
        prompts = _prompts.prompts_for(view)
        player, moment = prompts.player(view), prompts.moment(view)
        known = self._conversations.get(player)
        latest = self.transcript[-1]["turn"] if self.transcript else 0
        if view.turn + 1 < latest or (known and moment <= known.moment):
            self._forget()  # time has gone back, so this is another game
        if player not in self._conversations or prompts.is_new(view):
            rules = {"role": "system", "content": _prompts.rules(view)}
            self._conversations[player] = _Conversation(rules, deque(maxlen=self.history), (-1, 0))
            self._note(view, rules)
        own = self._conversations[player]
        if own.rest and own.moment[0] == view.turn:
            answer = own.rest(view) or prompts.read(view, prompts.PASS).answer
        else:
            answer, own.rest, _ = self._decide(view, own)
        own.moment = moment
        return answer

    def trade(self, view: Any, rates: Any) -> Any:
        return self.move(view)

    def save_transcript(self, path: str | os.PathLike[str]) -> None:
        """Writes its latest game as JSON lines."""
        if not self.transcript:
            raise ValueError(f"{path}: this object has played no game, though its copies may have")
        self._report().save_transcript(path)

    def _decide(self, view: Any, own: _Conversation) -> Order:
        question = {"role": "user", "content": _prompts.describe(view)}
        messages = [own.rules, *(each for pair in own.exchanges for each in pair)]
        asked = question
        for _ in range(1 + self.retries):
            self._note(view, asked)
            messages.append(asked)
            reply = self._call(messages)
            self._served.update(filter(None, [reply._served]))
            said = {"role": "assistant", "content": spoken(reply)[-MOST_REMEMBERED:] or "(nothing)"}
            whole = said | {"content": str(reply)}
            counts = {"calls": 1, "tokens_in": reply.tokens_in, "tokens_out": reply.tokens_out}
            try:
                if reply.cut_off:
                    raise CutOff("it was cut off at the limit of its length, so be brief")
                order = _prompts.order_in(view, reply)
            except (CutOff, Empty, Unreadable, Illegal) as fault:
                self._note(view, whole, counts | {FAULTS[type(fault)]: 1})
                messages.append(said)
                reason = str(fault)
                asked = {"role": "user", "content": _prompts.objection(reason)}
            else:
                self._note(view, whole, counts)
                self._draws_left[0] = MOST_DRAWN
                break
        else:
            self._draws_left[0] -= 1
            if self._draws_left[0] < 0:
                raise ModelError(
                    f"{self.name} gives no usable reply, so its games would be played at random. "
                    f"The last one was {quoted(reply)}, and {reason}"
                )
            luck = random.Random(f"{self.seed} {question['content']}")
            choices = _prompts.prompts_for(view).choices(view)
            drawn = f"ACTION: {choices[int(luck.random() * len(choices))]}"
            said, order = {"role": "assistant", "content": drawn}, _prompts.order_in(view, drawn)
            self._note(view, said, {"defaults": 1})
        own.exchanges.append([question, said])
        return order

    def _call(self, messages: list[Message]) -> Reply:
        try:
            reply = self.ask(copy.deepcopy(messages))
        except ModelError:
            raise
        except Exception as error:
            raise ModelError(f"{self.name} gave no reply: {describe(error)}") from error
        if not isinstance(reply, str):
            raise ModelError(f"{self.name} must return a text, not {type(reply).__name__}")
        return reply if isinstance(reply, Reply) else Reply(reply)

    def _note(self, view: Any, message: Message, counts: dict[str, int] | None = None) -> None:
        player = _prompts.prompts_for(view).player(view)
        self.transcript.append(
            {"turn": view.turn + 1, "player": player, **message, **(counts or {})}
        )
        with _COUNTING:
            for name, count in (counts or {}).items():
                self.counts[name] += count

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        shared, twin = (
            memo | {id(each): each for each in (self.ask, self.counts, self._draws_left)},
            copy.copy(self),
        )
        vars(twin).update(copy.deepcopy(vars(self), shared))
        return twin
