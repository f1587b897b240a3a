"""A stored game belongs to the player that played it."""

import json

import numpy as np
import pytest
from leprechaun import arena, cell

HIDDEN = {}
"""Where no fingerprint looks."""


def run(out, entrants, seeds=12, **options):
    options = {"maps": ["pond", "meadow"], "players": 2, "progress": False} | options
    return arena.tournament("cell", entrants, seeds=seeds, out=out, **options)


def steered(name, choose=None):
    """It follows the way to the nearest leprechaun if its hidden weight is 1, and shuns it if -1."""
    HIDDEN[name] = 1

    def act(observations):
        liking = 1 + observations["observation"][:, 34:40] * HIDDEN[name]
        if choose:
            liking = liking + choose(liking.shape)
        return np.where(observations["action_mask"], liking, -9).argmax(axis=1)

    return cell.Policy(act, obs="vector")


def test_the_entrant_that_has_changed_is_named_and_nothing_is_written(tmp_path):
    entrants = {"same": steered("same"), "other": steered("other"), "greedy": "greedy"}
    out = tmp_path / "r.csv"
    first = run(out, entrants)
    assert run(out, entrants).rows == first.rows
    stored, HIDDEN["other"] = out.read_bytes(), -1
    with pytest.raises(ValueError, match=r"r.csv: other has changed since game \d+"):
        run(out, entrants, seeds=14)
    assert out.read_bytes() == stored


def test_an_agent_whose_data_file_has_changed_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import json, pathlib\n"
        "ORDER = json.loads(pathlib.Path(__file__).with_name('order.json').read_text())\n"
        "def act(view):\n    return (view.legal_moves() * ORDER).argmax()",
        encoding="utf-8",
    )
    entrants, order = [f"{tmp_path}/mine.py:act", "greedy"], [1, 2, 3, 4, 5, 6]
    (tmp_path / "order.json").write_text(json.dumps(order), encoding="utf-8")
    run(tmp_path / "r.csv", entrants, 3)
    assert len(run(tmp_path / "r.csv", entrants, 4).rows) == 16
    (tmp_path / "order.json").write_text(json.dumps(order[::-1]), encoding="utf-8")
    with pytest.raises(ValueError, match="act has changed"):
        run(tmp_path / "r.csv", entrants, 4)


def test_a_change_that_shows_on_one_map_is_found(tmp_path):
    def act(view):
        order = HIDDEN["order"] if view.map.name == "hive" else 1
        return (view.legal_moves() * order).argmax()

    options = {"maps": ["pond", "meadow", "steppe", "hive"], "seeds": 40}
    HIDDEN["order"] = np.arange(1, 7)
    run(tmp_path / "r.csv", [act, "random"], **options)
    HIDDEN["order"] = 1
    with pytest.raises(ValueError, match="act has changed"):
        run(tmp_path / "r.csv", [act, "random"], **options)


def test_an_unchanged_player_with_a_memory_resumes_after_a_few_games(tmp_path):
    class Remembering:
        def __init__(self):
            self.seen = np.zeros(1)

        def move_all(self, views):
            self.seen += len(views)
            return [view.legal_moves().argmax() for view in views]

    entrants = {"mine": (mine := Remembering()), "greedy": "greedy"}
    first, asked = run(tmp_path / "r.csv", entrants, 50), mine.seen[0]
    assert run(tmp_path / "r.csv", entrants, 50).rows == first.rows
    assert 0 < mine.seen[0] - asked < asked / 2


@pytest.mark.parametrize("chance", [1, 0.01])
def test_unseeded_luck_resumes_with_a_warning_and_hides_no_change(chance, tmp_path):
    rng = np.random.default_rng(0)
    lucky = steered(
        "lucky", lambda shape: 1.5 * rng.random(shape) * (rng.random((shape[0], 1)) < chance)
    )
    entrants = {"lucky": lucky, "steady": steered("steady"), "greedy": "greedy"}
    first = run(tmp_path / "r.csv", entrants, 30)
    with pytest.warns(UserWarning, match="r.csv: lucky has luck that no seed fixes"):
        assert run(tmp_path / "r.csv", entrants, 30).rows == first.rows
    for name in ("steady", "lucky"):
        HIDDEN[name] = -1
        with pytest.raises(ValueError, match=f"{name} has changed"):
            run(tmp_path / "r.csv", entrants, 30)
        HIDDEN[name] = 1


def test_a_game_that_timed_out_is_not_waited_for_again(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\ndef act(view):\n    time.sleep(600)", encoding="utf-8"
    )
    options = {"seeds": 1, "maps": "pond", "players": 1}
    first = run(tmp_path / "r.csv", [f"{tmp_path}/slow.py:act"], move_seconds=0.1, **options)
    assert run(tmp_path / "r.csv", [f"{tmp_path}/slow.py:act"], **options).rows == first.rows


def test_a_benchmark_plays_a_changed_player_afresh(tmp_path):
    def score(out):
        return arena.benchmark(
            player, "cell-v0", tasks=["crowd", "larger"], out=out, progress=False
        )

    player = steered("benchmarked")
    old, HIDDEN["benchmarked"] = score(tmp_path / "a.json"), -1
    assert old != score(tmp_path / "a.json") == score(None)
