"""A model as a player, with functions in place of a server."""

import json
import pickle
import threading
import time

import gymnasium
import pytest
from chat import first_listed
from leprechaun import OneOf, Replay, arena, cell, pacs, text

SHORT = {"settings": {"max_turns": 6}, "progress": False}


class Script:
    def __init__(self, *replies):
        self.replies, self.asked = list(replies), []

    def __call__(self, messages):
        self.asked.append(messages)
        return self.replies.pop(0) if self.replies else first_listed(messages)


def view():
    return cell.Game("meadow", players=[(0, 0)], seed=0).view(0)


def test_each_kind_of_bad_reply_gets_its_reason_and_its_count():
    cut = text.Reply("ACTION: east", cut_off=True, tokens_in=7, tokens_out=2)
    script = Script(cut, "", "east!", "ACTION: west", "ACTION: south_east")
    agent = text.Agent(script, retries=4)
    assert agent.move(view()) == 5
    assert [each["role"] for each in script.asked[-1]] == [
        "system",
        *["user", "assistant"] * 4,
        "user",
    ]
    reasons = [messages[-1]["content"] for messages in script.asked[1:]]
    assert all(map(str.__contains__, reasons, ["cut off", "empty", "no line", "off the board"]))
    bad = dict.fromkeys(["cut_off", "empty", "unreadable", "illegal"], 1)
    assert agent.counts == {"calls": 5, "tokens_in": 7, "tokens_out": 2, **bad, "defaults": 0}


def test_the_default_is_legal_declared_and_seeded():
    def moves():
        return [text.Agent(lambda _: "?", seed=seed).move(view()) for seed in range(40)]

    assert moves() == moves()
    assert set(moves()) == set(view().legal_moves().nonzero()[0])
    assert "drawn at random" in text.rules(view())
    agent = text.Agent(lambda _: "?", retries=0)
    assert cell.play("pond", [agent], max_turns=15, seed=0).status != ["disqualified"]
    assert agent.counts["defaults"] == agent.counts["calls"] >= 15


@pytest.mark.parametrize(("usable", "drawn"), [(0, 20), (1, 50)])
def test_a_model_that_gives_nothing_usable_stops_the_run(usable, drawn):
    script = Script(*["ACTION: south_east"] * usable, *["?"] * 999)
    agent = text.Agent(script, retries=0)
    with pytest.raises(text.ModelError, match=r'no usable reply.*"\?"'):
        arena.tournament("cell", [agent], seeds=30, threads=1, **SHORT)
    assert agent.counts["defaults"] == drawn


def seldom_usable(messages):
    return first_listed(messages) if len(messages[-1]["content"]) % 3 == 0 else "?"


def test_the_history_is_bounded_and_ends_with_the_game():
    script = Script(f"<think>{'x' * 9999}</think>{'y' * 9999}\nACTION: east")
    agent = text.Agent(script, history=2)
    for _ in range(2):
        cell.play("meadow", [agent], leprechauns=0, max_turns=5, seed=1)
    assert list(map(len, script.asked)) == [2, 4, 6, 6, 6] * 2
    assert len(script.asked[1][2]["content"]) == 2000
    assert len(agent.transcript) == 11


def test_each_player_has_its_own_conversation_and_one_call_a_go():
    def last_listed(messages):
        name = messages[0]["content"].split()[2]
        assert all(each["content"].startswith(name) for each in messages[2::2])
        assert len(messages) == 2 or "Turn 1 " not in messages[-1]["content"]
        return f"{name}\nACTION: " + messages[-1]["content"].rsplit("\n- ")[-1].split(":")[0]

    agent = text.Agent(last_listed)
    replay = pacs.play("orchard", agent, agent, seed=0, max_turns=10).replay
    goes = {(each.turn, each.name) for side in (0, 1) for each, _ in replay.decisions(side)}
    assert agent.counts["calls"] == len(goes) > 70


def test_a_new_ghost_has_no_past():
    agent = text.Agent(first_listed)
    replay = pacs.play(
        "generated:width=5:height=5", Wanderer(agent), "tactician", seed=0, max_turns=40
    ).replay
    births = sum(each.is_newborn for each, _ in replay.decisions(0) if each.role == "ghost")
    starts = [
        line for line in agent.transcript if line["role"] == "system" and "ghost" in line["player"]
    ]
    assert len(starts) == births >= 2


class Wanderer:
    def __init__(self, agent):
        agent.ask = seldom_usable
        self.move = agent.move


def test_it_plays_as_an_opponent_and_advises():
    agent = text.Agent(first_listed)
    envs = gymnasium.make_vec("leprechaun/Cell-v0", 3, opponents=[agent], leprechauns=0)
    envs.reset(seed=0)
    envs.step(envs.advice("greedy"))
    assert agent.counts["calls"] == 3
    assert pickle.loads(pickle.dumps(agent)).move(view()) == 1
    for replay in (
        cell.play("pond", ["greedy"], seed=0).replay,
        pacs.play(seed=0, max_turns=3).replay,
    ):
        calls = agent.counts["calls"]
        assert '"adviser":"first_listed"' in replay.to_html(advice=agent)
        assert agent.counts["calls"] > calls + 10


def test_counts_and_settings_reach_rows_standings_and_transcripts(tmp_path):
    def chatty(messages):
        return text.Reply("hm" if len(messages) == 2 else first_listed(messages), False, 10, 1)

    agent, out, kept = text.Agent(chatty), tmp_path / "results.csv", tmp_path / "games"
    entrants = {
        "mine": pacs.Lineup("greedy", eater=agent),
        "mixed": OneOf([agent, "greedy"]),
        "bot": "random",
    }
    standings = arena.tournament("pacs", entrants, seeds=3, out=out, transcripts=kept, **SHORT)
    mine, mixed = standings["mine"], standings["mixed"]
    assert {key: mine.counts[key] + mixed.counts[key] for key in agent.counts} == agent.counts
    assert (mine.counts["unreadable"], mine.counts["tokens_in"]) == (
        mine.games,
        10 * mine.counts["calls"],
    )
    assert mine.models == [{"model": "chatty", "prompts": 1, "retries": 1, "history": 4, "seed": 0}]
    assert (standings["bot"].models, standings["bot"].counts) == ([], {})
    assert f"mine had {mine.counts['calls']} calls" in repr(standings)
    assert standings.to_pandas().loc["mine", "calls"] == mine.counts["calls"]

    row = next(
        row for row in standings.rows if (row["entrant_0"], row["entrant_1"]) == ("mine", "bot")
    )
    path = kept / f"{row['tournament']}-{row['index']}.json"
    header, *lines = map(
        json.loads, path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    )
    assert header == {"format": "leprechaun-transcript", "version": 1, "models": mine.models}
    assert sum(line.get("calls", 0) for line in lines) == row["calls_0"]
    assert standings.replay(row).to_json() == Replay.load(path).to_json()

    paid = dict(agent.counts)
    with pytest.raises(ValueError, match="mine, mixed cannot be shown to be unchanged"):
        arena.tournament("pacs", entrants, seeds=3, out=out, **SHORT)
    again = arena.tournament("pacs", entrants, seeds=3, out=out, trust=True, **SHORT)
    assert (again.rows, agent.counts) == (standings.rows, paid)
    assert again.replay(row).to_json() == Replay.load(path).to_json()
    agent.retries = 2
    with pytest.raises(ValueError, match="mine has changed"):
        arena.tournament("pacs", entrants, seeds=3, out=out, trust=True, **SHORT)

    before = {file: file.read_bytes() for file in kept.iterdir()}
    arena.tournament("pacs", entrants, seeds=3, transcripts=kept, **SHORT)
    assert before == {file: file.read_bytes() for file in before}
    assert len(list(kept.iterdir())) == 2 * len(before)


def test_they_reach_the_scores(tmp_path):
    agent, out = text.Agent(first_listed), tmp_path / "scores.json"
    options = {"tasks": ["solo"], "seeds": 2, "progress": False, "transcripts": tmp_path / "said"}
    scores = arena.benchmark(agent, "cell-v0", out=out, **options)
    task = arena.Scores.load(out).tasks["cell-v0/solo"]
    assert (task.counts, task.models) == (agent.counts, [agent.settings])
    assert f"{agent.counts['calls']} calls" in repr(scores)
    assert len(list(tmp_path.glob("said/*/*.jsonl"))) == 2


def test_a_tournament_without_models_has_no_columns_for_them(tmp_path):
    assert "calls_0" not in arena.tournament("cell", ["greedy"], seeds=1, **SHORT).rows[0]
    with pytest.raises(ValueError, match="none takes part"):
        arena.tournament("cell", ["greedy"], transcripts=tmp_path, **SHORT)


def test_a_model_in_a_file_is_counted_and_its_failure_is_no_forfeit(tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "from leprechaun import text\n"
        "agent, broken = text.Agent(lambda _: ''), text.Agent(lambda _: 1 / 0)\n"
        "def wrapped(view): return broken.move(view)\n",
        encoding="utf-8",
    )
    standings = arena.tournament("cell", [f"{file}:agent"], seeds=2, **SHORT)
    assert standings.table[0].counts["empty"] >= 24
    for name in ("broken", "wrapped"):
        with pytest.raises(text.ModelError, match="ZeroDivisionError"):
            arena.tournament("cell", [f"{file}:{name}"], seeds=2, **SHORT)
    with pytest.raises(ValueError, match="move_seconds cannot be applied"):
        arena.tournament("cell", [f"{file}:agent"], move_seconds=9, **SHORT)


def test_a_failure_stops_the_other_games_at_their_next_call():
    calls, both = [], threading.Barrier(2)

    def ask(messages):
        calls.append(messages)
        if (
            len(messages) == 2
            and "white_eater," in messages[0]["content"][:20]
            and both.wait(20) == 0
        ):
            raise ConnectionError("gone")
        time.sleep(0.02)
        return "ACTION: stop"

    ask.connections = 2
    with pytest.raises(text.ModelError, match="gone"):
        arena.tournament("pacs", [text.Agent(ask)] * 2, seeds=2, progress=False)
    assert len(calls) < 200


@pytest.mark.parametrize("options", [{"retries": -1}, {"history": 0.5}, {"seed": "a"}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        text.Agent(first_listed, **options)


def test_drawn_moves_show_in_payoffs_and_comparisons():
    mute = text.Agent(seldom_usable, retries=0)
    assert " defaults" in repr(arena.payoffs("cell", [mute, "greedy"], seeds=1, **SHORT))
    scores = arena.benchmark(mute, "cell-v0", tasks=["solo"], seeds=2)
    assert "of its moves drawn at random" in repr(arena.compare(scores, "greedy"))
