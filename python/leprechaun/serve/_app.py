"""The routes, and who may use them."""

import asyncio
import contextlib
import json
import math
import re
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlsplit

import anyio
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.routing import Route

from leprechaun._documents import typed
from leprechaun.serve import _pages
from leprechaun.serve._service import Refusal
from leprechaun.serve._table import GAVE_UP, Table
from leprechaun.serve._tables import Tables

ResultT = TypeVar("ResultT")
Handler = Callable[[Request, bytes], Response]
LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]
MOST_BYTES = 1024
SECONDS_BETWEEN_SWEEPS = 10
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass
class Choice:
    step: int
    """How many choices came before it, so that one that is sent twice counts once."""
    action: str
    ends_go: bool = True


def make_app(tables: Tables, own_host: str, public_hosts: Sequence[str]) -> Starlette:
    service = tables.service

    def table(request: Request) -> Table:
        return tables[request.path_params["name"]]

    def welcome(request: Request, _: bytes) -> Response:
        return HTMLResponse(_pages.welcome(service, _participant(request)))

    def new_game(request: Request, _: bytes) -> Response:
        name = tables.open(_participant(request), request.query_params.get("held"))
        # A relative address stays under a proxy's path. A script gets one that it can request as it is.
        is_browser = "text/html" in request.headers.get("accept", "")
        is_relative = is_browser or "x-forwarded-prefix" in request.headers
        return RedirectResponse(f"{'' if is_relative else '/'}games/{name}", 303)

    def page(request: Request, _: bytes) -> Response:
        return HTMLResponse(_pages.at(table(request)))

    def replay(request: Request, _: bytes) -> Response:
        return HTMLResponse(_pages.replay(table(request)))

    def state(request: Request, _: bytes) -> Response:
        return JSONResponse(table(request).state())

    def preview(request: Request, body: bytes) -> Response:
        choice = _choice(body)
        return JSONResponse(table(request).preview(choice.step, choice.action))

    def act(request: Request, body: bytes) -> Response:
        choice = _choice(body)
        table(request).act(choice.step, choice.action, choice.ends_go)
        return state(request, body)

    def leave(request: Request, body: bytes) -> Response:
        table(request).leave(GAVE_UP)
        return state(request, body)

    def retry(request: Request, body: bytes) -> Response:
        table(request).retry()
        return state(request, body)

    def route(method: str, path: str, handle: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                _check_origin(request, public_hosts)
                response = await _in_thread(handle, request, await request.body())
            except Refusal as refusal:
                reason = f"{str(refusal)[0].upper()}{str(refusal)[1:]}."
                response = PlainTextResponse(reason, refusal.status)
                if handle in (welcome, new_game, page, replay):
                    root = "../" * (path.count("/") - 1)
                    html = _pages.welcome(service, refusal.participant, root, reason)
                    response = HTMLResponse(html, refusal.status)
            response.headers.update(HEADERS)
            return response

        return Route(path, endpoint, methods=[method])

    async def sweep() -> None:
        async with anyio.create_task_group() as group:
            while True:
                await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
                group.start_soon(_in_thread, tables.save)
                for name in tables.idle():
                    group.start_soon(_in_thread, tables.abandon, name)

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()
        tables.save()

    routes = [
        route("GET", "/", welcome),
        route("POST", "/games", new_game),
        route("GET", "/games/{name}", page),
        *(route("GET", f"/games/{{name}}/{each.__name__}", each) for each in (state, replay)),
        *(
            route("POST", f"/games/{{name}}/{each.__name__}", each)
            for each in (preview, act, leave, retry)
        ),
    ]
    # A page from elsewhere could otherwise reach loopback, by a name of its own that points there.
    hosts = [*LOOPBACK, own_host, *public_hosts]
    known_hosts = Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)
    app = Starlette(
        routes=routes, middleware=[known_hosts], lifespan=lifespan, max_body_size=MOST_BYTES
    )
    app.router.redirect_slashes = False  # it would show the address behind a proxy
    return app


async def _in_thread(function: Callable[..., ResultT], *arguments: object) -> ResultT:
    """The threads have no limit, so that games with slow opponents cannot use them all up."""
    unlimited = anyio.CapacityLimiter(math.inf)
    return await anyio.to_thread.run_sync(
        function, *arguments, abandon_on_cancel=True, limiter=unlimited
    )


def _check_origin(request: Request, public_hosts: Sequence[str]) -> None:
    """A proxy may replace the host that the browser named, and then reports it in a header of its own."""
    headers = request.headers
    if (origin := headers.get("origin")) is None or headers.get("sec-fetch-site") == "same-origin":
        return
    forwarded = headers.get("x-forwarded-host", "").partition(",")[0].strip()
    with contextlib.suppress(ValueError):
        parts = urlsplit(origin)
        if parts.netloc and (
            parts.netloc in (headers["host"], forwarded) or parts.hostname in public_hosts
        ):
            return
    raise Refusal(403, "only this server's own pages may use it")


def _participant(request: Request) -> str | None:
    code = request.query_params.get("participant")
    if code is not None and not re.fullmatch(r"[\w.-]{1,64}", code, re.ASCII):
        allowed = "1 to 64 letters from A to Z, digits, dots, hyphens or underscores"
        raise Refusal(
            400, f"a participant's code has {allowed}, so check the link that you were given"
        )
    return code


def _choice(body: bytes) -> Choice:
    try:
        return typed(json.loads(body), Choice)
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"that is no choice: {error}") from None
