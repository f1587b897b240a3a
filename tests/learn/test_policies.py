"""Native policies. These tests write the files themselves, and need no torch."""

import copy
import itertools
import json
import pickle
import struct

import gymnasium
import numpy as np
import pytest
from helpers import assert_same
from leprechaun import arena, cell, learn, pacs

METADATA = {
    "format": "leprechaun-policy",
    "version": "1",
    "game": "cell",
    "observation_version": "0",
    "obs": "vector",
    "activation": "relu",
    "trade": "auto",
}


def write(path, weight, **metadata):
    """A policy of one layer."""
    data = [np.asarray(array, "<f4").tobytes() for array in (weight, np.zeros(len(weight)))]
    header = json.dumps(
        {
            "__metadata__": METADATA | metadata,
            "layers.0.weight": {
                "dtype": "F32",
                "shape": weight.shape,
                "data_offsets": [0, len(data[0])],
            },
            "layers.0.bias": {
                "dtype": "F32",
                "shape": [len(weight)],
                "data_offsets": [len(data[0]), len(b"".join(data))],
            },
        }
    ).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + b"".join(data))
    return path


def test_a_file_plays_as_its_network_says(tmp_path):
    weight = np.random.default_rng(0).normal(size=(6, 106)).astype(np.float32)
    path = write(tmp_path / "mine.safetensors", weight)

    def in_numpy(observations):
        logits = np.hstack([observations["action_mask"], observations["observation"]]) @ weight.T
        assert learn.logits(path, observations) == pytest.approx(logits, abs=1e-4)
        return np.where(observations["action_mask"], logits, -np.inf).argmax(axis=1)

    games = [
        cell.play("pond", [player, "greedy"], seed=0).game
        for player in (f"{path}:sample=false", cell.Policy(in_numpy, obs="vector"))
    ]
    assert_same(games[0].sacks, games[1].sacks)


def test_a_copy_of_a_batch_holds_its_policy_once(tmp_path):
    path = write(tmp_path / "mine.safetensors", np.ones((6, 106)))
    envs = gymnasium.make_vec("leprechaun/Cell-v0", 200, opponents=[path], obs="vector")
    envs.reset(seed=0)
    size = path.stat().st_size
    path.unlink()
    assert len(pickle.dumps(envs)) < 200 * size / 4
    twin = copy.deepcopy(envs)
    assert_same(*(each.step(each.advice("learned")) for each in (envs, twin)))


@pytest.mark.parametrize(
    ("weight", "metadata", "message"),
    [
        (np.ones((6, 106)), {"game": "pacs"}, 'plays "pacs", not "cell"'),
        (np.ones((6, 106)), {"version": "9"}, 'its version is "9"'),
        (np.ones((6, 106)), {"version": "4"}, "its encoding is not JSON"),
        (np.ones((6, 106)), {"obs": "board"}, 'no perceptron runs natively over obs="board"'),
        (np.ones((6, 106)), {"observation_version": "1"}, "observation_version"),
        (np.ones((6, 106)), {"format": "pt"}, "not a policy"),
        (np.ones((6, 99)), {}, "99 inputs"),
        (np.ones((6, 2000)), {}, "1 to 1024"),
        (np.full((6, 106), np.nan), {}, "finite"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(weight, metadata, message, tmp_path):
    with pytest.raises(ValueError, match=f"bad.safetensors: .*{message}"):
        cell.play("pond", [write(tmp_path / "bad.safetensors", weight, **metadata)])


def test_a_pickle_is_no_policy(tmp_path):
    (tmp_path / "bad.safetensors").write_bytes(pickle.dumps({"weights": [1.0] * 100}))
    with pytest.raises(ValueError, match="not a whole safetensors file"):
        cell.bot(tmp_path / "bad.safetensors")


def test_the_shipped_cell_agent_outranks_greedy():
    standings = arena.tournament(
        "cell", ["learned", "greedy"], players=4, maps="generated:test", seeds=200, progress=False
    )
    assert standings["learned"].rank.high < standings["greedy"].rank.low


def test_the_shipped_eater_keeps_up_with_greedys():
    def apples(team):
        results = pacs.play_many(
            "generated:test", team, "greedy", seeds=range(60), bonus_points=0, kill_points=0
        )
        return sum(result.score[0] for result in results)

    assert apples("learned") >= 0.9 * apples("greedy")
    assert (
        pacs.play(white="learned", black="learned", max_ghosts=9, max_turns=20, seed=0).game.turn
        == 20
    )


def layers_of(*sizes):
    rng = np.random.default_rng(0)
    return [
        (rng.normal(size=shape) / 8, rng.normal(size=shape[1]))
        for shape in itertools.pairwise(sizes)
    ]


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize(("trade", "logits"), [("auto", 6), ("reserves", 102), ("portfolio", 54)])
def test_arrays_over_the_centered_view_play_natively_as_they_do_in_python(
    trade, logits, activation, tmp_path
):
    pytest.importorskip("safetensors")
    settings, path = {"obs": "centered", "trade": trade}, tmp_path / "mine.safetensors"
    envs = gymnasium.make_vec("leprechaun/Cell-v1", 1, **settings)
    layers = layers_of(gymnasium.spaces.flatdim(envs.single_observation_space), 16, logits)
    learn.export(layers, path, "cell", activation=activation, **settings)

    def likeliest(observations):
        masked = np.where(observations["action_mask"], learn.logits(path, observations), -np.inf)
        parts = np.split(masked, range(6, logits, (logits - 6) // 6 or 1), axis=1)
        return np.stack([part.argmax(axis=1) for part in parts], axis=1).squeeze(
            1 if logits == 6 else ()
        )

    for seed in range(5):
        native, python = (
            cell.play("generated:side=9", ["greedy", player], leprechauns=30, seed=seed).game.key()
            for player in (f"{path}:sample=false", cell.Policy(likeliest, **settings))
        )
        assert native == python


def test_arrays_score_destinations_row_by_row(tmp_path):
    pytest.importorskip("safetensors")
    learn.export(layers_of(54, 8, 1), tmp_path / "team.safetensors", "pacs", obs="destinations")
    assert pacs.play(white=tmp_path / "team.safetensors", max_turns=5, seed=0).game.turn == 5
    with pytest.raises(ValueError, match=r"does not fit obs='vector'.*54 inputs"):
        learn.export(layers_of(54, 8, 1), tmp_path / "team.safetensors", "pacs")
    with pytest.raises(ValueError, match="only a network over vector, destinations runs natively"):
        learn.export(layers_of(54, 8, 1), tmp_path / "team.safetensors", "pacs", obs="raw")
