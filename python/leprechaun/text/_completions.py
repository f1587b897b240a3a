"""A server's answer as a `Reply`, or as the server's fault."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from leprechaun._documents import Fields, typed
from leprechaun.text._agent import Message, Reply

FINISHED = (None, "", "stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls")
CUT_OFF = ("length", "max_tokens", "model_length")
LEAST_CONTEXT = 256
"""No context is shorter. A lower count of a prompt's tokens leaves out those that were cached."""
LEAST_TOKENS_A_WORD = 0.8


class Fault(Exception):
    """What a server did wrong. The model is not to blame."""

    def __init__(
        self, problem: str, is_passing: bool = False, seconds: float | None = None
    ) -> None:
        """A passing fault is worth another request, after the `seconds` that the server asks for."""
        super().__init__(problem)
        self.is_passing, self.seconds = is_passing, seconds


def may_pass(status: object) -> bool:
    """Whether a request that got this HTTP status may succeed when it is sent again."""
    return not str(status).startswith("4") or str(status) in ("408", "409", "429")


@dataclass
class _Message:
    content: str | list[str | Fields] | None = None
    refusal: str | None = None


@dataclass
class _Choice:
    message: _Message | None = None
    finish_reason: str | None = None
    error: object = None


@dataclass
class _Usage:
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


@dataclass
class _Completion:
    choices: list[_Choice] | None = None
    usage: _Usage | None = field(default_factory=_Usage)
    model: object = None
    error: object = None


def reply_in(body: bytes) -> Reply:
    """Reads the body of a response with the status 200, which gateways also give to their errors."""
    try:
        fields = json.loads(body)
        completion = typed(fields, _Completion)
    except (ValueError, RecursionError):
        start = body.strip()[:200].decode(errors="replace")
        if not start or start.startswith("{"):
            raise Fault(f"its answer is broken: {start!r}", is_passing=True) from None
        raise Fault(
            f"its answer is no chat completion. Does the address lack /v1? {start!r}"
        ) from None
    choice = next(iter(completion.choices or ()), _Choice())
    if error := completion.error or choice.error or (not choice.message and fields):
        status = error.get("code", error.get("status")) if isinstance(error, dict) else None
        raise Fault(f"it answers {json.dumps(error, ensure_ascii=False)}", may_pass(status))
    reason = choice.finish_reason and choice.finish_reason.lower()
    text = _text_of(choice.message or _Message())
    if reason not in (*FINISHED, *CUT_OFF) or not (reason or text):
        raise Fault(f"it broke its reply off, with the finish_reason {reason!r}", is_passing=True)
    usage = completion.usage or _Usage()
    reply = Reply(text, reason in CUT_OFF, usage.prompt_tokens or 0, usage.completion_tokens or 0)
    reply._served = str(completion.model or "")
    reply._tokens_cached = sum(
        filter(None, [usage.cache_read_input_tokens, usage.cache_creation_input_tokens])
    )
    return reply


def _text_of(message: _Message) -> str:
    """Content may be a list of parts, of which some hold thoughts."""
    if not isinstance(message.content, list):
        return message.content or message.refusal or ""
    parts = [{"text": each} if isinstance(each, str) else each for each in message.content]
    said = (each for each in parts if each.get("type", "text") in ("text", "output_text"))
    return "".join(str(each.get("text") or "") for each in said if not each.get("thought"))


class ContextCheck:
    """Tells from a server's own counts of tokens that it drops a part of each long prompt."""

    def __init__(self) -> None:
        self._lock, self._most_tokens, self._lengths = threading.Lock(), 0, set[int]()

    def check(self, messages: Sequence[Message], reply: Reply) -> None:
        prompt = " ".join(message["content"] for message in messages)
        tokens, words = reply.tokens_in + reply._tokens_cached, len(prompt.split())
        with self._lock:
            if tokens > self._most_tokens:
                self._most_tokens, self._lengths = tokens, set()
            if tokens == self._most_tokens:
                self._lengths.add(len(prompt))
            # Prompts of clearly different lengths all have the highest count.
            is_capped = len(self._lengths) >= 3 and max(self._lengths) > 1.1 * min(self._lengths)
        if tokens >= LEAST_CONTEXT and (is_capped or tokens < LEAST_TOKENS_A_WORD * words):
            raise Fault(
                f"it counts only {tokens} tokens in a prompt of {words} words, so it drops a part. "
                "Give the model a longer context at the server, or the agent a shorter history"
            )
