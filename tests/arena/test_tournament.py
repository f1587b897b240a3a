import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from helpers import assert_refused, run_cli
from leprechaun import arena, cell, pacs


def run(*args, **options):
    return arena.tournament(*args, progress=False, **options)


def results(standings):
    return [{k: v for k, v in row.items() if k != "tournament"} for row in standings.rows]


class FirstLegal:
    def move(self, view):
        return (
            view.legal_moves().argmax()
            if isinstance(view, cell.View)
            else view.legal_actions().argmax()
        )


def test_seats_rotate_over_the_same_deals():
    entrants = ["greedy", "planner", "random"]
    standings = run(
        "cell",
        entrants,
        players=2,
        maps=["pond", "generated:test"],
        settings=[{}, {"marbles": 9}],
        seeds=[5, 8],
    )
    games = pd.DataFrame(standings.rows)
    assert (
        len(games)
        == len(games.drop_duplicates(["map", "settings", "seed", "entrant_0", "entrant_1"]))
        == 2 * 2 * 2 * 6
    )
    for row in games[games.settings == "{}"].itertuples():
        assert cell.play(row.map, [row.entrant_0, row.entrant_1], seed=row.seed).ranks == [
            row.rank_0,
            row.rank_1,
        ]
    assert [standing.entrant for standing in standings.table] == ["planner", "greedy", "random"]
    assert standings["planner"].rating.value > standings["random"].rating.high


@pytest.mark.parametrize(("game", "module"), [("cell", cell), ("pacs", pacs)])
def test_agents_and_policies_play_as_in_play(game, module):
    sizes = []

    def first_legal(observations):
        sizes.append(len(observations["observation"]))
        return observations["action_mask"].argmax(axis=1)

    options = {"seeds": 12, "settings": {"max_turns": 15}, "threads": 1}
    agent = run(game, {"me": FirstLegal, "it": "greedy"}, **options)
    assert results(
        run(game, {"me": module.Policy(first_legal), "it": "greedy"}, **options)
    ) == results(agent)
    assert max(sizes) > 1
    row = agent.rows[0]
    if game == "cell":
        played = cell.play("meadow", [FirstLegal(), "greedy"], max_turns=15, seed=0).game.sacks.sum(
            axis=1
        )
    else:
        played = pacs.play("orchard", FirstLegal(), "greedy", max_turns=15, seed=0).score
    assert [row["score_0"], row["score_1"]] == list(played)


def test_a_policy_trades_by_its_actions():
    def all_red(observations):
        moves = observations["action_mask"][:, :6].argmax(axis=1)
        return np.column_stack([moves, np.tile([7, 0, 0, 0, 0, 0], (len(moves), 1))])

    game = cell.Game("meadow", [(7, 7)], leprechauns=[(7, 6)], seed=0)
    policy = cell.Policy(all_red, trade="portfolio")
    offers = game.move([policy.move(game.view(0))])
    game.trade({0: policy.trade(game.view(0), offers[0])})
    assert game.sacks[0, 1:].sum() == 0 < game.sacks[0, 0]


class Raises:
    def move(self, view):
        raise KeyError("\x1b[31mboom")


class Nonsense:
    def move(self, view):
        return "north"


class Exits:
    def __init__(self):
        sys.exit(3)


@pytest.mark.parametrize("game", ["cell", "pacs"])
@pytest.mark.parametrize(
    ("entrant", "error"),
    [(Raises, "KeyError"), (Nonsense(), "whole number"), (Exits, "SystemExit")],
)
def test_a_faulty_entrant_forfeits(game, entrant, error):
    standings = run(game, {"bad": entrant, "random": "random"}, seeds=2)
    assert standings["bad"].rank.value == 2
    assert not standings["random"].errors
    assert error in repr(standings)
    assert "\x1b" not in repr(standings)


def test_an_illegal_move_is_reported():
    class West:
        def move(self, view):
            return 0

    assert run("cell", [West], seeds=3)["West"].errors == {"illegal play: 0": 3}


def test_a_batch_that_fails_loses_only_the_games_at_fault():
    class Picky(FirstLegal):
        def move_all(self, views):
            assert all(view.turn or view.position[0] < 7 for view in views)
            return [self.move(view) for view in views]

    rows = run("cell", [Picky()], seeds=40, threads=1, settings={"max_turns": 3}).rows
    assert [bool(row["error_0"]) for row in rows] == [
        cell.Game("meadow", 1, seed=seed).positions[0, 0] >= 7 for seed in range(40)
    ]


def test_intervals_cover_the_truth():
    twins = {"a": cell.bot("greedy", 1), "b": cell.bot("greedy", 2)}
    options = {"maps": "hive", "settings": {"marbles": 6}}
    truth = run("cell", twins, seeds=4000, **options)["a"].turns_to_win.value
    samples = [
        run("cell", twins, seeds=range(start, start + 20), **options)["a"].turns_to_win
        for start in range(0, 4000, 20)
    ]
    assert 0.89 <= np.mean([sample.low <= truth <= sample.high for sample in samples]) <= 0.99


@pytest.mark.parametrize(
    ("name", "read"), [("games.csv", pd.read_csv), ("games.parquet", pd.read_parquet)]
)
def test_files_open_in_pandas_and_extend(name, read, tmp_path):
    entrants, out = {"=SUM(A1)": "greedy", 'a,"b"\n': "random"}, tmp_path / name
    run("cell", entrants, seeds=3, out=out)
    assert run("cell", entrants, seeds=6, out=out).rows == run("cell", entrants, seeds=6).rows
    games = read(out)
    assert games["index"].tolist() == list(range(12))
    assert games.entrant_0[0] == ("'=SUM(A1)" if name.endswith("csv") else "=SUM(A1)")
    before = out.read_bytes()
    for other in ({"seeds": 6, "maps": "pond"}, {"seeds": range(1, 7)}):
        with pytest.raises(ValueError, match="another tournament"):
            run("cell", entrants, out=out, **other)
    assert out.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("my,own\ndata,1\n", "no tournament"),
        ("version,tournament,index,seed\n99,t,0,0\n", "upgrade"),
    ],
)
def test_other_files_are_left_alone(content, message, tmp_path):
    (tmp_path / "games.csv").write_text(content, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        run("cell", ["greedy"], out=tmp_path / "games.csv")
    assert (tmp_path / "games.csv").read_text(encoding="utf-8") == content


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes(how, tmp_path):
    command = [
        "tournament",
        "cell",
        "--entrants",
        "search:budget=100,greedy",
        "--seeds",
        "200",
        "--out",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "leprechaun", *command, "stopped.csv"],
        cwd=tmp_path,
        # A job in the background hands down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (tmp_path / "stopped.csv").exists() and process.poll() is None:
        time.sleep(0.005)
    process.send_signal(getattr(signal, how))
    assert process.wait() == (130 if how == "SIGINT" else -9)
    assert 0 < len(pd.read_csv(tmp_path / "stopped.csv")) < 400
    tables = [run_cli(*command, name, cwd=tmp_path).stdout for name in ("stopped.csv", "whole.csv")]
    assert "mean rank" in tables[0] == tables[1]
    assert (tmp_path / "stopped.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["chess", "--entrants", "greedy"], "cell, pacs"),
        (["cell", "--entrants", "planner:backof=false"], "only lookahead"),
        (["cell", "--entrants", "greedy", "--set", "marbles=0"], "marbles must be"),
        (["cell", "--entrants", "greedy", "--set", "marble=5"], "marble"),
        (["cell", "--entrants", "greedy", "--out", "games.xls"], ".csv or a .parquet"),
        (["cell", "--entrants", "greedy", "--out", "a.csv", "--transcripts", "t"], "none takes"),
        (["cell", "--entrants", "greedy", "--maps", "generated:lava"], "one of mixed"),
        (["pacs", "--entrants", "greedy", "--players", "3"], "2 players"),
    ],
)
def test_bad_input_is_one_line_and_leaves_no_file(options, words, tmp_path):
    assert_refused(run_cli("tournament", *options, cwd=tmp_path), words)
    assert not list(tmp_path.iterdir())
