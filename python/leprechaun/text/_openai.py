"""Any server that speaks OpenAI's chat protocol."""

import functools
import inspect
import json
import math
import os
import threading
from numbers import Integral, Real
from typing import Any
from urllib.parse import urlsplit

from leprechaun._extras import require
from leprechaun._native import unknown
from leprechaun._play import ModelError
from leprechaun._players.spec import Spec
from leprechaun.text._agent import Agent, Message, Reply

# Some would change the form of a reply. Others may hold a key, and results record all settings.
REFUSED = ("messages", "n", "stream", "stream_options", "tools", "extra_headers", "extra_query")
MOST_SHOWN = 300


def openai(
    model: str,
    base_url: str | None = None,
    *,
    connections: int = 8,
    max_calls: int | None = None,
    timeout: float = 120,
    max_retries: int = 6,
    key_variable: str = "OPENAI_API_KEY",
    **sampling: Any,
) -> "Server":
    """An `ask` for `Agent`. It needs the extra `text`.

    Args:
        model: Its name at the server.
        base_url: It usually ends in `/v1`. By default it is `OPENAI_BASE_URL`, or OpenAI's own.
        connections: The most requests at a time, and so the most games of a tournament.
        max_calls: One more call raises `ModelError`.
        timeout: In seconds, for one request.
        max_retries: How often a request is sent again after a time-out, a lost connection, a rate
            limit or a server's fault. The waits grow, or are as long as the server asks.
        key_variable: The environment variable that holds the key. A server of your own may need none.
        sampling: Sent with each request, such as `temperature`, `max_tokens` or `extra_body`.
    """
    if not (isinstance(model, str) and model):
        raise ValueError(f"model must be a model's name, not {model!r}")
    for name, value, least in [
        ("connections", connections, 1),
        ("max_calls", 0 if max_calls is None else max_calls, 0),
        ("max_retries", max_retries, 0),
    ]:
        if not isinstance(value, Integral) or value < least:
            raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}")
    if not (isinstance(timeout, Real) and 0 < timeout < math.inf):
        raise ValueError(f"timeout must be a number above 0, not {timeout!r}")
    _check_sampling(sampling)
    base_url = base_url or os.environ.get("OPENAI_BASE_URL")
    if base_url:
        _check_address(base_url)
    elif not os.environ.get(key_variable):
        raise ValueError(f"set {key_variable}, or give the base_url of a server that needs no key")
    options = {"base_url": base_url, "timeout": timeout, "max_retries": max_retries}
    return Server(model, sampling, options, key_variable, connections, max_calls)


def _check_sampling(sampling: dict[str, Any]) -> None:
    create = require("openai.resources.chat", "text").Completions.create
    known = [
        name for name in inspect.signature(create).parameters if name not in ("self", *REFUSED)
    ]
    for name in sampling:
        if name == "api_key":
            raise ValueError("the key comes from the environment variable that key_variable names")
        if name not in known:
            raise ValueError(
                f"{name} cannot be set" if name in REFUSED else unknown("setting", name, known)
            )
    json.dumps(sampling)  # results record them


def _check_address(base_url: str) -> None:
    """The message does not repeat it, since it may hold a key."""
    parts = urlsplit(str(base_url))
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("base_url must start with http:// or https:// and a host")
    if parts.username is not None or parts.query:
        raise ValueError("base_url cannot hold a user, a password or a query")


class Server:
    def __init__(
        self,
        model: str,
        sampling: dict[str, Any],
        options: dict[str, Any],
        key_variable: str,
        connections: int,
        max_calls: int | None,
    ) -> None:
        self.name, self.settings = f"openai:{model}", {"model": model, "sampling": sampling}
        self.connections, self.max_calls = connections, max_calls
        self.address = (options["base_url"] or "").rstrip("/")
        self._made_from = model, sampling, options, key_variable, connections, max_calls
        self._request, self._options = {"model": model, **sampling}, options
        self._key_variable, self._calls = key_variable, 0
        self._lock, self._free = threading.Lock(), threading.Semaphore(connections)
        self._client: Any = None

    def __call__(self, messages: list[Message]) -> Reply:
        library, key = require("openai", "text"), os.environ.get(self._key_variable, "").strip()
        with self._lock:
            if self._calls == self.max_calls:
                raise ModelError(f"{self.name} has made all {self._calls} calls of its max_calls")
            self._calls += 1
            self._client = self._client or library.OpenAI(api_key="none", **self._options)
        try:
            with self._free:
                client = self._client.with_options(api_key=key or "none")
                answer = client.chat.completions.create(messages=messages, **self._request)
            choice, usage = answer.choices[0], answer.usage
            tokens = [getattr(usage, f"{part}_tokens", 0) or 0 for part in ("prompt", "completion")]
            reply = Reply(choice.message.content or "", choice.finish_reason == "length", *tokens)
            reply._served = str(answer.model or "")
            return reply
        except library.OpenAIError as error:
            problem = str(error)
            if isinstance(error, library.AuthenticationError):
                problem = f"it refuses the key in {self._key_variable}. {problem}"
        except (AttributeError, LookupError, TypeError, ValueError):
            problem = "its answer is no chat completion. Does the address lack /v1?"
        # Servers repeat a wrong key, so the library's error must not be chained to ours either.
        problem = (problem.replace(key, "KEY") if key else problem)[:MOST_SHOWN]
        raise ModelError(f"{self.name} at {self._client.base_url} gave no reply: {problem}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Server, self._made_from


def agent_named(spec: Spec) -> Agent:
    """From `openai:MODEL:setting=value:...`."""
    model, given = spec.source.partition(":")[2], dict(spec.settings)
    own = {name: _value(given.pop(name)) for name in ("retries", "history") if name in given}
    agent = Agent(_shared(model, tuple(given.items()), os.environ.get("OPENAI_BASE_URL")), **own)
    agent.name = spec.text.strip()
    return agent


@functools.cache
def _shared(model: str, given: tuple[tuple[str, str], ...], usual_address: str | None) -> Server:
    """So that the limits of a name hold for all its seats and tasks together."""
    return openai(model, **{name: _value(text) for name, text in given})


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
