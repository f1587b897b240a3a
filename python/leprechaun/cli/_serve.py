"""`leprechaun serve`."""

import contextlib
import os
import signal
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from leprechaun._config.recipe import pin_board
from leprechaun._extras import require
from leprechaun._files import check_writable
from leprechaun._games import game_called, games_with
from leprechaun._live import live_settings
from leprechaun._play import play_games
from leprechaun._players.loading import resolve
from leprechaun.cli._options import (
    BOARD_OPTIONS,
    GAME_NAMES,
    numbers_set,
    resumable,
    settings_from,
    single,
    split_names,
    with_options_of,
)
from leprechaun.serve._service import Service
from leprechaun.serve._tables import Tables

SECONDS_TO_STOP = 2
EVERY_ADDRESS = ("0.0.0.0", "::")
OF_GAMES = [game.commands.outsider_settings for game in games_with("commands")]


@with_options_of(OF_GAMES)
def serve(
    game: Annotated[str, Argument(help=GAME_NAMES)],
    opponents: Annotated[
        str | None, Option(help="Players of any kind, separated by commas; empty for solo play.")
    ] = None,
    board: Annotated[
        str | None, Option(*BOARD_OPTIONS, help="A name, a file or generated[:test].")
    ] = None,
    setting: Annotated[
        list[str] | None, Option("--set", help="NAME=NUMBER, a number of the rules.")
    ] = None,
    advice: Annotated[str, Option(help="Whose choices a game's replay shows.")] = "champion-v1",
    log: Annotated[
        Path | None, Option(help="A folder that keeps every game, also over a restart.")
    ] = None,
    seed: Annotated[
        int | None, Option(help="Of the first game; each further one takes the next. Else random.")
    ] = None,
    max_games: Annotated[int, Option(help="How many may be in progress at once.")] = 64,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, Option(help="A further name by which browsers may reach the server.")
    ] = None,
    port: Annotated[int, Option(help="0 takes any that is free.")] = 8765,
    browser: Annotated[bool, Option(help="Whether to open the page.")] = True,
    **of_games: Any,
) -> None:
    """Let people play in a browser."""
    description = game_called(game)
    given = single("--set", numbers_set(description, setting))
    given |= settings_from(OF_GAMES, of_games)
    given[description.board_setting] = pin_board(description, board or description.default_board)
    if opponents is not None:
        names = split_names(opponents) if opponents.strip() else []
        if description.sides and len(names) != 1:
            raise ValueError(f"--opponents names one team in {game.upper()}, not {len(names)}")
        given[description.training.opponent_setting] = names[0] if description.sides else names
    if seed is not None and seed < 0:
        raise ValueError(f"--seed must be 0 or more, not {seed}")
    if max_games < 1:
        raise ValueError(f"--max-games must be at least 1, not {max_games}")
    if not 0 <= port <= 65535:
        raise ValueError(f"--port must be from 0 to 65535, not {port}")
    if host in EVERY_ADDRESS and not allow_host:
        raise ValueError(f"--host {host} needs --allow-host, with the name that people will type")
    with resumable(None):
        settings = live_settings(description, {k: v for k, v in given.items() if v is not None})
        _check(service := Service(description, settings, advice, log, seed, max_games))
    _listen(Tables(service), host, port, allow_host or [], browser)


def _check(service: Service) -> None:
    """Seats the players once, so that a mistake shows now, and not when the first person comes."""
    game, settings = service.game, service.settings
    _, players = game.with_outsider(game.strategies[0], settings)
    numbers = {name: settings[name] for name in game.numbers}
    play_games(game, settings[game.board_setting], players, numbers, [], False)
    resolve(game, service.adviser, "--advice")
    if service.log:
        service.log.mkdir(parents=True, exist_ok=True)
        check_writable(service.log / "game.json")


def _listen(tables: Tables, host: str, port: int, allowed: list[str], browser: bool) -> None:
    require("starlette", "serve")
    uvicorn = require("uvicorn", "serve")
    from leprechaun.serve._app import make_app

    if wild := [name for name in allowed if "*" in name or name.count(":") == 1 or "/" in name]:
        raise ValueError(f"--allow-host takes a host's name alone, not {wild[0]!r}")
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    app = make_app(tables, shown, allowed)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ValueError(f"cannot listen on {shown}:{port}: {error.strerror}") from None
    address = f"http://{allowed[0] if allowed else shown}:{listener.getsockname()[1]}/"
    print(f"Play at {address} and stop with Ctrl-C.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=SECONDS_TO_STOP)
    if (hangup := getattr(signal, "SIGHUP", None)) and signal.getsignal(hangup) == signal.SIG_DFL:
        signal.signal(hangup, lambda *_: signal.raise_signal(signal.SIGTERM))
    with listener, contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    tables.save()
    if tables.are_busy:  # Python would abort at its exit, with a thread inside the engine
        os._exit(0)
