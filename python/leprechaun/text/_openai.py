"""Any server that speaks OpenAI's chat protocol."""

import ast
import contextlib
import functools
import inspect
import json
import math
import os
from collections.abc import Callable
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, Union, cast, get_args, get_origin, get_type_hints
from urllib.parse import urlsplit

from leprechaun._extras import require
from leprechaun._native import unknown
from leprechaun._players.spec import Spec
from leprechaun.text._agent import Agent
from leprechaun.text._server import OPENAI, Options, Server

# Some would change the form of a reply. Others may hold a key, and results record all settings.
REFUSED = ("messages", "n", "stream", "stream_options", "tools", "extra_headers", "extra_query")


def openai(
    model: str,
    base_url: str | None = None,
    *,
    connections: int = 8,
    max_calls: int | None = None,
    timeout: float = 120,
    max_retries: int = 6,
    key_variable: str | None = None,
    **sampling: Any,
) -> Server:
    """An `ask` for `Agent`. It needs the extra `text`.

    Args:
        model: Its name at the server.
        base_url: It usually ends in `/v1`. By default it is `OPENAI_BASE_URL`, or OpenAI's own.
        connections: The most requests at a time, and so the most games of a tournament.
        max_calls: The most requests in this process, with retries and those of copies. One more
            raises `ModelError`.
        timeout: In seconds, for one request.
        max_retries: How often a request is sent again after a time-out, a lost connection, a rate
            limit or a server's fault. The waits grow, or are as long as the server asks.
        key_variable: The environment variable that holds the key. By default, `OPENAI_API_KEY` goes to
            OpenAI and to `OPENAI_BASE_URL`, and any other server gets no key.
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
    usual = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")
    if address := str(base_url or usual).strip().rstrip("/"):
        _check_address(address)
    is_usual = address in (usual, OPENAI)
    variable = key_variable or ("OPENAI_API_KEY" if is_usual else None)
    if not address and not os.environ.get(str(variable)):
        raise ValueError(f"set {variable}, or give the base_url of a server that needs no key")
    limits = connections, max_calls, timeout, max_retries
    return Server(Options(model, address, is_usual, variable, *limits, sampling))


def _create() -> Callable[..., object]:
    """The library's own function, whose parameters are the settings of a request."""
    return cast(Callable[..., object], require("openai.resources.chat", "text").Completions.create)


def _check_sampling(sampling: dict[str, Any]) -> None:
    known = [
        name for name in inspect.signature(_create()).parameters if name not in ("self", *REFUSED)
    ]
    for name in sampling:
        if name == "api_key":
            raise ValueError("the key comes from the environment variable that key_variable names")
        if name not in known:
            raise ValueError(
                f"{name} cannot be set" if name in REFUSED else unknown("setting", name, known)
            )
    json.dumps(sampling)  # results record them
    if isinstance(body := sampling.get("extra_body"), dict) and (
        strays := body.keys() & {*REFUSED}
    ):
        raise ValueError(f"{min(strays)} cannot be set")


def _check_address(base_url: str) -> None:
    """Refuses a bad address. The message does not repeat it, since it may hold a key."""
    parts = urlsplit(str(base_url))
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("base_url must start with http:// or https:// and a host")
    if parts.username is not None or parts.query:
        raise ValueError("base_url cannot hold a user, a password or a query")


def agent_named(spec: Spec) -> Agent:
    """Makes the agent of the name `openai:MODEL:setting=value:...`."""
    model, given = spec.source.partition(":")[2], dict(spec.settings)
    own = {name: given.pop(name) for name in ("retries", "history") if name in given}
    server = _shared(model, tuple(given.items()), os.environ.get("OPENAI_BASE_URL"))
    agent = Agent(server, **{name: _value(name, text, int) for name, text in own.items()})
    agent.name = spec.text.strip()
    return agent


@functools.cache
def _shared(model: str, given: tuple[tuple[str, str], ...], usual_address: str | None) -> Server:
    """One server for each name, so that its limits hold for all its seats and tasks together."""
    hints = get_type_hints(_create()) | get_type_hints(openai)
    return openai(model, **{name: _value(name, text, hints.get(name)) for name, text in given})


def _value(name: str, text: str, hint: object) -> Any:
    """Reads a setting as the type that its parameter takes: `stop=1` is text, and `top_p=.9` a number."""
    kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
    takes_text = any(kind is str or get_origin(kind) is Literal for kind in kinds)
    if hint is None or (takes_text and text != "null" and not text.startswith(("[", '"', "{"))):
        return text
    scalars = tuple(kind for kind in (bool, int, float) if kind in kinds) + (int,) * (
        float in kinds
    )
    for read in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError):
            if (value := read(text.strip())) is None or not scalars or type(value) in scalars:
                return value
    if takes_text:
        return text
    wanted = {bool: "true or false", int: "a whole number", float: "a number"}
    raise ValueError(f"{name} must be {wanted[scalars[0]] if scalars else 'JSON'}, not {text!r}")
