"""The routes, and who may use them."""

import asyncio
import contextlib
import json
import re
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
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
from leprechaun.serve._tables import IDLE_MINUTES, Refusal, Table, Tables

MOST_BYTES = 1024
SECONDS_BETWEEN_SWEEPS = 60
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


def make_app(tables: Tables, hosts: Sequence[str]) -> Starlette:
    house = tables.house

    def table(request: Request) -> Table:
        return tables[request.path_params["name"]]

    def welcome(request: Request, _: bytes) -> Response:
        return HTMLResponse(_pages.welcome(house, _participant(request)))

    def new_game(request: Request, _: bytes) -> Response:
        return RedirectResponse(f"/games/{tables.open(_participant(request))}", 303)

    def page(request: Request, _: bytes) -> Response:
        return HTMLResponse(_pages.at(table(request), house))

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
        table(request).leave("the human gave up")
        return state(request, body)

    def replay(request: Request, _: bytes) -> Response:
        return HTMLResponse(table(request).replay().to_html(advice=house.adviser))

    async def sweep() -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
            reason = f"the human made no choice for {IDLE_MINUTES} minutes"
            await run_in_threadpool(tables.abandon, reason, IDLE_MINUTES)

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()
        tables.abandon("the server was stopped")

    routes = [
        _route("GET", "/", welcome),
        _route("POST", "/games", new_game),
        _route("GET", "/games/{name}", page),
        *(_route("GET", f"/games/{{name}}/{each.__name__}", each) for each in (state, replay)),
        *(
            _route("POST", f"/games/{{name}}/{each.__name__}", each)
            for each in (preview, act, leave)
        ),
    ]
    # A page from elsewhere could otherwise reach loopback, by a name of its own that points there.
    known_hosts = Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)
    return Starlette(
        routes=routes, middleware=[known_hosts], lifespan=lifespan, max_body_size=MOST_BYTES
    )


def _route(method: str, path: str, handle: Callable[[Request, bytes], Response]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            origin = request.headers.get("origin")
            if origin is not None and origin.partition("://")[2] != request.headers["host"]:
                raise Refusal(403, "only this server's own pages may use it")
            response = await run_in_threadpool(handle, request, await request.body())
        except Refusal as refusal:
            reason = str(refusal)
            response = PlainTextResponse(f"{reason[0].upper()}{reason[1:]}.", refusal.status)
        response.headers.update(HEADERS)
        return response

    return Route(path, endpoint, methods=[method])


def _participant(request: Request) -> str | None:
    code = request.query_params.get("participant")
    if code is not None and not re.fullmatch(r"\w[\w.-]{0,63}", code, re.ASCII):
        raise Refusal(400, "a participant's code has 1 to 64 letters, digits, dots, _ or -")
    return code


def _choice(body: bytes) -> Choice:
    try:
        return typed(json.loads(body), Choice)
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"that is no choice: {error}") from None
