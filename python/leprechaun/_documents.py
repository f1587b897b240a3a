"""Our own JSON files, which their users may have edited."""

import dataclasses
import json
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from leprechaun._files import write_whole
from leprechaun._native import unknown

RecordT = TypeVar("RecordT")
Fields = dict[str, Any]
LARGEST = 256 << 20
UNNAMED_RELEASE = "0.1.0"
"""The release that wrote any file whose format has no place for a release."""


def read_document(
    path: str | os.PathLike[str],
    what: str,
    newest: int,
    migrate: Callable[[Fields, int], Fields],
    make: Callable[[Fields], RecordT],
) -> RecordT:
    """Returns what `make` builds from the file's fields, after `migrate` has brought those of an
    older version up to date. An error says that the file does not `what`."""
    if os.path.exists(path) and not (os.path.isfile(path) and os.path.getsize(path) <= LARGEST):
        raise ValueError(f"{path} does not {what}: expected a file of at most {LARGEST >> 20} MiB")
    try:
        fields = typed(json.loads(Path(path).read_bytes()), Fields)
        if (version := typed(fields, _Versioned).version) <= newest:
            return make(fields if version == newest else migrate(fields, version))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} does not {what}: {error}") from error
    raise ValueError(f"{path} has a format newer than {newest}: upgrade leprechaun-gym")


def write_document(path: str | os.PathLike[str], fields: dict[str, Any]) -> None:
    """Writes JSON. It has no infinity and no NaN, so those become `null`."""
    text = json.dumps(fields, default=lambda number: number.item())
    text = json.dumps(json.loads(text, parse_constant=lambda _: None), indent=1)
    text = re.sub(r",\n +(?=-?\d)", ", ", text)  # a list's numbers share a line
    write_whole(path, f"{text}\n")


def write_lines(path: str | os.PathLike[str], records: Iterable[dict[str, Any]]) -> None:
    write_whole(path, "".join(f"{json.dumps(record)}\n" for record in records))


def typed(value: Any, kind: type[RecordT]) -> RecordT:
    import msgspec

    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(error) from error


def record(fields: dict[str, Any], kind: Any) -> Any:
    """Makes a dataclass from its fields. An unknown field is refused, since the next save would lose it."""
    known = [field.name for field in dataclasses.fields(kind)]
    if strays := [name for name in fields if name not in known]:
        raise ValueError(unknown("field", strays[0], known))
    return typed(fields, kind)


@dataclasses.dataclass
class _Versioned:
    version: int
