"""A stored game belongs to the player that played it."""

import json

import numpy as np
import pytest
from leprechaun import OneOf, arena, cell
from leprechaun._players.members import identity_of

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
    with pytest.raises(ValueError, match=r"r.csv: other has changed since"):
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
def test_unseeded_luck_needs_trust_which_hides_no_change(chance, tmp_path):
    rng = np.random.default_rng(0)
    lucky = steered(
        "lucky", lambda shape: 1.5 * rng.random(shape) * (rng.random((shape[0], 1)) < chance)
    )
    entrants = {"lucky": lucky, "steady": steered("steady"), "greedy": "greedy"}
    first = run(tmp_path / "r.csv", entrants, 30)
    with pytest.raises(ValueError, match=r"r.csv: lucky cannot be shown .* trust=True"):
        run(tmp_path / "r.csv", entrants, 30)
    again = run(tmp_path / "r.csv", entrants, 30, trust=True)
    assert again.rows == first.rows
    assert [again.replay(row).to_json() for row in again.rows[:9]] == [
        first.replay(index).to_json() for index in range(9)
    ]
    HIDDEN["steady"] = -1
    with pytest.raises(ValueError, match="steady has changed"):
        run(tmp_path / "r.csv", entrants, 30, trust=True)


def test_a_game_that_timed_out_is_not_waited_for_again(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\ndef act(view):\n    time.sleep(600)", encoding="utf-8"
    )
    options = {"seeds": 1, "maps": "pond", "players": 1}
    first = run(tmp_path / "r.csv", [f"{tmp_path}/slow.py:act"], move_seconds=0.1, **options)
    slow = [f"{tmp_path}/slow.py:act"]
    assert run(tmp_path / "r.csv", slow, move_seconds=0.1, **options).rows == first.rows
    with pytest.raises(ValueError, match=r"its move_seconds was 0\.1s"):
        run(tmp_path / "r.csv", slow, move_seconds=5, **options)


def test_a_benchmark_plays_a_changed_player_afresh(tmp_path):
    def score(out):
        return arena.benchmark(
            player, "cell-v0", tasks=["crowd", "larger"], out=out, progress=False
        )

    player = steered("benchmarked")
    old, HIDDEN["benchmarked"] = score(tmp_path / "a.json"), -1
    assert old != score(tmp_path / "a.json") == score(None)
    assert len(list(tmp_path.glob("a.games/*.csv"))) == 4


@pytest.mark.parametrize("game", ["cell", "pacs"])
def test_rivals_that_fail_or_vary_do_not_make_a_steady_agent_look_changed(game, tmp_path):
    rng = np.random.default_rng(0)

    def legal(view):
        return view.legal_moves() if game == "cell" else view.legal_actions()

    def erratic(view):
        if (luck := rng.random()) < 0.01:
            raise RuntimeError("tired")
        move = rng.integers(5) if luck < 0.03 else rng.choice(legal(view).nonzero()[0])
        return (move, "hi") if game == "pacs" and view.can_talk and luck > 0.9 else move

    entrants = {"steady": lambda view: legal(view).argmax(), "erratic": OneOf([erratic, "random"])}
    options = {
        "seeds": 12,
        "settings": {"max_turns": 30 if game == "cell" else 4},
        "out": tmp_path / "r.csv",
    }
    arena.tournament(game, entrants, **options)
    with pytest.raises(ValueError, match=r"r\.csv: erratic cannot be shown"):
        arena.tournament(game, entrants, **options)


def test_rows_outlive_their_tapes(tmp_path):
    entrants, tapes = {"mine": steered("taped"), "greedy": "greedy"}, tmp_path / "r.csv.tapes"
    first = run(tmp_path / "r.csv", entrants, 3)
    for content in (tapes.read_bytes()[:-700], tapes.read_bytes()[:9], b""):
        tapes.write_bytes(content)
        again = run(tmp_path / "r.csv", entrants, 3)
        assert (again.rows, again.replay(11).to_json()) == (first.rows, first.replay(11).to_json())
    tapes.write_text("my own notes", encoding="utf-8")
    with pytest.raises(ValueError, match="not a file of tapes"):
        run(tmp_path / "r.csv", entrants, 4)


def test_shipped_weights_are_part_of_an_identity():
    identities = [identity_of(cell.bot(name))[1] for name in ("champion", "champion-v1", "planner")]
    assert [len(each) for each in identities] == [2, 2, 0]
    assert len({*identities[0], *identities[1]}) == 4
