"""Training by the rules of a task."""

import numpy as np
import pytest
from leprechaun import arena, learn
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
    assert (run.steps, run.settings["radius"], run.settings["reports"]) == (1024, 0, True)
    assert learn.train("pacs", tmp_path, resume=True, steps=512, **SMALL).steps == 1536
