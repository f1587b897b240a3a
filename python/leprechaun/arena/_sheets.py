"""CSV and Parquet files as records by column name. What a user has added to one is kept."""

import codecs
import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from leprechaun._documents import Fields
from leprechaun._extras import require

# A spreadsheet would run a cell that starts with one of these, unless a quote comes first.
GUARDED = ("=", "+", "-", "@", "'")


def _check_unique(columns: Sequence[str], ours: Sequence[str]) -> None:
    if twice := [name for name in ours if columns.count(name) > 1]:
        raise ValueError(f"it has two columns called {twice[0]}")


class CsvSheet:
    """A CSV file, which is written again with the separator, byte-order mark and order of columns that it
    had."""

    def __init__(self, ours: Sequence[str]) -> None:
        self._ours, self._header, self._columns = ours, list(ours), list(ours)
        self._separator, self._encoding = ",", "utf-8"

    def read(self, path: Path) -> list[tuple[str, Fields]]:
        """Reads each record, with its place in the file. Cells of the user's own columns are keyed by
        position."""
        content = path.read_bytes()
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = 1 + content[: error.start].count(b"\n")
            raise ValueError(f'line {line} is not UTF-8: save the file as "CSV UTF-8"') from None
        self._encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        self._separator = max(
            ",;\t|", key=lambda each: len(set(self._ours) & set(_names(_first_row(text, each))))
        )
        reader = csv.reader(
            io.StringIO(text, newline=""),
            delimiter=self._separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            rows = [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
        except csv.Error as error:
            raise ValueError(f"line {reader.line_num}: {error}") from None
        if not rows:
            return []
        header = rows[0][1]
        names = _names(header)
        _check_unique(names, self._ours)
        columns = [name if name in self._ours else f"{place}" for place, name in enumerate(names)]
        missing = [name for name in self._ours if name not in columns]
        self._header, self._columns = header + missing, columns + missing
        self.found = [name for name in columns if name in self._ours]
        records = []
        for line, cells in rows[1:]:
            # Some programs leave out the empty cells at the end of a row.
            if any(map(str.strip, cells[len(columns) :])):
                raise ValueError(
                    f"line {line} has {len(cells)} fields, and the header {len(columns)}"
                )
            record = dict(zip(columns, cells, strict=False))
            ours = {name: record[name].removeprefix("'") for name in self._ours if name in record}
            records.append((f"line {line}", record | ours))
        return records

    def prepare(self, record: Mapping[str, Any]) -> str:
        return self._line(
            _guard(record[name]) if name in self._ours else record.get(name, "")
            for name in self._columns
        )

    def write(self, path: Path, prepared: Iterable[str]) -> None:
        with path.open("w", newline="", encoding=self._encoding) as file:
            file.write(self._line(self._header))
            file.writelines(prepared)

    def _line(self, values: Iterable[Any]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=self._separator).writerow(values)
        return text.getvalue()


def _first_row(text: str, separator: str) -> list[str]:
    lines = (line for line in io.StringIO(text, newline="") if line.strip(f' \r\n"{separator}'))
    return next(lines, "").replace('"', "").split(separator)


def _names(header: Sequence[str]) -> list[str]:
    return [name.strip().lower() for name in header]


def _guard(value: Any) -> Any:
    return f"'{value}" if type(value) is str and value.lstrip().startswith(GUARDED) else value


class ParquetSheet:
    def __init__(self, ours: Sequence[str]) -> None:
        self._arrow = require("pyarrow", "parquet")
        self._parquet = require("pyarrow.parquet", "parquet")
        self._ours, self._columns, self._table = ours, list(ours), None

    def read(self, path: Path) -> list[tuple[str, Fields]]:
        """Reads each record. The user's own columns stay in the table, where a record's `"row"` finds
        them."""
        self._table = table = self._parquet.ParquetFile(io.BytesIO(path.read_bytes())).read()
        _check_unique(table.column_names, self._ours)
        self._columns = table.column_names + [
            name for name in self._ours if name not in table.column_names
        ]
        self.found = [name for name in table.column_names if name in self._ours]
        return [
            (f"row {row + 1}", record | {"row": row})
            for row, record in enumerate(table.select(self.found).to_pylist())
        ]

    def prepare(self, record: Mapping[str, Any]) -> Mapping[str, Any]:
        return record

    def write(self, path: Path, prepared: Iterable[Mapping[str, Any]]) -> None:
        records = list(prepared)
        rows = self._arrow.array([record.get("row") for record in records], "int64")
        columns = [
            self._column([record[name] for record in records])
            if name in self._ours
            else self._table[name].take(rows)  # type: ignore[index]
            for name in self._columns
        ]
        self._parquet.write_table(self._arrow.table(columns, self._columns), path)

    def _column(self, values: list[Any]) -> Any:
        """Makes a column of values. A seed may be too large for Parquet's usual numbers, or for any."""
        largest = max(values) if isinstance(values[0], int) else 0
        if largest >= 2**64:
            return self._arrow.array(map(str, values))
        return self._arrow.array(values, "uint64" if largest >= 2**63 else None)
