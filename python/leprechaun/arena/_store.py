"""A tournament's rows in a CSV or Parquet file."""

import csv
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from leprechaun._extras import require
from leprechaun._files import replacing
from leprechaun.arena._plan import VERSION, Row

NUMBERS = ("version", "index", "seed", "rank", "turn", "score")
# A spreadsheet would run a cell that starts with one of these, unless a quote comes first.
GUARDED = ("=", "+", "-", "@", "'")


class Store:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() not in (".csv", ".parquet"):
            raise ValueError(f"{path}: results go to a .csv or a .parquet file")
        if not self.path.parent.is_dir():
            raise FileNotFoundError(f"{path}: there is no folder {self.path.parent}")
        self._parquet = (
            require("pyarrow.parquet", "parquet")
            if self.path.suffix.lower() == ".parquet"
            else None
        )
        self._lines: dict[int, str] = {}

    def read(self) -> list[Row]:
        if not self.path.exists() or self.path.stat().st_size == 0:
            return []
        try:
            rows: list[Row] = (
                self._parquet.read_table(self.path).to_pylist()
                if self._parquet
                else self._read_csv()
            )
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{self.path} holds no tournament's results: {error}") from error
        if not rows or not {"version", "tournament", "index", "seed"} <= rows[0].keys():
            raise ValueError(f"{self.path} holds no tournament's results: choose another file")
        if (version := max(row["version"] for row in rows)) > VERSION:
            raise ValueError(
                f"{self.path} has format {version}, newer than {VERSION}: upgrade leprechaun-gym"
            )
        return rows

    def _read_csv(self) -> list[Row]:
        with self.path.open(newline="", encoding="utf-8-sig") as file:
            reader = csv.reader(file)
            columns = next(reader, [])
            readers = [int if column.split("_")[0] in NUMBERS else _unguard for column in columns]
            try:
                return [
                    {
                        column: read(cell)
                        for column, read, cell in zip(columns, readers, cells, strict=True)
                    }
                    for cells in reader
                    if any(cells)
                ]
            except ValueError as error:
                raise ValueError(
                    f"line {reader.line_num} does not have the fields of a game ({error})"
                ) from error

    def prepare(self, rows: Iterable[Row]) -> None:
        """Every row must pass here first, so that the last write after Ctrl-C is quick."""
        if not self._parquet:
            self._lines.update((row["index"], _line(row.values())) for row in rows)

    def write(self, rows: Sequence[Row]) -> None:
        with replacing(self.path) as scratch:
            if self._parquet:
                self._parquet.write_table(
                    require("pyarrow", "parquet").Table.from_pylist(rows), scratch
                )
                return
            with scratch.open("w", newline="", encoding="utf-8") as file:
                file.write(_line(rows[0]))
                file.writelines(self._lines[row["index"]] for row in rows)


def _line(values: Iterable[Any]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(map(_guard, values))
    return text.getvalue()


def _guard(value: Any) -> Any:
    return f"'{value}" if type(value) is str and value.lstrip().startswith(GUARDED) else value


def _unguard(cell: str) -> str:
    return cell.removeprefix("'")
