import pytest
from helpers import assert_refused, assert_same, run_cli
from leprechaun import cell, pacs


@pytest.mark.parametrize("kind", cell.MAP_KINDS)
def test_generated_maps(kind):
    assert [cell.Map.generate(kind, side, 0).side for side in (2, 3, 40)] == [2, 3, 40]
    assert_same(cell.Map.generate(kind, 8, 1).colors, cell.Map.generate(kind, 8, 1).colors)
    assert len({cell.Map.generate(kind, 8, seed) for seed in range(20)}) > 3


@pytest.mark.parametrize(
    ("load", "generate"),
    [
        (cell.Map.load, lambda seed: cell.Map.generate("blobs", 8, seed)),
        (pacs.Maze.load, lambda seed: pacs.Maze.generate(15, 11, seed)),
    ],
)
def test_training_and_testing_draw_from_separate_seeds(load, generate):
    name = "generated:blobs" if load == cell.Map.load else "generated"
    for split, first in [("", 0), (":test", 2**32)]:
        for board in (load(name + split, seed) for seed in range(20)):
            seed = int(board.name.split("-")[-1])
            assert first <= seed < first + 2**32
            assert board == generate(seed)


def test_the_maps_command(tmp_path):
    assert all(name in run_cli("maps", "list").stdout for name in ("patchwork", "warren"))
    for kind in ("moat", "maze"):
        run_cli("maps", "generate", kind, "--out", f"{kind}.txt", cwd=tmp_path)
    assert run_cli("maps", "check", "moat.txt", "maze.txt", cwd=tmp_path).stdout.splitlines() == [
        "moat.txt: CELL map, side 8",
        "maze.txt: PACS maze, 15 x 11",
    ]
    assert len(run_cli("maps", "show", "moat.txt", cwd=tmp_path).stdout.splitlines()) == 15
    (tmp_path / "maze.txt").write_text("#####\n#W Q#\n#####", encoding="utf-8")
    assert_refused(
        run_cli("maps", "check", "moat.txt", "maze.txt", cwd=tmp_path), "maze.txt: line 2, column 4"
    )


def test_a_banner_does_not_make_a_map_a_maze(tmp_path):
    banner = "#" * 40 + "\n# My map\n" + "#" * 40
    (tmp_path / "good.txt").write_text(f"{banner}\n1,2,X\n3,4,5\nX,6,1\n", encoding="utf-8")
    (tmp_path / "bad.txt").write_text(f"{banner}\n1,2,X\n3,9,5\nX,6,1\n", encoding="utf-8")
    assert (
        run_cli("maps", "check", "good.txt", cwd=tmp_path).stdout == "good.txt: CELL map, side 2\n"
    )
    assert_refused(run_cli("maps", "check", "bad.txt", cwd=tmp_path), "line 5, field 2")
