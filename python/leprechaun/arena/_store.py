"""A tournament's rows in a file. Each row that is read is checked against the game that it claims to be."""

import os
import time
import unicodedata
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from leprechaun._documents import UNNAMED_RELEASE
from leprechaun._files import check_writable, replacing
from leprechaun._games import Outcome
from leprechaun.arena._plan import VERSION, Plan, Row
from leprechaun.arena._sheets import CsvSheet, ParquetSheet, Record
from leprechaun.text._agent import COUNTS

FINGERPRINTS = "fingerprints"
UNSIGNED = "unsigned"
"""Stands in the column of fingerprints for a game whose entrants were not recorded."""
# What pandas reads as a missing value, and so saves as an empty cell.
READ_AS_MISSING = {"", "#n/a", "#na", "-nan", "<na>", "n/a", "na", "nan", "none", "null"}


class Store:
    """The games played so far, saved often enough that a kill loses little, and no model's game."""

    def __init__(self, plan: Plan, path: str | os.PathLike[str] | None) -> None:
        self.rows: dict[int, Row] = {}
        self.unsigned: set[int] = set()
        """The games that have no fingerprints."""
        self._plan, self._path = plan, None if path is None else Path(path)
        self._prepared: dict[int, Any] = {}
        self._saved, self._due = 0, time.monotonic()
        if self._path is None:
            return
        sheets = {".csv": CsvSheet, ".parquet": ParquetSheet}
        if self._path.suffix.lower() not in sheets:
            raise ValueError(f"{path}: results go to a .csv or a .parquet file")
        check_writable(self._path)
        self._columns = [*plan.row(0, [Outcome(1, "", 0, 0)] * plan.players), FINGERPRINTS]
        self._sheet: Any = sheets[self._path.suffix.lower()](self._columns)

    def read(self) -> None:
        if self._path is None or not self._path.exists() or self._path.stat().st_size == 0:
            return
        try:
            records = self._sheet.read(self._path)
            self._check_columns(records)
            for place, record in records:
                self._take(place, _migrate(record, _whole(record, "version", place)))
        except ValueError as error:
            raise ValueError(f"{self._path}: {error}. The file was left as it is") from error
        self._saved = len(self.rows)

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if self._path:
                # Now, so that the last write after Ctrl-C is quick.
                self._prepared[row["index"]] = self._sheet.prepare(
                    row | {FINGERPRINTS: self._fingerprints(row)}
                )
            self.rows[row["index"]] = row
        if time.monotonic() >= self._due or self._plan.models():
            self.save()

    def save(self) -> None:
        if self._path and len(self._prepared) != self._saved:
            start = time.monotonic()
            with replacing(self._path) as scratch:
                self._sheet.write(
                    scratch, (self._prepared[index] for index in sorted(self._prepared))
                )
            self._saved = len(self._prepared)
            # The file is written whole, so the pauses grow with it.
            self._due = time.monotonic() + max(1.0, 10 * (time.monotonic() - start))

    def _fingerprints(self, row: Row) -> str:
        return " ".join(
            entrant.fingerprint
            for entrant in self._plan.seated(row["index"] % len(self._plan.tables))
        )

    def _check_columns(self, records: list[tuple[str, Record]]) -> None:
        found = getattr(self._sheet, "found", self._columns)
        if missing := [
            name for name in ("version", "tournament", "index", "seed") if name not in found
        ]:
            raise ValueError(
                f"it holds no tournament's results, since its first row names no column {missing[0]}"
            )
        for place, record in records:
            if (version := _whole(record, "version", place)) > VERSION:
                raise ValueError(
                    f"it has format {version}, newer than {VERSION}: upgrade leprechaun-gym"
                )
            if _text(record.get("tournament")).strip() != self._plan.identity:
                raise ValueError(
                    f"{place} is a game of another tournament, with other entrants, maps or settings"
                )
        optional = (FINGERPRINTS, "release", "error_")
        needed = (name for name in self._columns if not name.startswith(optional))
        if missing := [name for name in needed if name not in found]:
            raise ValueError(f"it has lost its column {missing[0]}")

    def _take(self, place: str, record: Record) -> None:
        plan, index = self._plan, _whole(record, "index", place)
        if index in self.rows:
            raise ValueError(f"{place} repeats game {index}")
        seed = _whole(record, "seed", place)
        if not 0 <= index < len(plan) or seed != plan.fixture(index)["seed"]:
            raise ValueError(
                f"{place} is a game of another tournament, or other seeds: "
                f"game {index} does not have the seed {seed} here"
            )
        outcomes = [self._outcome(place, record, seat) for seat in range(plan.players)]
        counts = [
            {name: _whole(record, f"{name}_{seat}", place) for name in COUNTS}
            for seat in range(plan.players if plan.models() else 0)
        ]
        row = plan.row(index, outcomes, counts) | {"release": _text(record.get("release")).strip()}
        for name in (
            "game",
            "map",
            "settings",
            *(name for name in row if name.startswith(("entrant_", "models_"))),
        ):
            if not _is_same(_text(record.get(name)), row[name]):
                raise ValueError(
                    f"{place}: {name} is {record.get(name)!r}, and game {index} has {row[name]!r}"
                )
        stored = _text(record.get(FINGERPRINTS)).strip()
        if stored.lower() == UNSIGNED:
            self.unsigned.add(index)
        elif stored != self._fingerprints(row):
            pairs = zip(plan.seated(index % len(plan.tables)), stored.split(), strict=False)
            changed = [entrant.name for entrant, old in pairs if entrant.fingerprint != old]
            raise ValueError(
                f"{changed[0]} has changed since {place} was played: its code, weights or settings differ"
                if changed
                else f"{place} has lost its {FINGERPRINTS}"
            )
        # An error's text is kept whole, though a new one is cut short.
        row |= {f"error_{seat}": outcome.error for seat, outcome in enumerate(outcomes)}
        self.rows[index] = row
        self._prepared[index] = self._sheet.prepare(record | row | {FINGERPRINTS: stored})

    def _outcome(self, place: str, record: Record, seat: int) -> Outcome:
        rank, turn, score = (
            _whole(record, f"{name}_{seat}", place) for name in ("rank", "turn", "score")
        )
        status, error = (_text(record.get(f"{name}_{seat}")) for name in ("status", "error"))
        status, error = (
            status.strip().lower(),
            "" if error.strip().lower() in READ_AS_MISSING else error,
        )
        if not 1 <= rank <= self._plan.players:
            raise ValueError(
                f"{place}: rank_{seat} must be from 1 to {self._plan.players}, not {rank}"
            )
        if status not in self._plan.game.statuses:
            raise ValueError(
                f"{place}: status_{seat} must be one of {', '.join(self._plan.game.statuses)}, "
                f"not {status!r}"
            )
        if status == "disqualified" and not error.strip():
            error = "disqualified, for a reason that the file has lost"
        return Outcome(rank, status, turn, score, error if status == "disqualified" else "")


def _migrate(record: Record, version: int) -> Record:
    if version < 2:
        record = record | {FINGERPRINTS: UNSIGNED}
    return record | {"release": UNNAMED_RELEASE} if version < 3 else record


def _text(cell: Any) -> str:
    return "" if cell is None or cell != cell else str(cell)


def _number(text: str) -> Decimal | None:
    """`2`, `2.0` and `2,0` are all two. `2,000` and `2.000` could be two thousand, and are no number."""
    whole, _, fraction = text.strip().replace(",", ".").partition(".")
    try:
        number = Decimal(f"{whole}.{fraction}" if fraction else whole)
    except InvalidOperation:
        return None
    return (
        number
        if number.is_finite() and (len(fraction) != 3 or number == 0) and number.adjusted() < 4000
        else None
    )


def _whole(record: Record, name: str, place: str) -> int:
    cell = record.get(name)
    if type(cell) is int or (type(cell) is str and cell.isdecimal()):
        number = Decimal(cell)
    elif (found := _number(_text(cell))) is None or found != found.to_integral_value():
        raise ValueError(
            f"{place}: {name} must be a whole number, without a separator for thousands, not {_text(cell)!r}"
        )
    else:
        number = found
    if number < 0:
        raise ValueError(f"{place}: {name} must be 0 or more, not {number}")
    return int(number)


def _is_same(cell: str, expected: str) -> bool:
    """Tools take some names for numbers, truth values or missing ones, and save them so."""
    cell, expected = (
        unicodedata.normalize("NFC", text).strip().casefold() for text in (cell, expected)
    )
    is_same_number = _number(cell) is not None and _number(cell) == _number(expected)
    return (
        cell in (expected, f"'{expected}", expected.removeprefix("'"))
        or is_same_number
        or (cell in READ_AS_MISSING and expected in READ_AS_MISSING)
    )
