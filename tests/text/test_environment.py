"""The class for TRL, and real libraries on the other side."""

import socket
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest
import tenacity
from chat import first_listed
from leprechaun import cell, pacs, text

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def play_through(environment, **row):
    said = [environment.reset(prompt=[], **row)]
    while "The game is over" not in said[-1]:
        said.append(environment.act(first_listed([{"content": said[-1]}])))
    return said


def test_the_row_fixes_the_game_which_is_that_of_play():
    environment = text.Environment("cell", map="generated", opponents=["planner"], max_turns=9)
    said = play_through(environment, seed=3)
    reward = environment.get_reward()
    assert said == play_through(environment, seed=3) != play_through(environment, seed=4)
    agent = text.Agent(first_listed)
    game = cell.play("generated", [agent, "planner"], max_turns=9, seed=3).game
    assert (
        said[1:-1] == [line["content"] for line in agent.transcript if line["role"] == "user"][1:]
    )
    assert reward == game.sacks[0].sum() / 480 / 2
    assert "Turn 1 of 5." in environment.reset(seed=3, max_turns=5, map=None)
    with pytest.raises(ValueError, match="seed"):
        environment.reset(prompt=[])


def test_a_bad_action_costs_nothing_and_an_abandoned_game_has_a_score():
    environment = text.Environment("cell")
    environment.reset(seed=0)
    assert environment.act("up").startswith('That cannot be played: "up" is not')
    assert environment.get_reward() == environment.get_reward() == -1
    assert "the game is over" in environment.act("east")


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("cell", {"map": "generated:side=4", "opponents": ["greedy"], "marbles": 2}),
        (
            "pacs",
            {"team": "black", "control": "hunter", "opponent": "tactician", "kill_points": 50},
        ),
    ],
)
def test_playing_on_always_pays_more_than_quitting(game, settings):
    environment = text.Environment(game, max_turns=15, **settings)

    def reward(seed, decisions):
        news = environment.reset(seed=seed)
        for _ in range(decisions):
            if "The game is over" not in news:
                news = environment.act(first_listed([{"content": news}]))
        return environment.get_reward()

    for seed in range(8):
        rewards = [reward(seed, decisions) for decisions in range(25)]
        assert rewards == sorted(rewards)
        assert rewards[0] < rewards[-1] == reward(seed, 99)


@pytest.mark.parametrize("game", ["cell", "pacs"])
def test_a_script_may_end_in_the_middle_of_a_game(game):
    script = f"from leprechaun import text; kept = text.Environment({game!r}); kept.reset(seed=0)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("game", "settings", "words"),
    [
        ("cell", {"obs": "board"}, "obs"),
        ("cell", {"opponents": ["nobody"]}, "nobody"),
        ("pacs", {"control": "ghost"}, "one player"),
        ("pacs", {"team": "red"}, "white or black"),
    ],
)
def test_a_mistake_shows_at_once(game, settings, words):
    with pytest.raises((ValueError, TypeError), match=words):
        text.Environment(game, **settings)


@pytest.mark.extras
def test_trl_takes_a_step(tmp_path):
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
    from trl.chat_template_utils import qwen3_chat_template

    tokenizer = AutoTokenizer.from_pretrained(SMALL_MODEL, chat_template=qwen3_chat_template)
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes))
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path / "tiny")
    script = Path(__file__).parents[2] / "examples" / "grpo.py"
    options = ["--model", tmp_path / "tiny", "--steps", "1", "--tokens", "8"]
    done = subprocess.run(
        [sys.executable, script, *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "Steps: 1. Mean reward: -1" in done.stdout


@pytest.mark.extras
def test_a_real_server_plays_both_games(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", SMALL_MODEL]
    with subprocess.Popen(
        [*command, "--host=127.0.0.1", f"--port={port}", "--dtype=float32"]
    ) as server:
        try:
            waiting = {"wait": tenacity.wait_fixed(0.5), "stop": tenacity.stop_after_delay(240)}
            tenacity.Retrying(**waiting)(urlopen, f"http://127.0.0.1:{port}/health").close()
            ask = text.openai(
                SMALL_MODEL, f"http://127.0.0.1:{port}/v1", max_tokens=12, timeout=240
            )
            agent = text.Agent(ask, retries=0, history=1)
            result = cell.play("generated:side=3", [agent], leprechauns=0, max_turns=2, seed=0)
            team = pacs.Lineup("greedy", eater=agent)
            assert pacs.play("generated:width=5:height=5", team, seed=0, max_turns=1).game.turn == 1
        finally:
            server.terminate()
    assert result.status == ["playing"]
    assert agent.counts["calls"] == 3
    assert agent.counts["tokens_in"] > 2000 > agent.counts["tokens_out"] > 0
