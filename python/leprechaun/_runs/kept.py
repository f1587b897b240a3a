"""A run's settings as JSON, with copies of the boards and the players that they name."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from leprechaun._config.one_of import OneOf, as_one_of, is_one_of
from leprechaun._config.recipe import is_generated
from leprechaun._files import replacing
from leprechaun._games import Description, game_called
from leprechaun._players.ensembles import Ensemble, each_member, is_text, read_ensemble
from leprechaun._players.spec import Spec, parse
from leprechaun._runs.record import KEPT, MODEL, OLD_MODEL, POLICY, RUN, Run

NOT_STORED = "python_object"
Settings = Mapping[str, object]


def stored(value: object) -> object:
    """The `default` of `json.dumps`. Of an object, only the name is kept."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Ensemble) and is_text(value):
        return value.name
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    name = getattr(value, "name", None) or getattr(value, "__name__", type(value).__name__)
    return {NOT_STORED: str(name)}


def json_of(settings: Settings) -> dict[str, object]:
    return dict(json.loads(json.dumps(settings, default=stored)))


def needs_code(game: Description, name: str, value: object) -> bool:
    """Whether a stored setting stands for a Python object, or names code or a server."""
    is_seat = name in game.seat_settings
    return f'"{NOT_STORED}":' in json.dumps(value) or (
        is_seat and any(spec.runs_code for spec in _specs(game, value))
    )


def keep(run: Run, given: Settings) -> None:
    """Stores these settings, and copies what they name into the run's folder."""
    game = game_called(run.game)

    def copy_board(board: object) -> object:
        if isinstance(board, game.Board) or _is_board_file(game, board):
            copy = _write(run, {"": game.Board.load(board, 0).to_text().encode()}, ".txt")
            board = os.fspath(board) if isinstance(board, str | os.PathLike) else copy
            run.kept[str(board)] = copy
        return board

    boards = {
        name: each_value(value, copy_board)
        for name, value in given.items()
        if name == game.board_setting
    }
    run.settings |= json_of({**given, **boards})
    for name in (name for name in game.seat_settings if name in given):
        for text, kind, source, *_ in _specs(game, run.settings[name]):
            if kind == "policy":
                copy = _write(run, {"": Path(source).read_bytes()}, ".safetensors")
                run.kept[text] = copy + text.removeprefix(source)
            elif kind == "run":
                run.kept[text] = _copy_of_run(run, Path(source)) + text.removeprefix(source)


def located(run: Run, settings: Settings) -> dict[str, object]:
    """The same settings, with the run's own copies in place of the files that they name."""
    game = game_called(run.game)

    def find(text: object) -> object:
        if not isinstance(text, str) or (copy := run.kept.get(text)) is None:
            return text
        if not re.fullmatch(
            rf"{KEPT}/\w+(\.txt|\.safetensors)?(:(sample|mirror|eavesdrop)=\w+)*", copy
        ):
            raise ValueError(f"{run.folder / RUN}: {copy!r} is not a copy that a run keeps")
        return f"{run.folder}/{copy}"

    def find_members(player: object) -> object:
        ensemble = isinstance(player, str) and read_ensemble(game.roles, player)
        return each_member(ensemble or player, find)

    names = {game.board_setting: find} | dict.fromkeys(game.seat_settings, find_members)
    return {
        name: each_value(value, names[name]) if name in names else value
        for name, value in settings.items()
    }


def _copy_of_run(run: Run, source: Path) -> str:
    """Copies all that another run needs to play into this run's folder."""
    from leprechaun._runs.model import remove_pickles

    own = [
        source / name for name in (RUN, POLICY, MODEL if (source / MODEL).exists() else OLD_MODEL)
    ]
    paths = filter(Path.is_file, [*own, *sorted((source / KEPT).rglob("*"))])
    copy = _write(
        run, {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}, ""
    )
    if (run.folder / copy / OLD_MODEL).exists():
        (run.folder / copy / MODEL).unlink(missing_ok=True)
        remove_pickles(Run.load(run.folder / copy))
    return copy


def _write(run: Run, files: Mapping[str, bytes], suffix: str) -> str:
    """Writes a copy under a name made from its content, so that it never replaces another."""
    copy = f"{KEPT}/{hashlib.sha256(b''.join(files.values())).hexdigest()[:12]}{suffix}"
    for name, content in files.items():
        (path := run.folder / copy / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    return copy


def _is_board_file(game: Description, board: object) -> bool:
    is_name = isinstance(board, str) and (board in game.Board.shipped() or is_generated(board))
    return isinstance(board, str | os.PathLike) and not is_name


def each_value(value: object, change: Callable[[object], object]) -> object:
    """Applies `change` to a value, or to each within lists and the choices of a `OneOf`."""
    if is_one_of(value):
        one_of = as_one_of(value)
        return OneOf([each_value(choice, change) for choice in one_of.choices], one_of.weights)
    return (
        [each_value(part, change) for part in value]
        if isinstance(value, list | tuple)
        else change(value)
    )


def _specs(game: Description, value: object) -> list[Spec]:
    """The specs of the players in a stored setting, with the members of a lineup one by one."""
    found: list[object] = []
    each_value(value, found.append)
    specs = (parse(game, text) for text in found if isinstance(text, str))
    return [member for spec in specs for member in spec.roles or [spec]]
