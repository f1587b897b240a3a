import pickle
import textwrap

import numpy as np
import pytest
from leprechaun import pacs

CLEAN = "#######\n#W   W#\n# ### #\n#     #\n# # # #\n#B# #B#\n#######\n"
VARIANTS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "no final newline": CLEAN.strip(),
    "title": "# Maze #2 ##\nby me\n\n" + CLEAN + "\n\n",
    "lower case": CLEAN.lower(),
    "dots": CLEAN.replace(" ", "."),
    "tabs and spaces at the ends": CLEAN.replace("\n", " \t\n"),
    "missing corner posts": CLEAN.replace("#######", " #####"),
    "indented": textwrap.indent(CLEAN, "    "),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_read_as_the_clean_file(variant, encoding, tmp_path):
    path = tmp_path / "maze.txt"
    path.write_bytes(VARIANTS[variant].encode(encoding))
    assert pacs.Maze.load(path).to_text() == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("#     #", "#  Q  #"), "line 4, column 4: expected a cell"),
        (
            "Title\n" + CLEAN.replace("#     #", "# W   #"),
            "line 5, column 3: expected # for a wall",
        ),
        (CLEAN.replace("#     #", "#"), "line 4, column 7: .*closed all round"),
        (CLEAN.replace("#######", "### ###", 1), "line 1, column 4: .*closed all round"),
        (CLEAN.replace("#     #", "#     ##"), "line 4, column 8: expected only 7"),
        (CLEAN.replace("# # # #", "# ### #"), "line 6, column 4: white cannot reach"),
        (CLEAN.replace("B", " "), "home of black"),
        (CLEAN.replace("#W   W#", "#W  #W#"), "line 2, column 4: black cannot reach"),
        ("#######\n#W   W#\n#######\n#B   B#\n#######", "line 4, column 4: white cannot reach"),
        (CLEAN[:-8], "line 6, column 1: expected a bottom wall"),
        ("#####\n#W B#\n#####", "2 to 128"),
        pytest.param("#" * 259 + "\n", "2 to 128", id="wide"),
        ("", "line 1, column 1"),
    ],
)
def test_errors_name_the_place(text, message, tmp_path):
    (tmp_path / "bad.txt").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=f"bad.txt: .*{message}"):
        pacs.Maze.load(tmp_path / "bad.txt")


@pytest.mark.parametrize("name", pacs.Maze.shipped())
def test_round_trips(name):
    maze = pacs.Maze.load(name)
    assert {pacs.Maze.parse(maze.to_text()), pickle.loads(pickle.dumps(maze))} == {maze}


@pytest.mark.parametrize("height", [2, 3, 4, 11, 128])
@pytest.mark.parametrize("width", [2, 3, 4, 15, 128])
def test_generated_mazes_are_fair_and_have_loops(width, height):
    for seed in range(5):
        maze = pacs.Maze.generate(width, height, seed)
        lines = maze.to_text().splitlines()
        assert [line.replace("B", "W") for line in lines[::-1]] == [
            line.replace("B", "W") for line in lines
        ]
        assert np.count_nonzero(~maze.walls) // 2 >= width * height
        assert pacs.Maze.parse(maze.to_text()) == maze == pacs.Maze.generate(width, height, seed)
