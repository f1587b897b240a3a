"""Training by the rules of a task."""

import numpy as np
import pytest
from leprechaun import arena, learn, pacs
from leprechaun._runs.record import Run
from leprechaun.cli import app
from typer.testing import CliRunner

SMALL = {"ppo": {"n_envs": 64, "n_steps": 8, "batch_size": 256}, "eval_games": 2, "progress": False}
TASK = arena.suite("cell-v0")[3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponents": ["greedy"]}, "opponents cannot be set"),
        ({"map": "generated:test"}, "map cannot be set"),
        ({"league": True}, "league cannot be set"),
        ({"imitate": "search"}, "imitate cannot be set"),
        ({"steps": TASK.steps + 1}, "allows 2,949,120 more steps"),
        ({"task": "scarce"}, "as in 'cell-v1/scarce'"),
        ({"task": "pacs-v0/team"}, "is a task of pacs"),
    ],
)
def test_what_a_task_fixes_is_refused(options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        learn.train("cell", tmp_path / "run", **{"task": TASK.name} | options)
    assert not (tmp_path / "run").exists()


@pytest.mark.extras
def test_a_run_keeps_to_its_task_and_its_budget(tmp_path):
    from safetensors.numpy import load_file, save_file

    out = tmp_path / "scarce"
    options = [
        "--steps",
        "1100",
        "--eval-games",
        "2",
        "--ppo",
        "n_envs=64",
        "--ppo",
        "batch_size=256",
    ]
    result = CliRunner().invoke(app, ["train", "--task", TASK.name, "--out", str(out), *options])
    run = Run.load(out)
    assert (result.exit_code, run.task, run.steps) == (0, TASK.name, 1024)
    assert TASK.settings.items() <= run.settings.items()

    with pytest.raises(ValueError, match="marbles cannot be set"):
        learn.train("cell", out, resume=True, marbles=20)
    tensors = load_file(out / "model.safetensors") | {"counts.steps": np.array(TASK.steps - 700)}
    save_file(tensors, out / "model.safetensors")
    assert learn.train("cell", out, resume=True, **SMALL).steps == TASK.steps - 700 + 512
    with pytest.raises(ValueError, match="one update takes 512 steps, and the budget leaves 188"):
        learn.train("cell", out, resume=True, **SMALL)
    assert arena.benchmark(tmp_path, "cell-v0", tasks=["scarce"], progress=False).tasks[
        TASK.name
    ].forfeits == [0]


@pytest.mark.extras
def test_a_team_that_chooses_destinations_trains_on_a_task_with_messages(tmp_path):
    run = learn.train(
        "pacs", tmp_path, task="pacs-v0/talk", obs="destinations", steps=1024, **SMALL
    )
    assert (run.steps, run.settings["radius"], run.encoding["reports"]) == (1024, 0, True)
    assert learn.train("pacs", tmp_path, resume=True, steps=512, **SMALL).steps == 1536


@pytest.mark.parametrize("options", [{"obs": "vector"}, {"trade": "reserves"}, {"goal": 2}])
def test_a_newer_task_also_fixes_the_observation_and_the_actions(options, tmp_path):
    with pytest.raises(ValueError, match=f"{next(iter(options))} cannot be set"):
        learn.train("cell", tmp_path / "run", task="cell-v1/grid", **options)


def test_a_remedy_needs_a_team_that_talks(tmp_path):
    with pytest.raises(ValueError, match="signalling_coef applies only to a team that talks"):
        learn.train("pacs", tmp_path / "run", ppo={"signalling_coef": 0.1})


@pytest.mark.extras
def test_talk_alone_trains_a_team_that_speaks_by_symbols(tmp_path):
    run = learn.train("pacs", tmp_path, talk=True, steps=1024, **SMALL)
    assert (run.encoding["obs"], run.encoding["symbols"]) == ("destinations", 5)


@pytest.mark.extras
def test_each_remedy_changes_what_a_talking_team_learns_and_the_team_runs_natively(tmp_path):
    files = set()
    for remedy in [{}, {"hearer_coef": 1}, {"signalling_coef": 1}, {"listening_coef": 1}]:
        out, small = tmp_path / str(len(files)), SMALL | {"ppo": SMALL["ppo"] | remedy}
        learn.train(
            "pacs", out, task="pacs-v1/code", steps=4096, callback=lambda p: p.updates < 7, **small
        )
        files.add((out / "model.safetensors").read_bytes())
    assert len(files) == 4
    replay = pacs.play("orchard", out / "policy.safetensors", "greedy", max_turns=9, seed=0).replay
    assert any(position.pairs for position in replay.positions())


@pytest.mark.extras
def test_signalling_is_the_information_that_a_symbol_gives_of_its_thing():
    import torch
    from leprechaun._config.training import Speech
    from leprechaun.learn._talk import signalling

    speech = Speech(slice(0), 0, things=2, symbols=2)
    telling, alike = torch.eye(5)[[1, 4]], torch.eye(5)[[1, 3]]
    assert float(signalling(speech, telling)) == pytest.approx(np.log(2), abs=1e-4)
    assert float(signalling(speech, alike)) == pytest.approx(0, abs=1e-4)


@pytest.mark.extras
def test_a_run_keeps_the_variants_that_it_trained_on(tmp_path):
    variants = {"goal": 2, "max_rate": 3.0, "collision": "lottery"}
    learn.train("cell", tmp_path, steps=512, **variants, **SMALL)
    assert (
        variants.items()
        <= learn.train("cell", tmp_path, resume=True, steps=512, **SMALL).settings.items()
    )
