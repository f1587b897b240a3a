import copy
import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from helpers import assert_refused, assert_same, run_cli
from leprechaun import Replay, arena, cell, pacs, viewer
from modes import IDS
from PIL import Image

SAVED = Path(__file__).parent.parent / "released" / "files"


def position(game):
    if isinstance(game, cell.Game):
        return [game.turn, game.phase, game.positions, game.sacks, game.leprechauns, game.offers]
    return [
        game.turn,
        game.to_act,
        game.score,
        game.players,
        game.loads,
        game.apples,
        game.mines,
        game.messages,
    ]


def last(replay):
    return list(Replay(replay.to_json()).positions())[-1]


def test_files_of_format_1_still_open():
    game = last(Replay.load(SAVED / "cell-v1.json"))
    assert (game.exit_turn, game.ranks()) == ([14, 19, 38], [1, 2, 3])
    assert last(Replay.load(SAVED / "pacs-v1.json")).score == (23, 14)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "play",
    [
        lambda **kw: cell.play("generated:side=4", ["planner", "greedy", "greedy", "random"], **kw),
        lambda **kw: pacs.play("generated:width=4:height=4", max_turns=60, **kw),
    ],
)
def test_a_played_game_survives_its_file(play, seed, tmp_path):
    result = play(seed=seed)
    assert result == play(seed=seed, record=False)
    result.replay.save(tmp_path / "game.json")
    replay = pickle.loads(pickle.dumps(Replay.load(tmp_path / "game.json")))
    assert_same(position(replay.game_at(replay.turns)), position(result.game))
    assert replay.players == result.players
    assert [path.name for path in tmp_path.iterdir()] == ["game.json"]


def test_game_at_gives_a_live_game():
    replay = cell.play("meadow", ["greedy"] * 2, seed=0).replay
    assert_same(position(replay.game_at(0)), position(cell.Game("meadow", 2, seed=0)))
    game = replay.game_at(5)
    game.set_leprechauns([])
    game.move(game.legal_moves().argmax(axis=1))
    assert (game.turn, replay.game_at(5).turn) == (6, 5)
    with pytest.raises(ValueError, match=f"turn must be from 0 to {replay.turns}"):
        replay.game_at(999)


def test_a_view_of_a_recorded_game_holds_no_tape():
    views = [cell.Game(seed=0, record=record).view(0) for record in (True, False)]
    assert pickle.dumps(views[0]) == pickle.dumps(views[1])


@pytest.mark.parametrize("env_id", IDS)
def test_environments_record_on_request(env_id):
    env = gymnasium.make(env_id, record=True, max_turns=6).unwrapped
    envs = gymnasium.make_vec(
        env_id, 3, record=[1], max_turns=6, autoreset_mode=AutoresetMode.SAME_STEP
    )
    env.reset(seed=1)
    envs.reset(seed=0)
    ended = False
    while not ended:
        assert_same(position(last(copy.deepcopy(envs).replay(1))), position(env.game))
        action = env.action_masks().argmax()
        ended = env.step(action)[2]
        envs.step([action, action, action])
    assert envs.replay(1, previous=True).to_json() == env.replay().to_json()
    with pytest.raises(ValueError, match="record=True"):
        envs.replay(0)


@pytest.mark.parametrize(
    ("game", "entrants"),
    [("cell", ["search:budget=30", "greedy", "planner"]), ("pacs", ["tactician", "random"])],
)
def test_a_row_of_a_tournament_replays(game, entrants):
    standings = arena.tournament(
        game, entrants, maps="generated", seeds=2, settings={"max_turns": 30}, progress=False
    )
    row, replay = standings.rows[3], standings.replay(3)
    assert replay.players[0] == row["entrant_0"]
    end = last(replay)
    assert row["score_1"] == (end.score if game == "pacs" else end.sacks.sum(axis=1))[1]


def first(document, kind):
    return next(entry for entry in document["tape"] if kind in entry)


@pytest.mark.parametrize(
    ("game", "edit", "message"),
    [
        ("cell", lambda d: d.update(version=4, tape="anything"), "version 4, newer than 3"),
        ("cell", lambda d: d.update(format="other"), "not a replay"),
        ("cell", lambda d: d.pop("tape"), "missing field"),
        ("cell", lambda d: d.update(tape=d["tape"][:20]), "cut short"),
        ("cell", lambda d: d["tape"].append({"moves": [0, 0, 0]}), "breaks the rules"),
        ("cell", lambda d: first(d, "cell").update(cell=[0, 8]), "entry 0 .*expected a free cell"),
        ("cell", lambda d: first(d, "rates").update(rates=[2.5] * 6), "expected six rates"),
        ("cell", lambda d: first(d, "moves").update(moves=[9, 0, 0]), "breaks the rules"),
        ("cell", lambda d: first(d, "trade").update(trade=[[0] * 6, [99] * 6]), "breaks the rules"),
        (
            "cell",
            lambda d: d["result"]["sacks"][0].reverse() or d["result"]["sacks"][0].append(1),
            "not to the result",
        ),
        ("cell", lambda d: d["settings"].update(marbles=0), "marbles must be"),
        ("cell", lambda d: d.update(board="1,2"), "board or settings: line 1"),
        ("pacs", lambda d: first(d, "cell").update(cell=[3, 3]), "expected a home"),
        ("pacs", lambda d: first(d, "order")["order"].pop(), "expected an order"),
        ("pacs", lambda d: first(d, "act").update(act=4), "breaks the rules"),
        ("pacs", lambda d: first(d, "say").update(say="long"), "breaks the rules"),
        ("pacs", lambda d: d["result"].update(score=[99, 0]), "not to the result"),
    ],
)
def test_edited_replays_are_refused(game, edit, message):
    document = json.loads((SAVED / f"{game}-v1.json").read_text(encoding="utf-8"))
    edit(document)
    with pytest.raises(ValueError, match=message):
        Replay(json.dumps(document))


def test_save_and_watch(tmp_path):
    run_cli("play", "cell", "--map", "hive", "--max-turns", 7, "--save", "game.json", cwd=tmp_path)
    assert (
        run_cli(
            "watch", "game.json", "--html", "game.html", "--gif", "game.gif", cwd=tmp_path
        ).returncode
        == 0
    )
    assert (tmp_path / "game.html").read_text(encoding="utf-8").startswith("<!doctype html>")
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == 8
    assert_refused(
        run_cli("watch", "game.json", "--html", "game.json", cwd=tmp_path), "the replay itself"
    )
    (tmp_path / "short.json").write_bytes((tmp_path / "game.json").read_bytes()[:500])
    assert_refused(
        run_cli("watch", "short.json", cwd=tmp_path), "short.json: the replay is cut short"
    )


@pytest.mark.parametrize("env_id", IDS)
def test_rendering(env_id):
    picture, text = (gymnasium.make(env_id, render_mode=mode) for mode in ("rgb_array", "ansi"))
    frames = []
    for env in (picture, text):
        env.reset(seed=0)
        frames.append(env.render())
        env.step(env.unwrapped.action_masks().argmax())
        assert not np.array_equal(env.render(), frames[-1])
    assert (frames[0].shape, frames[0].dtype) == ((560, 880, 3), np.uint8)
    assert "\x1b[" in frames[1]
    envs = gymnasium.make_vec(env_id, 2, render_mode="rgb_array")
    envs.reset(seed=0)
    assert_same(envs.render()[0], frames[0])


@pytest.mark.parametrize(
    "make", [cell.env, pacs.env, lambda **kw: gymnasium.make("leprechaun/Cell-v0", **kw)]
)
def test_the_window_shows_the_picture(make, monkeypatch):
    import pygame

    window, picture = make(render_mode="human"), make(render_mode="rgb_array")
    window.reset(seed=0)
    picture.reset(seed=0)
    assert_same(
        pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1), picture.render()
    )
    window.close()


@pytest.mark.extras
def test_record_video(tmp_path):
    env = gymnasium.make(
        "leprechaun/Cell-v0", render_mode="rgb_array", max_turns=5, illegal="random"
    )
    env = gymnasium.wrappers.RecordVideo(env, tmp_path / "videos")
    env.reset(seed=0)
    while not env.step(0)[2]:
        pass
    env.close()
    assert next((tmp_path / "videos").glob("*.mp4")).stat().st_size > 10_000


def test_boards_and_games_draw_themselves_in_a_notebook():
    for thing in (
        cell.Map.generate("rings", 60, 0),
        pacs.Maze.generate(128, 2, 0),
        cell.Game(players=99),
        pacs.Game(ghosts=9),
    ):
        assert thing._repr_png_().startswith(b"\x89PNG")


def test_playing_cell_by_hand():
    keys = "up\n" + "w\ne\nne\nsw\n999 9 9 9 9 9\n\n" * 40
    done = run_cli(
        "play",
        "cell",
        "--map",
        "hive",
        "--players",
        "human",
        "--leprechauns",
        36,
        "--max-turns",
        3,
        input=keys,
    )
    assert "'up' is not one of the legal moves" in done.stdout
    assert "suggested" in done.stdout
    assert "more than your sack" in done.stdout
    assert done.stdout.splitlines()[-1].split()[2:6] == ["human", "out", "of", "time"]


def test_playing_pacs_by_hand(tmp_path):
    done = run_cli(
        "play",
        "pacs",
        "--white",
        "human",
        "--max-turns",
        1,
        "--save",
        "game.json",
        input="s <b>\n" + "\n" * 9,
        cwd=tmp_path,
    )
    assert "says '<b>'" in done.stdout
    assert "<b>" in last(Replay.load(tmp_path / "game.json")).messages.values()
    assert "You left the game" in run_cli("play", "pacs", "--white", "human", input="").stdout


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ("cell --map pond --leprechauns 0 --players human,greedy,human", "e\ne\nq\ne\n"),
        ("pacs --black human --games 3", "\n" * 20),
    ],
)
def test_a_game_that_a_human_leaves_is_saved(options, keys, tmp_path):
    assert run_cli("play", *options.split(), input=keys).returncode == 0
    done = run_cli("play", *options.split(), "--save", "left.json", input=keys, cwd=tmp_path)
    replay = Replay.load(tmp_path / "left.json")
    assert (done.returncode, "saved to left.json" in done.stdout) == (0, True)
    assert replay.turns >= 1
    assert replay.forfeits == {
        side: "the human left the game"
        for side, name in enumerate(replay.players)
        if name == "human"
    }


def test_printed_rates_are_the_true_ones():
    game = cell.Game("pond", players=[(2, 1)], leprechauns=[(2, 2)], seed=0)
    game.move([1])
    for shown in (game, game.view(0)):
        printed = str(shown).partition("with the rates")[2].split()[:6]
        assert list(map(float, printed)) == game.offers[0].tolist()


@pytest.mark.parametrize(
    ("game", "answer"), [("cell", 17), ("cell", "up"), ("pacs", 17), ("pacs", None)]
)
def test_an_advisers_nonsense_is_reported(game, answer, tmp_path):
    played = (
        cell.play("pond", ["greedy"], seed=0) if game == "cell" else pacs.play(max_turns=2, seed=0)
    )
    with pytest.raises(ValueError, match=r"the adviser .* failed in turn 1"):
        played.replay.to_html(tmp_path / "page.html", advice=lambda view: answer)
    assert not (tmp_path / "page.html").exists()


@pytest.mark.parametrize("game", ["cell", "pacs"])
def test_a_replay_records_a_forfeit_with_its_reason(game):
    def failing(view):
        if view.turn == 2:
            raise RuntimeError("<b>no idea")
        return (view.legal_moves() if game == "cell" else view.legal_actions()).argmax()

    options = {"seeds": 1, "settings": {"max_turns": 9}, "progress": False}
    standings = arena.tournament(game, ["greedy", failing], **options)
    text = standings.replay(0).to_json()
    assert json.loads(text)["version"] == 3
    assert Replay(text).forfeits == {1: standings.rows[0]["error_1"]}
    assert "no idea" in standings.replay(0)._repr_html_()


def test_a_views_picture_shows_its_own_and_nothing_hidden():
    trading = next(
        game
        for game in cell.play("pond", ["greedy"] * 3, seed=0).replay.positions()
        if 0 in game.offers
    )
    going = pacs.play(seed=0, max_turns=40).replay.game_at(39)
    for game, player, other in [(trading, 0, 1), (going, "white_explorer", "white_ghost_2")]:
        view = game.view(player)
        imagined = view.imagine(1)
        own, *others = (viewer.to_image(each) for each in (view, game, imagined, game.view(other)))
        assert own.size == (880, 560)
        assert own == viewer.to_image(imagined.view(player))
        assert len({picture.tobytes() for picture in [own, *others]}) == 4
