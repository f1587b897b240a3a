"""Requests to one server: its key, the limit of their number, and retries."""

import contextlib
import os
import secrets
import threading
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from leprechaun._documents import Fields, typed
from leprechaun._extras import require
from leprechaun._play import ModelError
from leprechaun._text import printable
from leprechaun.text._agent import Message, Reply
from leprechaun.text._completions import ContextCheck, Fault, may_pass, reply_in

if TYPE_CHECKING:
    import openai
    import tenacity

OPENAI = "https://api.openai.com/v1"
MOST_SHOWN, LONGEST_WAIT = 300, 120
# The library fills further headers from the environment, such as the organisation.
PLAIN_HEADERS = ("host", "accept", "accept-encoding", "connection", "user-agent", "authorization")


@dataclass(frozen=True)
class Options:
    """What `text.openai` was given."""

    model: str
    address: str
    is_usual: bool
    """Whether this is the server that the environment's settings for OpenAI are meant for."""
    key_variable: str | None
    connections: int
    max_calls: int | None
    timeout: float
    max_retries: int
    sampling: Mapping[str, object]
    token: str = field(default_factory=secrets.token_hex)
    """Identifies one call of `text.openai`, and is the same in all its copies."""

    def key(self) -> str:
        return os.environ.get(self.key_variable or "", "").strip()


@dataclass
class _Shared:
    """What the copies of a server share within one process, also those that went through a pickle."""

    free: threading.Semaphore
    lock: threading.Lock = field(default_factory=threading.Lock)
    context: ContextCheck = field(default_factory=ContextCheck)
    requests: int = 0


_SHARED: dict[str, _Shared] = {}


class Server:
    def __init__(self, options: Options) -> None:
        self._options, self.name = options, f"openai:{options.model}"
        self.settings = {"model": options.model, "sampling": options.sampling}
        self.connections, self.max_calls = options.connections, options.max_calls
        self.address = options.address
        self._shared = _SHARED.setdefault(
            options.token, _Shared(threading.Semaphore(options.connections))
        )
        self._client: openai.OpenAI | None = None

    def __call__(self, messages: list[Message]) -> Reply:
        import tenacity

        key = self._options.key()
        backoff = tenacity.wait_exponential(0.5, 8) + tenacity.wait_random(0, 0.25)

        def wait(state: "tenacity.RetryCallState") -> float:
            seconds = getattr(state.outcome and state.outcome.exception(), "seconds", None)
            return backoff(state) if seconds is None else float(seconds)

        try:
            return tenacity.Retrying(
                retry=tenacity.retry_if_exception(
                    lambda error: getattr(error, "is_passing", False)
                ),
                stop=tenacity.stop_after_attempt(1 + self._options.max_retries),
                wait=wait,
                reraise=True,
            )(self._request, messages, key)
        except Fault as fault:
            problem = str(fault).replace(key, "KEY") if key else str(fault)
        # Servers repeat a wrong key, so the library's error must not be chained to ours either.
        problem = printable(problem[:MOST_SHOWN])
        raise ModelError(f"{self.name} at {self.address or OPENAI} gave no reply: {problem}")

    def _request(self, messages: list[Message], key: str) -> Reply:
        library, options, shared = require("openai", "text"), self._options, self._shared
        if not (key.isascii() and key.isprintable()):
            raise Fault(f"{options.key_variable} holds a character that no key has")
        with shared.lock:
            if shared.requests == self.max_calls:
                raise ModelError(
                    f"{self.name} has made all {self.max_calls} calls of its max_calls"
                )
            shared.requests += 1
            self._client = self._client or self._new_client()
        client = self._client.with_options(api_key=key or "none")
        request = {"model": options.model, "messages": messages, **options.sampling}
        request |= typed(request.pop("extra_body", None) or {}, Fields)
        try:
            with shared.free:
                body = client.post("/chat/completions", body=request, cast_to=bytes)
        except library.APIStatusError as error:
            raise self._refusal(error) from None
        except library.APIConnectionError as error:
            raise Fault(f"{error} {error.__cause__ or ''}".strip(), is_passing=True) from None
        shared.context.check(messages, reply := reply_in(body))
        return reply

    def _new_client(self) -> "openai.OpenAI":
        import openai

        # A hook that held `self` would keep it alive, and the client would never be closed.
        options = self._options

        def without_secrets(request: object) -> None:
            headers = vars(request)["headers"]
            for name in list(headers):
                if name not in PLAIN_HEADERS and not name.startswith("content-"):
                    del headers[name]
            headers["authorization"] = f"Bearer {options.key() or 'none'}"

        hooks = {"request": [] if options.is_usual else [without_secrets]}
        client = openai.OpenAI(
            api_key="none",
            base_url=self.address or OPENAI,
            timeout=options.timeout,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(event_hooks=hooks, follow_redirects=False),
        )
        weakref.finalize(self, client.close)
        return client

    def _refusal(self, error: "openai.APIStatusError") -> Fault:
        problem, status, headers = str(error), error.status_code, error.response.headers
        if status < 400:
            return Fault(f"it has moved to {headers.get('location')}: give that as base_url")
        if status == 401 and (variable := self._options.key_variable):
            problem = f"it refuses the key in {variable}. {problem}"
        elif status in (401, 403) and not self._options.key_variable:
            problem = (
                f"it was sent no key: name the variable that holds one as key_variable. {problem}"
            )
        seconds = None
        for name, unit in [("retry-after", 1), ("retry-after-ms", 1000)]:
            with contextlib.suppress(KeyError, ValueError):
                seconds = max(0, min(LONGEST_WAIT, float(headers[name]) / unit))
        return Fault(problem, may_pass(status), seconds)

    def __reduce__(self) -> tuple[type[Self], tuple[Options]]:
        return type(self), (self._options,)
