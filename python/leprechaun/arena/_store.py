"""A tournament's games in a file. Each row that is read must be a game of this tournament."""

import json
import os
import time
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from leprechaun._documents import UNNAMED_RELEASE, Fields, typed
from leprechaun._files import replacing
from leprechaun._games import Outcome
from leprechaun._players.members import Report
from leprechaun.arena._checking import Changed
from leprechaun.arena._plan import MOST_RESULTS, VERSION, Plan, Record
from leprechaun.arena._schedule import Fixture, Table
from leprechaun.arena._sheets import CsvSheet, ParquetSheet
from leprechaun.arena._tapes import Tapes, digest_of

UNSIGNED = "unsigned"
"""Stands in the column of fingerprints for a game whose entrants were not recorded."""
LARGEST = 2 << 30
# What pandas reads as a missing value, and so saves as an empty cell.
READ_AS_MISSING = {"", "#n/a", "#na", "-nan", "<na>", "n/a", "na", "nan", "none", "null"}


class Store:
    """The games played so far, saved often enough that a kill loses little, and none that was paid for."""

    def __init__(self, plan: Plan, path: str | os.PathLike[str] | None) -> None:
        self.records: dict[int, Record] = {}
        self._plan, self._path = plan, None if path is None else Path(path)
        self._prepared: dict[int, Any] = {}
        self._unsaved, self._due = list[Record](), time.monotonic()
        if self._path is None:
            return
        sheets = {".csv": CsvSheet, ".parquet": ParquetSheet}
        if self._path.suffix.lower() not in sheets:
            raise ValueError(f"{path}: results go to a .csv or a .parquet file")
        seats, self._tapes = plan.rules.seats, Tapes(self._path)
        blank = Record(0, Table(0, 0, (0,) * seats), 0, [Outcome(1, "", 0, 0)] * seats)
        self._columns = list(self._cells(blank))
        self._sheet: Any = sheets[self._path.suffix.lower()](self._columns)

    def read(self) -> None:
        if self._path is None:
            return
        self._tapes.read()
        if not self._path.exists() or (size := self._path.stat().st_size) == 0:
            return
        try:
            if size > LARGEST:
                raise ValueError(
                    f"it is larger than {LARGEST >> 30} GiB, the limit of a result file"
                )
            rows = self._sheet.read(self._path)
            self._check_columns(rows)
            seeds = self._plan.rules.seeds
            self._open = set(self._plan.tables), seeds if isinstance(seeds, range) else set(seeds)
            self._taken = set[Fixture]()
            for place, cells in rows:
                self._take(place, _migrate(cells, _whole(cells, "version", place)))
        except ValueError as error:
            kind = Changed if isinstance(error, Changed) else ValueError
            raise kind(f"{self._path}: {error}. The file was left as it is") from error

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            self.records[record.number] = record
            if self._path:  # now, so that the last write after Ctrl-C is quick
                self._prepared[record.number] = self._sheet.prepare(self._cells(record))
                self._unsaved.append(record)
        if time.monotonic() >= self._due or self._plan.counted:
            self.save()

    def save(self) -> None:
        if self._path and self._unsaved:
            start = time.monotonic()
            self._tapes.add(record.tape for record in self._unsaved)
            with replacing(self._path) as scratch:
                self._sheet.write(scratch, map(self._prepared.get, sorted(self._prepared)))
            # The file is written whole, so the pauses grow with it.
            self._unsaved = []
            self._due = time.monotonic() + max(1, 10 * (time.monotonic() - start))

    def _cells(self, record: Record) -> Fields:
        signed = " ".join([entrant.fingerprint for entrant in self._plan.seated(record.table)])
        more = {
            "fingerprints": UNSIGNED if record.unsigned else signed,
            "tape": digest_of(record.tape),
        }
        return self._plan.row(record) | more

    def _check_columns(self, rows: list[tuple[str, Fields]]) -> None:
        found = getattr(self._sheet, "found", self._columns)
        if missing := [
            name for name in ("version", "tournament", "index", "seed") if name not in found
        ]:
            raise ValueError(
                f"it holds no tournament's results, since its first row names no column {missing[0]}"
            )
        for place, cells in rows:
            if (version := _whole(cells, "version", place)) > VERSION:
                raise ValueError(
                    f"it has format {version}, newer than {VERSION}: upgrade leprechaun-gym"
                )
            is_signed = version == VERSION and _text(cells.get("fingerprints")).lower() != UNSIGNED
            is_ours = _text(cells.get("tournament")) == self._plan.identity or not is_signed
            if not (
                is_ours
                and _is_same(_text(cells.get("game", self._plan.game.name)), self._plan.game.name)
            ):
                raise ValueError(
                    f"{place} is a game of another tournament, with other maps, settings, players or games"
                )
        optional = ("fingerprints", "tape", "release", "error_", "models_", *self._plan.counted)
        if missing := [
            name for name in self._columns if name not in found and not name.startswith(optional)
        ]:
            raise ValueError(f"it has lost its column {missing[0]}")

    def _take(self, place: str, cells: Fields) -> None:
        plan, number, seed = self._plan, _whole(cells, "index", place), _whole(cells, "seed", place)
        rules, (usual, usual_seed), seats = plan.rules, plan.usual(number), range(plan.rules.seats)
        hints = usual.seats or [0] * len(seats)
        table = Table(
            _find(place, cells, "map", rules.board_names, usual.board),
            _find(place, cells, "settings", rules.settings_texts, usual.settings),
            tuple(
                _find(place, cells, f"entrant_{seat}", plan.names, hints[seat]) for seat in seats
            ),
        )
        if number in self.records or (table, seed) in self._taken:
            raise ValueError(f"{place} repeats game {number}")
        if plan.tables:
            self._taken.add((table, seed))
            is_open = table in self._open[0] and seed in self._open[1]
            fits = is_open and number < len(plan.tables) * len(rules.seeds)
        else:
            is_open = (table[:2], seed) == (usual[:2], usual_seed)
            fits = is_open and number < MOST_RESULTS / rules.seats
        if not fits:
            raise ValueError(
                f"{place} is a game of another tournament, or other seeds: none here is like it"
            )
        seated, stored = plan.seated(table), _text(cells.get("fingerprints")).split()
        if not (is_unsigned := " ".join(stored).lower() == UNSIGNED) and len(stored) != len(seated):
            raise ValueError(f"{place} has lost its fingerprints")
        for entrant, old in () if is_unsigned else zip(seated, stored, strict=True):
            if entrant.fingerprint != old:
                is_timing = entrant.fingerprint.split("@")[0] == old.split("@")[0]
                cause = f"its move_seconds was {old.partition('@')[2] or 'not set'}"
                cause = cause if is_timing else "its code, weights or settings differ"
                raise Changed(f"{entrant.name} has changed since {place} was played: {cause}")
        reports = [
            Report(
                typed(json.loads(_text(cells.get(f"models_{seat}")) or "[]"), list[Fields]),
                {name: _whole(cells, f"{name}_{seat}", place) for name in entrant.traits.counted},
            )
            if entrant.traits.counted
            else Report()
            for seat, entrant in enumerate(seated if plan.counted else ())
        ]
        outcomes = [self._outcome(place, cells, seat) for seat in seats]
        tape = _text(cells.get("tape"))
        self.records[number] = record = Record(
            number,
            table,
            seed,
            outcomes,
            reports,
            self._tapes.known.get(tape, b""),
            _text(cells.get("release")),
            (_text(cells.get("tournament")) or UNSIGNED) * is_unsigned,
        )
        # The name of a tape that is missing stays, since its file may come back.
        self._prepared[number] = self._sheet.prepare(
            cells | self._cells(record) | {"tape": tape * tape.startswith("g")}
        )

    def _outcome(self, place: str, cells: Fields, seat: int) -> Outcome:
        rank, turn, score = (
            _whole(cells, f"{name}_{seat}", place) for name in ("rank", "turn", "score")
        )
        status, error = (_text(cells.get(f"{name}_{seat}")) for name in ("status", "error"))
        status, error = status.lower(), "" if error.lower() in READ_AS_MISSING else error
        if not 1 <= rank <= self._plan.rules.seats:
            raise ValueError(
                f"{place}: rank_{seat} must be from 1 to {self._plan.rules.seats}, not {rank}"
            )
        if status not in self._plan.game.statuses:
            raise ValueError(
                f"{place}: status_{seat} must be one of {', '.join(self._plan.game.statuses)}, "
                f"not {status!r}"
            )
        if status == "disqualified" and not error:
            error = "disqualified, for a reason that the file has lost"
        return Outcome(rank, status, turn, score, error if status == "disqualified" else "")


def _migrate(cells: Fields, version: int) -> Fields:
    """The fingerprints of format 2 left out too much to go by."""
    return cells | {"fingerprints": UNSIGNED, "release": UNNAMED_RELEASE} if version < 3 else cells


def _find(place: str, cells: Fields, column: str, names: Sequence[str], usual: int) -> int:
    """Finds which of the names a cell holds."""
    if (cell := _text(cells.get(column))) == names[usual]:
        return usual
    found = [at for at, name in enumerate(names) if cell == name]
    found = found or [at for at, name in enumerate(names) if _is_same(cell, name)]
    if not found:
        cause = "which is not in this one, so it is of another tournament"
        raise ValueError(f"{place}: {column} is {cell!r}, {cause}")
    if len(found) > 1 and usual not in found:
        raise ValueError(f"{place}: {column} is {cell!r}, which could be several of these")
    return usual if usual in found else found[0]


def _text(cell: Any) -> str:
    return "" if cell is None or cell != cell else str(cell).strip()


def _number(text: str) -> Decimal | None:
    """`2`, `2.0` and `2,0` are all two. `2,000` and `2.000` could be two thousand, and are no number."""
    whole, _, fraction = text.strip().replace(",", ".").partition(".")
    try:
        number = Decimal(f"{whole}.{fraction}" if fraction else whole)
    except InvalidOperation:
        return None
    is_plain = number.is_finite() and (len(fraction) != 3 or number == 0)
    return number if is_plain and number.adjusted() < 4000 else None


def _whole(cells: Fields, name: str, place: str) -> int:
    cell = cells.get(name)
    if type(cell) is int or (type(cell) is str and cell.isdecimal()):
        number = int(cell)
    elif (found := _number(_text(cell))) is None or found != found.to_integral_value():
        raise ValueError(
            f"{place}: {name} must be a whole number, without a separator for thousands, not {_text(cell)!r}"
        )
    else:
        number = int(found)
    if number < 0:
        raise ValueError(f"{place}: {name} must be 0 or more, not {number}")
    return number


def _is_same(cell: str, expected: str) -> bool:
    """Whether a cell holds the expected text. Tools save some names as numbers, truth values or missing
    ones."""
    cell, expected = (
        unicodedata.normalize("NFC", text).strip().casefold() for text in (cell, expected)
    )
    is_same_number = _number(cell) is not None and _number(cell) == _number(expected)
    return (
        cell in (expected, f"'{expected}", expected.removeprefix("'"))
        or is_same_number
        or (cell in READ_AS_MISSING and expected in READ_AS_MISSING)
    )
