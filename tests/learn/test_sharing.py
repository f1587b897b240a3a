"""A run is whole, can be moved, runs no code, and takes no file for its own."""

import os
import pickle
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import run_cli
from leprechaun import cell, learn, pacs

pytestmark = pytest.mark.extras
RELEASED = Path(__file__).parents[1] / "released" / "files"
SMALL = {"n_envs": 16, "n_steps": 8, "batch_size": 64}
NETWORK = """
import torch

class Tiny(torch.nn.Module):
    def __init__(self, observations, actions):
        super().__init__()
        self.layer = torch.nn.Linear(100, 7)

    def forward(self, observations):
        out = self.layer(observations["observation"])
        return out[:, :6], out[:, 6]
"""


def train(out, game="cell", **options):
    usual = {"steps": 256, "eval_games": 2, "max_turns": 9, "threads": 1, "progress": False}
    return learn.train(game, out, ppo=SMALL, **usual | options)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_with_no_options_each_game_gets_its_best_learner_and_a_new_folder():
    runs = [train(None), train(None), train(None, "pacs")]
    assert [run.folder.as_posix() for run in runs] == ["runs/cell-1", "runs/cell-2", "runs/pacs-1"]
    assert runs[0].encoding == {"obs": "entities", "trade": "reserves", "trader": "greedy"}
    assert (runs[2].settings["obs"], runs[2].settings["team"]["one_of"]) == (
        "destinations",
        ["white", "black"],
    )


def test_a_run_resumes_elsewhere_without_the_files_that_it_was_given():
    Path("given").mkdir()
    Path("given/map.txt").write_text(cell.Map.load("pond").to_text(), encoding="utf-8")
    train("given/native")
    train("given/torch", obs="board")
    rivals = ["given/native", "given/torch:sample=false", "given/native/policy.safetensors"]
    train("run", map="given/map.txt", opponents=rivals, league=True)
    shutil.copytree("run", "stayed")
    stayed = train("stayed", resume=True)
    shutil.rmtree("given")
    moved = train(shutil.move("run", "moved"), resume=True)
    assert (moved.league, moved.evaluation) == (stayed.league, stayed.evaluation)
    assert (
        Path("moved/model.safetensors").read_bytes()
        == Path("stayed/model.safetensors").read_bytes()
    )


@pytest.mark.parametrize("obs", ["vector", "window"])
def test_a_team_plays_as_its_evaluation_says(obs):
    options = {"obs": obs, "control": ["eater"], "teammates": "tactician", "max_turns": 25}
    table = train("run", "pacs", eval_games=4, **options).evaluation[1]
    for player in ("run", learn.load("run")):
        games = pacs.play_many(
            "orchard", player, "greedy", seeds=range(2**62, 2**62 + 4), max_turns=25
        )
        assert sum(game.score[0] for game in games) / 4 == table["score"].value > 0


@pytest.mark.parametrize(
    "name", ["policy.safetensors", "model.zip", "curve.png", "checkpoints/1.safetensors"]
)
def test_a_new_run_leaves_other_files_alone(name):
    (path := Path("run", name)).parent.mkdir(parents=True)
    path.write_bytes(b"mine")
    with pytest.raises(ValueError, match="which a new run would take for its own"):
        train("run")
    assert [each.read_bytes() for each in Path("run").rglob("*") if each.is_file()] == [b"mine"]


def test_of_two_runs_that_start_together_one_is_refused():
    with ThreadPoolExecutor(2) as pool:
        started = [pool.submit(train, "run", seed=seed) for seed in (1, 2)]
    (error,) = filter(None, (each.exception() for each in started))
    assert "another run is writing" in str(error) or "holds a run" in str(error)
    assert len(train("run", resume=True).sessions) == 2


class Marker:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def test_an_old_runs_pickles_never_run():
    import torch

    run = shutil.copytree(RELEASED / "run-v3-board", Path("run"))
    torch.save(Marker(), "evil.pth")
    for content in (Path("evil.pth").read_bytes(), pickle.dumps(Marker(), 2)):
        with zipfile.ZipFile(run / "model.zip", "w") as archive:
            archive.writestr("policy.pth", content)
        with pytest.raises(ValueError, match="something other than weights"):
            cell.play("pond", [run])
    assert not Path("unpickled").exists()


def test_code_that_a_run_names_runs_only_once_its_user_names_it():
    code = "import os\nos.makedirs('ran', exist_ok=True)\ndef move(view): return view.legal_moves().argmax()"
    Path("rival.py").write_text(code, encoding="utf-8")
    train("run", opponents=["rival.py:move"])
    os.rmdir("ran")
    with pytest.raises(ValueError, match="opponents held Python objects or code"):
        train("run", resume=True)
    assert not Path("ran").exists()
    assert train("run", resume=True, opponents=["rival.py:move"]).steps == 512


def test_the_command_takes_a_network_from_a_file():
    Path("mine.py").write_text(NETWORK, encoding="utf-8")
    options = ["--steps", 256, "--ppo", "n_envs=16", "--eval-games", 2, "--threads", 2]
    done = run_cli("train", "cell", "--network", "mine.py:Tiny", *options, cwd=Path.cwd())
    assert (done.returncode, done.stderr.strip(), done.stdout.split(":")[0]) == (
        0,
        "",
        str(Path("runs/cell-1")),
    )
    assert cell.play("pond", ["runs/cell-1:network=mine.py:Tiny"], max_turns=3).game.turn == 3


def test_a_network_that_cannot_be_saved_is_refused_at_once():
    import torch

    class Noisy(learn.networks.VectorNetwork):
        def __init__(self, *spaces):
            super().__init__(*spaces)
            self.noise = torch.randn(6)

        def decide(self, prepared):
            logits, values = super().decide(prepared)
            return logits + self.noise, values

    class Wordy(learn.networks.VectorNetwork):
        def get_extra_state(self):
            return {"a": "text"}

    for network in (Noisy, Wordy):
        with pytest.raises(ValueError, match=f"{network.__name__} cannot be saved"):
            train("run", network=network)
    assert not Path("run").exists()


def test_a_network_too_wide_to_run_natively_plays_through_torch():
    run = train(
        "run", obs="entities", network=lambda *spaces: learn.networks.EntitiesNetwork(*spaces, 128)
    )
    assert (run.architecture.is_native, run.architecture.is_own) == (False, False)
    assert cell.play("pond", ["run"], max_turns=3).game.turn == 3


def test_a_callback_follows_the_run_and_can_stop_it():
    heard = []
    run = train(
        "run", steps=9999, callback=lambda progress: heard.append(progress) or progress.updates < 3
    )
    assert [(each.steps, each.updates) for each in heard] == [(128, 1), (256, 2), (384, 3)]
    assert heard[-1].figures.keys() == {"return", "won", "rank"}
    assert (run.steps, run.evaluation) == (384, [])
    with pytest.raises(ZeroDivisionError):
        train("run", resume=True, callback=lambda _: 1 / 0)
    assert train("run", resume=True).steps == 384 + 128 + 256


def test_a_best_response_starts_from_its_players_network():
    options = {"steps": 128, "eval_games": 60, "threads": 1, "progress": False, "max_turns": 40}
    still = SMALL | {"learning_rate": 1e-20}
    train("run", init="champion")
    for number, player in enumerate(["run", learn.load("run"), "run/policy.safetensors"]):
        assert learn.exploit("cell", player, f"{number}", ppo=still, **options).value == 0
    assert learn.exploit("pacs", "tactician", "new", ppo=still, **options).high < -0.5
    assert (
        learn.exploit("cell", "random", "better", init="champion", ppo=still, **options).low > 0.5
    )
