"""`hearing`, `eavesdrop` and talk by symbols."""

import json
import pickle

import gymnasium
import numpy as np
import pytest
from leprechaun import OneOf, Replay, learn, pacs, text

SYMBOLS = {"obs": "destinations", "talk": True, "symbols": 5}
THINGS = ["apple", "bonus", "mine", "prey", "ghost", "hunter", "own_eater", "self"]


def wins(team, other, seeds=range(60), **settings):
    white = pacs.play_many("generated", team, other, seeds=seeds, **settings)
    black = pacs.play_many("generated", other, team, seeds=seeds, **settings)
    return np.mean(
        [each.winner == "white" for each in white] + [each.winner == "black" for each in black]
    )


def at_random(observations, rng):
    mask = observations["action_mask"]
    return (rng.random(mask.shape) * mask).argmax(axis=-1)


def all_that_it_knows(view):
    seen = [pacs.observe([view], obs=obs) for obs in ("board", "window", "vector", "raw")]
    seen += [pacs.observe([view], **SYMBOLS), pacs.observe([view], "destinations", eavesdrop=True)]
    arrays = [values.tobytes() for each in seen for values in each.values()]
    return arrays, view.messages, pickle.dumps(view), view.imagine(0).key(), text.describe(view)


@pytest.mark.parametrize(("hearing", "leaks"), [("team", False), ("all", True)])
@pytest.mark.parametrize("seed", range(3))
def test_a_team_learns_nothing_from_messages_that_it_cannot_hear(hearing, leaks, seed):
    """Two games differ only in what black says, and whether it speaks at all."""
    rng, games = (
        np.random.default_rng(seed),
        [pacs.Game(seed=seed, hearing=hearing, max_turns=6) for _ in range(2)],
    )
    team, differences, own = pacs.bot("tactician"), 0, 0
    while name := games[0].to_act:
        action, message = team.move(view := games[0].view(name))
        if name.startswith("white"):
            differences += all_that_it_knows(view) != all_that_it_knows(games[1].view(name))
            own += any(sender.startswith("white") for sender in view.messages)
        noise = (
            "".join(map(chr, rng.integers(32, 127, 3)))
            if games[1].view(name).can_talk and rng.random() < 0.3
            else None
        )
        games[0].step(action, message)
        games[1].step(action, message if name.startswith("white") else noise)
    assert bool(differences) == leaks
    assert own


@pytest.mark.parametrize("name", ["tactician", "tactician-v1", "raider", "guardian", "champion-v1"])
def test_an_eavesdropper_plays_otherwise_only_if_it_can_hear(name):
    def keys(team, hearing):
        games = pacs.play_many(
            "orchard", team, "tactician", seeds=range(2), hearing=hearing, max_turns=40
        )
        return [each.game.key() for each in games]

    assert keys(f"{name}:eavesdrop=true", "team") == keys(name, "team")
    assert keys(f"{name}:eavesdrop=true", "all") != keys(name, "all")


def test_listening_in_pays():
    assert wins("tactician-v1:eavesdrop=true", "tactician-v1") >= 0.7


def test_only_a_team_with_reports_can_eavesdrop():
    with pytest.raises(ValueError, match=r"no setting .eavesdrop"):
        pacs.bot("learned", eavesdrop=True)


def test_hearing_can_be_drawn_and_is_stated():
    envs = gymnasium.make_vec("leprechaun/Pacs-v1", 16, hearing=OneOf(["all", "team"]))
    envs.reset(seed=0)
    assert {envs.game(index).settings["hearing"] for index in range(16)} == {"all", "team"}
    assert "only the sender's team hears" in text.rules(
        pacs.Game(hearing="team").view("white_eater")
    )
    replay = pacs.play(hearing="team", max_turns=3, seed=0).replay
    assert next(Replay(replay.to_json()).positions()).settings["hearing"] == "team"


@pytest.mark.parametrize(
    ("symbols", "maze", "room"),
    [(5, "orchard", 2), (16, "orchard", 1), (1, "warren", 2), (7, "courtyard", 2)],
)
def test_what_a_speaker_chooses_is_what_the_game_carries(symbols, maze, room):
    env = gymnasium.make(
        "leprechaun/Pacs-v1", **SYMBOLS | {"symbols": symbols}, maze=maze, max_turns=25
    )
    (seen, info), names, rng = (
        env.reset(seed=0),
        env.unwrapped.feature_names,
        np.random.default_rng(0),
    )
    said, spoken, is_over = [], set(), False
    while not is_over:
        assert seen in env.observation_space
        before, action = env.unwrapped.game, at_random(seen, rng)
        row = dict(zip(names, seen["observation"][action], strict=True))
        seen, reward, is_over, _, info = env.step(action)
        after = env.unwrapped.game
        if not row["speaks"]:
            continue
        assert (row["second_pair"], row["silence"]) == (len(said), action == 0)
        if action:
            thing, symbol = divmod(action - 1, symbols)
            assert row[f"thing_{THINGS[thing]}"] == row[f"symbol_{symbol}"] == 1
            said.append(symbol)
            spoken.add(THINGS[thing])
        if action and len(said) < room:
            assert (after.key(), reward, info["kills"].sum()) == (before.key(), 0, 0)
            continue
        if after.view(before.to_act).position and not after.view(before.to_act).is_newborn:
            assert [pair[2] for pair in after.pairs.get(before.to_act, [])] == said
        said = []
    assert {"self", "apple"} <= spoken


def test_a_hearer_sees_the_cells_that_were_named_by_symbol_and_by_side():
    game = pacs.Game(
        players={"white_eater": (5, 7)},
        order=["white_hunter", "black_hunter", "white_eater"],
        seed=0,
    )
    target = tuple(np.add((5, 7), pacs.STEPS[game.maze.walls[5, 7].argmin()]))

    def message(cell, symbol):
        number = 1 + 5 * (cell[0] * game.maze.width + cell[1]) + symbol
        return "".join(chr(32 + number // 95**place % 95) for place in range(3))

    game.step(4, message(target, 3))
    game.step(4, message((5, 7), 1))
    rows = pacs.observe([game.view("white_eater")], **SYMBOLS)["observation"][0]
    names = gymnasium.make("leprechaun/Pacs-v1", **SYMBOLS).unwrapped.feature_names
    here, there = (dict(zip(names, row, strict=True)) for row in rows[:2])
    features = ("nearness", "closeness", "in_line", "named")
    assert [there[f"teammate_3_{name}"] for name in features] == [2, 2, 1, 1]
    assert [here[f"teammate_3_{name}"] for name in features] == [1, 15 / 8, 1, 0]
    assert [here[f"opponent_1_{name}"] for name in features] == [2, 2, 1, 1]
    others = [
        name
        for name in names
        if name.endswith(features[-1]) and name[:10] not in ("teammate_3", "opponent_1")
    ]
    assert len(others) == 8
    assert not rows[:, [names.index(name.replace("named", "nearness")) for name in others]].any()


def test_the_fixed_code_names_what_its_symbols_stand_for():
    env = gymnasium.make("leprechaun/Pacs-v1", **SYMBOLS, code="fixed", team="white", max_turns=60)
    (seen, _), speaks, heard = env.reset(seed=0), env.unwrapped.feature_names.index("speaks"), set()
    held, is_over = {0: set(), 1: set(), 2: set()}, False
    while not is_over:
        assert not seen["observation"][:, speaks].any()
        for symbol, cells in enumerate(
            getattr(env.unwrapped.game, name) for name in ("apples", "bonuses", "mines")
        ):
            held[symbol] |= set(map(tuple, cells.tolist()))
        seen, _, is_over, _, _ = env.step(env.unwrapped.advice("tactician"))
        heard |= {pair for pairs in env.unwrapped.game.pairs.values() for pair in pairs}
    assert {symbol for *_, symbol in heard} == set(range(5))
    assert all((row, col) in held[symbol] for row, col, symbol in heard if symbol < 2)


def talker(tmp_path):
    """The same network over symbols, as a file and as a function."""
    width = (
        gymnasium.make("leprechaun/Pacs-v1", **SYMBOLS).observation_space["observation"].shape[1]
    )
    weights = np.random.default_rng(0).integers(-512, 512, (width, 1)).astype(np.float32)
    learn.export(
        [(weights, np.zeros(1, np.float32))],
        path := tmp_path / "talker.safetensors",
        "pacs",
        **SYMBOLS,
    )

    def choose(seen):
        return np.where(
            seen["action_mask"], (seen["observation"] @ weights)[..., 0], -np.inf
        ).argmax(axis=1)

    return f"{path}:sample=false", pacs.Policy(choose, **SYMBOLS)


def test_a_native_policy_talks_as_its_function_does_and_its_replay_keeps_the_pairs(tmp_path):
    native, function = (
        pacs.play("orchard", team, "greedy", seed=0, max_turns=8) for team in talker(tmp_path)
    )
    tape = json.loads(native.replay.to_json())["tape"]
    assert tape == json.loads(function.replay.to_json())["tape"]
    assert sum("pairs" in entry for entry in tape) > 10
    assert list(Replay(native.replay.to_json()).positions())[-1].pairs == native.game.pairs != {}


def test_symbols_can_be_muted_and_scrambled(tmp_path):
    team = talker(tmp_path)[0]
    kept, muted, scrambled = (
        pacs.play(
            "orchard", pacs.Lineup(team, messages=how), "greedy", seed=0, max_turns=1
        ).game.pairs
        for how in ("keep", "mute", "scramble")
    )
    assert not muted
    assert scrambled.keys() == kept.keys()
    assert scrambled != kept


def test_a_batch_that_is_pickled_in_the_middle_of_a_message_goes_on_alike():
    envs, rng = gymnasium.make_vec("leprechaun/Pacs-v1", 8, **SYMBOLS), np.random.default_rng(0)
    seen, second = envs.reset(seed=0)[0], envs.feature_names.index("second_pair")
    for _ in range(40):
        seen = envs.step(at_random(seen, rng))[0]
    assert seen["observation"][:, 0, second].any()
    twin = pickle.loads(pickle.dumps(envs))
    for _ in range(40):
        actions = at_random(seen, rng)
        seen = envs.step(actions)[0]
        assert (twin.step(actions)[0]["observation"] == seen["observation"]).all()


def test_both_teams_talk_in_self_play_and_in_pettingzoo():
    envs, rng = pacs.parallel_vector_env(2, **SYMBOLS), np.random.default_rng(0)
    seen = envs.reset(seed=0)[0]
    for _ in range(100):
        seen = envs.step(at_random(seen, rng))[0]
    assert {sender.partition("_")[0] for sender in envs.game(0).pairs} == {"white", "black"}
    pytest.importorskip("pettingzoo")
    env = pacs.env(**SYMBOLS)
    env.reset(seed=0)
    for agent in env.agent_iter(100):
        env.step(at_random(env.observe(agent), rng))
    assert {sender.partition("_")[0] for sender in env.unwrapped.game.pairs} == {"white", "black"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"symbols": 5}, "symbols applies only to obs='destinations' with talk=True"),
        ({"symbols": 5, "talk": True, "obs": "vector"}, "symbols applies only"),
        (SYMBOLS | {"symbols": 17}, "symbols must be from 1 to 16"),
        (SYMBOLS | {"symbols": 4, "code": "fixed"}, "symbols must be from 5 to 16"),
        (SYMBOLS | {"reports": True}, "not both"),
        (SYMBOLS | {"eavesdrop": True}, "uses reports"),
        ({"code": "fixed"}, "code applies only with symbols"),
        ({"hearing": "none"}, "hearing must be one of all, team"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make("leprechaun/Pacs-v1", **settings)


def test_advice_cannot_choose_symbols():
    envs = gymnasium.make_vec("leprechaun/Pacs-v1", 2, **SYMBOLS)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="code='fixed'"):
        envs.advice("tactician")
    for _ in range(50):
        envs.step(envs.advice("tactician", partial=True))
    assert envs.game(0).turn > 0
    assert not envs.game(0).pairs
