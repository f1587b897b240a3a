"""Users' code is the code that plays, and one agent cannot harm a run."""

import json
import pickle

import gymnasium
import pytest
from helpers import assert_refused, run_cli
from leprechaun import arena, cell, pacs

LEGAL = "(view.legal_moves() if hasattr(view, 'sack') else view.legal_actions()).argmax()"


def agent(path, *body, top=""):
    path.parent.mkdir(exist_ok=True)
    lines = "".join(f"        {line}\n" for line in [*body, f"return {LEGAL}"])
    path.write_text(
        f"import os, sys, time\n{top}\nclass Agent:\n    def move(self, view):\n{lines}",
        encoding="utf-8",
    )
    return f"{path}:Agent"


def run(game, entrants, **options):
    options = {"seeds": 2, "settings": {"max_turns": 4}, "progress": False} | options
    return arena.tournament(game, entrants, **options)


def first_legal(view):
    return (view.legal_moves() if isinstance(view, cell.View) else view.legal_actions()).argmax()


class FirstLegal:
    def move(self, view):
        return first_legal(view)


@pytest.mark.parametrize("module", [cell, pacs])
def test_every_kind_of_player_plays_alike_everywhere(module, tmp_path):
    name = module.__name__.split(".")[1]
    policy = module.Policy(lambda observations: observations["action_mask"].argmax(axis=1))
    kinds = [
        FirstLegal(),
        FirstLegal,
        first_legal,
        policy,
        agent(tmp_path / "a.py"),
    ]

    def everywhere(player):
        played = (
            cell.play("pond", [player], seed=0)
            if module is cell
            else pacs.play(black=player, max_turns=3, seed=0)
        )
        envs = gymnasium.make_vec(
            f"leprechaun/{name.title()}-v0",
            2,
            **({"opponents": [player]} if module is cell else {"opponent": player}),
        )
        envs.reset(seed=0)
        for _ in range(8):
            envs.step(envs.advice("greedy"))
        return played.game.key(), envs.game(1).key(), run(name, {"me": player, "it": "greedy"}).rows

    first, *others = map(everywhere, kinds)
    assert others == [first] * len(others)


def test_each_file_has_its_own_helpers_and_plays_as_last_edited(tmp_path):
    def write(owner, value):
        check = f"assert helper.OWNER == __import__('helper').OWNER == {owner!r}"
        spec = agent(tmp_path / owner / "agent.py", check, top="import helper")
        (tmp_path / owner / "helper.py").write_text(f"OWNER = {value!r}", encoding="utf-8")
        return spec

    specs = [write("one", "one"), write("two", "old")]
    assert [bool(run("cell", specs)[spec].errors) for spec in specs] == [False, True]
    with pytest.raises(AssertionError):
        cell.play("pond", specs)
    write("two", "two")
    assert not any(each.errors for each in run("cell", specs).table)
    env = gymnasium.make("leprechaun/Cell-v0", opponents=specs, illegal="random")
    env.reset(seed=0)
    env.step(0)
    (tmp_path / "one" / "helper.py").unlink()
    twin = pickle.loads(pickle.dumps(env))
    twin.step(0)
    assert twin.unwrapped.game.status == ["playing"] * 3


FAULTS = [
    ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    ("sys.exit(3)", "SystemExit"),
    ("os._exit(0)", "crashed its process"),
    ("os.abort()", "crashed its process"),
    ("sum(range(10**12))", "did not answer within 1 seconds"),
]


@pytest.mark.parametrize(
    ("game", "fault", "words"), [("cell", *each) for each in FAULTS] + [("pacs", *FAULTS[2])]
)
def test_a_file_that_fails_forfeits_only_that_game(game, fault, words, tmp_path):
    def play(line):
        entrants = {
            "bad": agent(tmp_path / "bad.py", "print('hm')", f"if view.turn == 2: {line}"),
            "good": agent(tmp_path / "good.py"),
        }
        return run(game, entrants, seeds=1, move_seconds=1)

    standings = play(fault)
    ((error, count),) = standings["bad"].errors.items()
    assert (words in error, count, standings["good"].errors) == (True, 2, {})
    for row, expected in zip(standings.rows, play("1 / 0").rows, strict=True):
        assert [row[key] for key in row if "error" not in key] == [
            expected[key] for key in row if "error" not in key
        ]


@pytest.mark.parametrize(("fault", "words"), FAULTS[1:3] + FAULTS[4:])
def test_play_names_the_agent_that_fails(fault, words, tmp_path):
    spec = agent(tmp_path / "bad.py", fault)
    assert_refused(
        run_cli("play", "cell", "--players", f"greedy,{spec}", "--move-seconds", 1),
        f"{spec} failed",
        words,
    )


def test_a_file_that_dies_on_import_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"cannot import .*bad.py:Agent: it crashed"):
        run("cell", [agent(tmp_path / "bad.py", top="os._exit(1)")])


def test_forfeits_add_up_and_two_that_fail_both_lose():
    def moody(view):
        raise ValueError(view.maze.name)

    standings = run("pacs", {"a": moody, "b": lambda view: 1 / 0}, seeds=15, maps="generated")
    assert [(each.win_rate.value, each.rank.value) for each in standings.table] == [(0, 2)] * 2
    assert "a forfeited 30 games" in repr(standings)
    assert standings.to_pandas().loc["a", ["forfeits", "rank_high"]].tolist() == [30, 2]


def test_the_notebooks_table_keeps_names_as_text():
    page = run("cell", {"<b>": "greedy"})._repr_html_()
    assert "<td>&lt;b&gt;</td>" in page


def test_odd_paths_prints_and_code_pages_cost_nothing(tmp_path, monkeypatch):
    spec = agent(tmp_path / "a,b" / "łucznik.py", "print('hm'); os.write(1, b'raw')")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    played = json.loads(
        run_cli(
            "play", "cell", "--json", "--players", f"greedy,{spec},random", errors="replace"
        ).stdout
    )
    assert played["players"] == ["greedy", spec, "random"]
    assert (
        "u0142ucznik"
        in run_cli(
            "tournament", "cell", "--seeds", 1, "--entrants", f"{spec},greedy", errors="replace"
        ).stdout
    )


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("play cell --seed 1 --seed 2", "--seed is given twice"),
        ("tournament cell --entrants greedy --maps pond --mazes hive", "--maps is given twice"),
        (
            "tournament cell --entrants greedy --set marbles=5 --set marbles=9",
            "marbles is given twice",
        ),
        (
            "tournament cell --entrants greedy --threads 1 --ray local",
            "threads is for this machine",
        ),
        ("maps generate maze --side 4", "--side does not apply"),
        ("train cell --out a --control eater", "no setting 'control'"),
        ("train cell --out a --imitate-share 0.5", "needs a strategy"),
        ("train pacs --out a --set obs=1", "no number of the rules"),
        ("train cell --out file/a", "not a folder"),
    ],
)
def test_no_option_is_dropped(command, words, tmp_path):
    (tmp_path / "file").touch()
    assert_refused(run_cli(*command.split(), cwd=tmp_path), words)
    assert not (tmp_path / "a").exists()
