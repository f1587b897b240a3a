"""What a release stored opens whole, and can be carried on. Never remake the files beside this."""

import json
import shutil
from pathlib import Path

import gymnasium
import pandas as pd
import pytest
from chat import first_listed
from gymnasium.envs.registration import EnvSpec
from helpers import assert_same, run_cli
from leprechaun import Replay, __version__, arena, cell, learn, pacs, text

FILES = Path(__file__).parent / "files"


def read_json(name):
    return json.loads((FILES / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("game", ["cell", "pacs"])
def test_a_replay_plays_to_its_result_and_branches(game, version):
    name = f"{game}-v{version}.json"
    stored, replay = read_json(name), Replay.load(FILES / name)
    standard = (
        {"goal": 4, "max_rate": 2, "collision": "scare"} if game == "cell" else {"hearing": "all"}
    )
    newest = {"version": 3, "settings": stored["settings"] | standard}
    assert json.loads(replay.to_json()) == {"forfeits": []} | stored | newest
    assert list(replay.forfeits.values()) == ["it gave up"] * (version == 2)
    *_, last = replay.positions()
    branch = replay.game_at(1, seed=0)
    if game == "cell":
        assert last.sacks.tolist() == stored["result"]["sacks"]
        branch.move(branch.legal_moves().argmax(axis=1))
        assert branch.turn == 2 or branch.offers
    else:
        assert list(last.score) == stored["result"]["score"]
        while branch.turn == 1:
            branch.step(4)
        assert branch.turn == 2


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("results-v1.csv", pd.read_csv),
        ("results-v1.parquet", pd.read_parquet),
        ("results-v2.csv", pd.read_csv),
    ],
)
def test_results_resume_and_extend(name, read, tmp_path):
    def play(seeds, out=None):
        entrants = {"planner": "planner", "=mine": "greedy"}
        options = {"maps": ["pond", "generated:test"], "settings": {"marbles": 9}}
        return arena.tournament("cell", entrants, seeds=seeds, out=out, progress=False, **options)

    out = Path(shutil.copy(FILES / name, tmp_path))
    assert str(play(3, out)) == str(play(3))
    assert out.read_bytes() == (FILES / name).read_bytes()
    extended = play(5, out)
    assert str(extended) == str(play(5))
    assert extended.replay(0).game == "cell"
    stored, now = (
        read(FILES / name).drop(columns=["version", "fingerprints"], errors="ignore"),
        read(out),
    )
    assert now["release"].tolist() == ["0.1.0"] * 12 + [__version__] * 8
    assert set(now["version"]) == {3}
    pd.testing.assert_frame_equal(now[stored.columns][: len(stored)], stored)
    assert str(play(5, out)) == str(extended)


def test_a_models_results_resume_without_a_call(tmp_path):
    out = shutil.copy(FILES / "results-v2-model.csv", tmp_path)
    model = text.Agent(first_listed)
    options = {"maps": ["pond"], "settings": {"max_turns": 3}, "seeds": 1, "progress": False}
    entrants = {"model": model, "greedy": "greedy"}
    with pytest.raises(ValueError, match="model cannot be shown to be unchanged"):
        arena.tournament("cell", entrants, out=out, **options)
    kept = shutil.copytree(FILES / "transcripts-v1", tmp_path / "games")
    standings = arena.tournament("cell", entrants, out=out, transcripts=kept, trust=True, **options)
    assert (standings.replay(1).players, model.counts["calls"]) == (["greedy", "model"], 0)
    assert [row["release"] for row in standings.rows] == ["0.1.0"] * 2
    assert standings["model"].counts["calls"] == 6


def read_lines(path):
    return map(json.loads, path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines())


@pytest.mark.parametrize("seat", [0, 1])
def test_a_transcripts_replies_are_the_moves_of_its_replay(seat):
    (path,) = FILES.glob(f"transcripts-v1/*-{seat}.json")
    header, *lines = read_lines(path)
    assert (header["format"], header["version"]) == ("leprechaun-transcript", 1)
    replies = [line["content"] for line in lines if line["role"] == "assistant"]
    decisions = list(Replay.load(path).decisions(seat))
    assert len(decisions) == 3
    for reply, (view, move) in zip(replies, decisions, strict=True):
        assert text.parse(view, reply) == move


@pytest.mark.parametrize("game", [0, 1])
def test_a_logs_choices_are_those_of_its_replay(game):
    path = sorted(FILES.glob("log-v1/*.json"))[game]
    header, *choices = read_lines(path)
    assert (header["format"], header["participant"]) == ("leprechaun-decisions", "p-1")
    decisions = Replay.load(path).decisions(header["side"])
    assert len(choices) >= 4
    for choice in choices:
        # A choice in PACS is a whole go, of which the replay has each move.
        view, action = next(
            (view, action)
            for view, action in decisions
            if view.turn + 1 == choice["turn"] and getattr(view, "role", "eater") == "eater"
        )
        assert text.parse(view, f"ACTION: {choice['action']}") in (action, (action, None))


def test_a_map_and_a_maze_play_as_they_did():
    expected = read_json("ends.json")
    assert cell.Map.load(FILES / "map.txt").colors.tolist() == expected["map"]
    game = cell.play(FILES / "map.txt", ["planner", "greedy"], seed=0).game
    assert game.sacks.tolist() == expected["map_end"]
    assert list(pacs.play(FILES / "maze.txt", seed=0).score) == expected["maze_end"]


@pytest.mark.extras
def test_a_run_on_the_board_plays_as_it_did():
    game = cell.play("pond", [f"{FILES}/run-v3-board:sample=false", "greedy"], seed=0).game
    assert game.sacks.tolist() == read_json("ends.json")["board_end"]


@pytest.mark.parametrize(
    ("game", "name", "expected"),
    [
        ("cell", "cell-policy-v1.safetensors", read_json("policies.json")["cell"]),
        ("pacs", "pacs-policy-v1.safetensors", read_json("policies.json")["pacs"]),
        ("cell", "run-v2/policy.safetensors", read_json("policy-v2.json")),
        ("pacs", "run-v3/policy.safetensors", read_json("policy-v3.json")),
    ],
)
def test_a_policy_computes_and_plays_as_it_did(game, name, expected):
    path, settings = FILES / name, {"obs": "vector"} | expected["env"]
    envs = gymnasium.make_vec(f"leprechaun/{game.title()}-v0", 1, **settings)
    assert learn.logits(path, envs.reset(seed=0)[0])[0, :6].tolist() == expected["logits"]
    if game == "cell":
        assert cell.play("pond", [path, "greedy"], seed=0).game.sacks.tolist() == expected["end"]
    else:
        assert list(pacs.play(white=path, seed=0, max_turns=30).score) == expected["end"]


def figures(scores):
    tasks = {
        name: [each.value for each in task.raw + task.score] for name, task in scores.tasks.items()
    }
    return scores.players, scores.seeds, scores.score.value, tasks


def test_scores_open_whole_and_come_out_the_same_again():
    stored = arena.Scores.load(FILES / "scores-v1.json")
    again = arena.benchmark(stored.players, stored.suite, tasks=list(stored.tasks), progress=False)
    assert figures(stored) == figures(again)
    assert stored.score.low == -0.057306  # its intervals are read as they were written


def test_scores_of_a_short_run_come_out_the_same_again_and_pair_up():
    stored = arena.Scores.load(FILES / "scores-v2.json")
    options = {"tasks": list(stored.tasks), "seeds": stored.seeds, "progress": False}
    again = arena.benchmark(stored.players, stored.suite, **options)
    assert figures(stored) == figures(again)
    assert (stored.release, again.release) == ("0.1.0", __version__)
    assert arena.compare(stored, again).difference.value == 0


@pytest.mark.extras
@pytest.mark.parametrize(
    ("game", "name", "steps"),
    [
        ("cell", "run-v1", 40_000),
        ("cell", "run-v2", 8192),
        ("pacs", "run-v3", 8192),
        ("cell", "run-v3-board", 1024),
    ],
)
def test_a_run_resumes(game, name, steps, tmp_path):
    out = shutil.copytree(FILES / name, tmp_path / "run")
    before = json.loads((out / "run.json").read_text(encoding="utf-8"))
    done = run_cli("train", game, "--out", out, "--resume", "--steps", steps, "--eval-games", 8)
    assert done.returncode == 0, done.stderr
    after = json.loads((out / "run.json").read_text(encoding="utf-8"))
    assert after["curve"][: len(before["curve"])] == before["curve"] != after["curve"]
    assert before["settings"].items() <= after["settings"].items()
    assert after["seed"] == before["seed"]
    assert after["release"] == __version__
    played = cell.play("pond", [out], seed=0) if game == "cell" else pacs.play(white=out, seed=0)
    assert played.game.turn > 0


@pytest.mark.parametrize("name", ["cell", "pacs", "cell-batch", "pacs-batch", "pacs-destinations"])
def test_a_gymnasium_spec_makes_its_environment(name):
    spec = EnvSpec.from_json((FILES / f"spec-{name}.json").read_text(encoding="utf-8"))
    settings = {key: value for key, value in spec.kwargs.items() if key != "vectorization_mode"}
    make = gymnasium.make_vec if "num_envs" in settings else gymnasium.make
    stored, fresh = make(spec), make(spec.id, **settings)
    assert stored.unwrapped.plane_names == ()
    assert_same(stored.reset(seed=1), fresh.reset(seed=1))
    action = fresh.unwrapped.advice("greedy")
    assert_same(stored.step(action), fresh.step(action))
