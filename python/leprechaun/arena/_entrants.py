"""Who takes part in a tournament."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from leprechaun._config.one_of import is_one_of
from leprechaun._games import Description
from leprechaun._players.loading import Hosting, NoAgent, load
from leprechaun._players.members import identity_of, in_python, traits_of
from leprechaun._players.processes import usable_cores
from leprechaun._players.remote import Program, Remote
from leprechaun._players.sources import Sources
from leprechaun._players.spec import name_of, spec_of
from leprechaun._runs.record import RUN
from leprechaun._text import printable

Entrants = Sequence[object] | Mapping[str, object] | str | os.PathLike[str]
MOST_ENTRANTS = 1000
FOLDERS_MOVE_SECONDS = 1.0


class Entry(NamedTuple):
    """An entrant that has yet to be loaded."""

    name: str
    given: object
    is_in_folder: bool = False


class Entrant:
    def __init__(self, game: Description, entry: Entry, move_seconds: float | None) -> None:
        self.name, is_file = entry.name, str(entry.given).endswith(".py")
        seconds = move_seconds or (FOLDERS_MOVE_SECONDS if entry.is_in_folder and is_file else None)
        self.player = load(game, entry.given, entry.name, Hosting(seconds, is_quiet=True))
        self.traits, self.is_native = traits_of(self.player), not in_python(self.player)
        limit = "" if self.is_native or not seconds else f"@{seconds:g}s"
        digest = hashlib.sha256(json.dumps(identity_of(self.player), sort_keys=True).encode())
        # The letter keeps a spreadsheet from taking it for a number.
        self.fingerprint = f"f{digest.hexdigest()[:10]}{limit}"


class Field(NamedTuple):
    entrants: list[Entrant]
    """The entrants in order. One that was given twice stands twice."""
    left_out: dict[str, str]
    """Why each of a folder's files did not load."""


def entries_of(game: Description, entrants: Entrants) -> list[Entry]:
    listed = [entrants] if _is_folder(game, entrants) else entrants
    if isinstance(listed, str | os.PathLike) or is_one_of(listed) or not listed:
        raise ValueError(
            f"entrants must be a list or a dict that is not empty, or a folder, not {listed!r}"
        )
    if isinstance(listed, Mapping):
        entries = [Entry(str(name), given) for name, given in listed.items()]
    else:
        entries = [entry for given in listed for entry in _entries(game, given)]
    if len(entries) > MOST_ENTRANTS:
        raise ValueError(
            f"a tournament takes at most {MOST_ENTRANTS:,} entrants, not {len(entries):,}"
        )
    firsts = {printable(entry.name): entry for entry in entries}
    for name, given, _ in entries:
        if (first := firsts[printable(name)]).name != name:
            raise ValueError(f"{name!r} would look like another entrant's name in the results")
        if given is not first.given and given != first.given:
            raise ValueError(f"two different entrants are called {name!r}: name them in a dict")
    return entries


def _is_folder(game: Description, given: object) -> bool:
    is_path = isinstance(given, str | os.PathLike) and given not in ("", *game.strategies)
    return is_path and os.path.isdir(str(given)) and not Path(str(given), RUN).exists()


def _entries(game: Description, given: object) -> list[Entry]:
    if not _is_folder(game, given):
        return [Entry(name_of(given), given)]
    found = {}
    for path in sorted(Path(str(given)).glob("[!._]*")):
        if path.suffix in (".py", ".safetensors") or os.path.isfile(path / RUN):
            found[path] = path
        elif os.path.isfile(path / "agent.py"):
            found[path] = path / "agent.py"
    if not found:
        raise ValueError(f"{given} holds no run.json, and no agent's file, policy or run")
    stems = [path.stem for path in found if not path.is_dir()] + [path.name for path in found]
    is_short = {path: stems.count(path.stem) == 1 and not path.is_dir() for path in found}
    return [Entry(path.stem if is_short[path] else path.name, found[path], True) for path in found]


def is_code(game: Description, given: object) -> bool:
    return spec.runs_code if (spec := spec_of(game, given)) else not isinstance(given, game.Bot)


@contextmanager
def enrolled(
    game: Description, entries: list[Entry], move_seconds: float | None
) -> Iterator[Field]:
    """Loads the entrants. Their processes end with the block."""
    distinct, loaded, failed = {entry.name: entry for entry in entries}, {}, {}

    def enrol(entry: Entry) -> None:
        try:
            loaded[entry.name] = Entrant(game, entry, move_seconds)
        except (ValueError, TypeError, OSError) as error:
            if not entry.is_in_folder:
                raise
            failed[entry.name] = error

    try:
        specs = {name: spec_of(game, entry.given) for name, entry in distinct.items()}
        files = {
            name: distinct[name] for name, spec in specs.items() if spec and spec.kind == "file"
        }
        for name in (name for name in distinct if name not in files):
            enrol(distinct[name])
        with ThreadPoolExecutor(usable_cores()) as pool:
            list(pool.map(enrol, files.values()))
        helpers = _helpers(entries) if failed else set()
        left_out = {
            name: str(failed[name])
            for name, entry in distinct.items()
            if name in failed and not (isinstance(failed[name], NoAgent) and entry.given in helpers)
        }
        if not loaded:
            raise ValueError(f"no entrant loads: {'; '.join(list(left_out.values())[:3])}")
        yield Field([loaded[entry.name] for entry in entries if entry.name in loaded], left_out)
    finally:
        close(loaded.values())


def _helpers(entries: list[Entry]) -> set[Path]:
    """The files of a folder that others import."""
    paths = [Path(str(entry.given)) for entry in entries if entry.is_in_folder]
    readable = [path for path in paths if path.is_file() and os.access(path, os.R_OK)]
    sources = [Sources(path) for path in readable if path.suffix == ".py"]
    return {each.given.parent / file for each in sources for file in list(each.files)[1:]}


def programs(entrants: Iterable[Entrant]) -> set[Program]:
    members = (member for entrant in entrants for member in in_python(entrant.player))
    return {member.program for member in members if isinstance(member, Remote)}


def close(entrants: Iterable[Entrant]) -> None:
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(Program.close, programs(entrants)))
