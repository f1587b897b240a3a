import copy
import pickle

import numpy as np
import pytest
from leprechaun import cell

BOARD = cell.Map.load("pond")
CLEAN = BOARD.to_text()


def each_line(change):
    return "\n".join(map(change, CLEAN.splitlines()))


def each_field(change):
    return each_line(lambda line: ",".join(map(change, line.split(","))))


VARIANTS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n") + ",,,,\n",
    "title": "Pond, version 2\n" + CLEAN,
    "numeric title": "12\n" + CLEAN,
    "spreadsheet title": "sep=,\nPond,,,,,,,,\n0,1,2,3,4,5,6,7,8\n" + CLEAN,
    "comments": "# 1,2,3\n" + each_line(lambda line: f"{line} # a row"),
    "spaces round fields": each_field(lambda field: f" {field}\t"),
    "numpy": each_field(lambda field: field if field == "X" else f"{int(field):.18e}"),
    "pasted from a chat": f"```csv\n{CLEAN}```\n",
    "lower case": CLEAN.lower(),
    "quoted": each_field(lambda field: f'"{field}"'),
    "quoted lines": each_line(lambda line: f'"{line}"'),
    "trailing separators": each_line(lambda line: line + ",,"),
    "floats": each_field(lambda field: field if field == "X" else field + ".0"),
    "decimal commas": each_field(lambda field: field if field == "X" else field + ".0")
    .replace(",", ";")
    .replace(".", ","),
    **{f"separator {sep!r}": CLEAN.replace(",", sep) for sep in [";", "\t", " ", "  ", ""]},
    **{
        f"empty fields, {sep!r}": CLEAN.replace("X", "").replace(",", sep)
        for sep in [",", ";", "\t", " ", ""]
    },
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_as_the_clean_file(variant, encoding, tmp_path):
    path = tmp_path / "map.txt"
    path.write_bytes(VARIANTS[variant].encode(encoding))
    assert cell.Map.load(path) == BOARD


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,X\n3,7,5\nX,6,1", 'line 2, field 2: expected a colour from 1 to 6.*found "7"'),
        ("Title\n\n1,Q,X\n3,4,5\nX,6,1", 'line 3, field 2: .*found "Q"'),
        ("1,2,X\r\n3,4.5,5\r\nX,6,1", 'line 2, field 2: .*found "4.5"'),
        ("1,2,3\n3,4,5\nX,6,1", "line 1, field 3: expected X"),
        ("1,2,X\n3,,5\nX,6,1", "line 2, field 2: expected a colour"),
        ("1,2,X\n3,4\nX,6,1", "line 2, field 3: .*the end of the line"),
        ("1,2,X\n3,4,5,6\nX,6,1", "line 2, field 4: expected only 3 fields"),
        ("1,2,X\n3,4,5", "line 2: expected an odd number of rows"),
        ("1,2,X\n3,4,5\nX,6,1\nthe,end", 'line 4, field 1: .*found "the"'),
        ("1,2,X\n3,\x1b[2J,5\nX,6,1", r'found "\\u\{1b\}\[2J"'),
        ("", "line 1.*found none"),
        pytest.param("1,1\n" * 513, "at most 511 rows", id="tall"),
        pytest.param("1" * (4 * 2**20 + 1), "4 MiB", id="large"),
    ],
)
def test_errors_name_the_place(text, message, tmp_path):
    path = tmp_path / "bad.txt"
    path.write_bytes(text.encode())
    with pytest.raises(ValueError, match=f"bad.txt: .*{message}"):
        cell.Map.load(path)


def test_missing_maps():
    with pytest.raises(ValueError, match="meadow"):
        cell.Map.load("medow")
    with pytest.raises(FileNotFoundError, match=r"nowhere\.txt"):
        cell.Map.load("nowhere.txt")


@pytest.mark.parametrize("name", cell.Map.shipped())
def test_round_trips(name):
    board = cell.Map.load(name)
    assert board.colors.dtype == np.int8
    twins = [
        cell.Map(board.colors),
        cell.Map.parse(board.to_text()),
        pickle.loads(pickle.dumps(board)),
        copy.deepcopy(board),
    ]
    assert set(twins) == {board}


@pytest.mark.parametrize(
    "colors",
    [
        [[0]],
        np.zeros((3, 3), int),
        np.zeros((3, 5), int),
        np.full((3, 3), 256),
        np.zeros((513, 513), int),
    ],
)
def test_bad_colors(colors):
    with pytest.raises(ValueError, match=r"side|off the board|square|from -1 to 5"):
        cell.Map(colors)
