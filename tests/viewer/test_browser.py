"""The viewer in real browsers, at the size of a desktop and of a phone."""

import itertools
import json
import re
from pathlib import Path

import gymnasium
import pytest
from leprechaun import Replay, arena, cell, pacs
from leprechaun.cli import app
from typer.testing import CliRunner

pytestmark = pytest.mark.extras
HOSTILE = ["</script><img src=x onerror=alert(1)>", "\x1b[31m/*DATA*/"]
RELEASED = Path(__file__).parents[1] / "released"


class Cheat:
    def __init__(self):
        self.move = cell.bot("planner").move

    def trade(self, view, rates):
        return [1, 0, 0, 0, 0, 0], [0, 50, 0, 0, 0, 0]


def board(page):
    return page.evaluate("document.getElementById('board').toDataURL()")


def turn(page):
    return int(page.text_content("#clock").split()[1])


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def pixels_of(page, color):
    """How many pixels of the board have a colour of the theme."""
    return page.evaluate(
        """(name) => {
          const { width, height } = byId("board");
          const image = byId("board").getContext("2d").getImageData(0, 0, width, height);
          const words = new Uint32Array(image.data.buffer);
          const [red, green, blue] = theme[name].match(/\\w\\w/g);
          return words.filter((word) => word === parseInt(`ff${blue}${green}${red}`, 16)).length;
        }""",
        color,
    )


def test_the_controls(visit):
    result = cell.play("meadow", ["planner", "greedy", "greedy"], seed=0)
    page = visit(result.replay.to_html())
    start = board(page)
    for act, expected in [
        (lambda: page.click("#next"), 1),
        (lambda: page.keyboard.press("Shift+ArrowRight"), 11),
        (lambda: page.click("#back"), 10),
        (lambda: page.fill("#scrub", "20"), 20),
        (lambda: page.keyboard.press("ArrowLeft"), 19),
        (lambda: page.keyboard.press("Home"), 0),
    ]:
        act()
        assert turn(page) == expected
        assert (board(page) == start) == (expected == 0)
    page.click("#play")
    page.wait_for_selector("#clock:not(:has-text('Turn 0 '))")
    page.keyboard.press(" ")
    paused = turn(page)
    page.wait_for_timeout(400)
    assert (turn(page), page.inner_text("#play")) == (paused, "Play")
    page.select_option("#speed", "16")
    page.click("#play")
    page.wait_for_selector("#play:has-text('Play')")
    assert turn(page) == result.game.turn
    assert list(map(int, texts(page, ".bar"))) == result.game.sacks.ravel().tolist()


def test_the_log_is_whole_and_jumps(visit):
    result = cell.play("meadow", ["greedy"] * 8, seed=0)
    events = [event for game in result.replay.positions() for event in game.events]
    page = visit(result.replay.to_html())
    page.select_option("#log-kind", "trade")
    assert (
        len(texts(page, "#log .entry")) == sum(event["kind"] == "traded" for event in events) > 30
    )
    page.select_option("#log-player", "3")
    entries = texts(page, "#log .entry")
    assert all("greedy (3) trades" in entry for entry in entries)
    turns = [int(re.match(r"Turn (\d+)", entry)[1]) for entry in entries]
    page.locator("#log .entry").nth(2).click()
    assert (turn(page), texts(page, "#log .now")) == (turns[2], entries[2:3])
    page.click("#next-event")
    assert turn(page) == turns[3]
    page.keyboard.press("p")
    page.keyboard.press("p")
    assert turn(page) == turns[1]

    page.select_option("#log-player", "")
    page.select_option("#log-kind", "collision")
    named = [
        re.findall(r"\d+", entry.split(":")[1].split("collide")[0])
        for entry in texts(page, "#log .entry")
    ]
    assert sorted(int(player) for players in named for player in players) == sorted(
        event["player"] for event in events if event["kind"] == "collided"
    )
    page.click(
        "#chart", position={"x": page.locator("#chart").bounding_box()["width"] - 3, "y": 30}
    )
    assert turn(page) >= result.game.turn


def test_the_log_says_why_a_player_left(visit):
    result = cell.play("pond", [Cheat, lambda view: 0, "planner"], seed=0)
    log = "\n".join(texts(visit(result.replay.to_html()), "#log .entry"))
    cheat, walker, winner = result.exit_turn
    assert f"Turn {cheat}: Cheat (0) is disqualified: it offered 1 red for 50 green" in log
    assert "(0) trades" not in log
    assert f"Turn {walker}: <lambda> (1) is disqualified: it stepped west off the board" in log
    assert f"Turn {winner}: planner (2) wins" in log


def test_the_end_shows_what_play_prints_and_nobody_is_stuck_early(visit, tmp_path):
    arguments = f"play cell --marbles 2 --players random,random,greedy --save {tmp_path}/game.json"
    printed = CliRunner().invoke(app, arguments.split()).output.splitlines()[-4:]
    page = visit(Replay.load(tmp_path / "game.json").to_html())
    assert not page.is_visible("#results")
    _, seat, _, _, stuck, _ = next(row for row in map(str.split, printed) if row[3] == "stuck")
    for at, state in [(int(stuck) - 1, ""), (int(stuck), f"got stuck on turn {stuck}")]:
        page.fill("#scrub", str(at))
        assert re.sub(r"#\d ", "", texts(page, ".state")[int(seat)]) == state
    page.click("#last")
    assert page.is_visible("#results")
    assert texts(page, "#results :is(th, td)") == " ".join(printed).split()


def test_an_unfinished_game_has_no_ranks(visit):
    game = cell.Game(seed=0, record=True)
    game.play_out(["greedy"] * 4, seed=0, turns=5)
    page = visit(Replay.of(game, list("abcd")).to_html())
    page.click("#last")
    assert "no result" in page.inner_text("#results")
    assert texts(page, ".state") == [""] * 4


def test_long_names_and_numbers_are_whole_and_the_page_fits(visit):
    names = ["planner:lookahead=true", "planner:lookahead=false"]
    for replay in [
        cell.play("pond", names, marbles=11539, seed=0).replay,
        pacs.play(
            "orchard", "tactician:mines=true", "tactician:mines=false", max_turns=9, seed=0
        ).replay,
    ]:
        page = visit(replay.to_html(advice="greedy"))
        page.click("#last")
        assert set(replay.players) <= set(texts(page, ".name"))
        clipped = """(nodes) => nodes.filter((node) => node.scrollWidth > node.clientWidth + 1
          || node.getBoundingClientRect().right > innerWidth).map((node) => node.outerHTML)"""
        assert (
            page.eval_on_selector_all(
                "html, main, aside, .name, .bar, footer :is(button, select)", clipped
            )
            == []
        )
        assert page.evaluate(
            "document.querySelector('footer').getBoundingClientRect().bottom < innerHeight + 1"
        )
        assert replay.game.upper() in page.inner_text("#title")
        assert re.search("pond|orchard", page.inner_text("#title"))
        assert re.search("leprechaun|apple", page.inner_text("#legend"))


def test_following_a_player(visit):
    replay = cell.play("meadow", ["planner", "random", "greedy"], marbles=100, seed=0).replay
    page = visit(replay.to_html())
    # A press and its release are several frames apart.
    page.select_option("#speed", "2")
    page.click("#play")
    page.locator(".row").nth(1).click(delay=400)
    assert page.get_attribute(".row[data-player='1']", "aria-pressed") == "true"
    page.fill("#scrub", "0")
    ring = pixels_of(page, "follow")
    page.fill("#scrub", "12")
    row, col = replay.game_at(12).positions[1].tolist()
    assert f"random (1), at ({row}, {col})" in page.inner_text("#place")
    assert pixels_of(page, "follow") > ring > 0

    small, ring = board(page), pixels_of(page, "follow")
    page.click("#zoom-in")
    page.click("#zoom-in")
    assert pixels_of(page, "follow") > 1.5 * ring
    zoomed = board(page)
    page.click("#coordinates")
    assert board(page) != zoomed
    for button in ("#coordinates", "#zoom-out", "#zoom-out"):
        page.click(button)
    assert board(page) == small
    page.click("#board")
    assert page.inner_text("#place").startswith("Cell (7, 7)")


def test_trails_leave_the_letters_clear(visit):
    page = visit(cell.play("pond", ["random"], leprechauns=0, seed=0).replay.to_html())
    letters = """(frame) => {
      jump(frame);
      const [pen, reach] = [byId("board").getContext("2d"), Math.floor(0.13 * camera.scale)];
      return camera.visibleCells().filter(([cell]) => ![0, 12].some((at) => sameCell(cell, cellOf(0, at))))
        .map(([, x, y]) => `${pen.getImageData(x - reach, y - reach, 2 * reach, 2 * reach).data}`);
    }"""
    assert page.evaluate(letters, 0) == page.evaluate(letters, 12)


def test_pacs_steps_by_turn_and_keeps_messages(visit):
    replay = pacs.play(seed=0, max_turns=12).replay
    page = visit(replay.to_html())
    assert turn(page) == 1
    for button, expected in [
        ("#next-turn", 2),
        ("#next-turn", 3),
        ("#next", 3),
        ("#back-turn", 3),
        ("#back-turn", 2),
    ]:
        page.click(button)
        assert turn(page) == expected
    tape = json.loads(replay.to_json())["tape"]
    assert texts(page, "#messages code") == [entry["say"] for entry in tape if "say" in entry]
    assert {"G0", "G1", "G2"} <= set(texts(page, ".badge"))
    page.locator("#messages .entry").last.click()
    assert turn(page) == 12


def test_pacs_score_and_sight(visit):
    result = pacs.play(seed=0, max_turns=30)
    page = visit(result.replay.to_html())
    page.click("#last")
    assert tuple(map(int, texts(page, ".score"))) == result.score
    assert "kills" in page.inner_text("#log")
    everything = board(page)
    for name in result.game.players:
        page.select_option("#eyes", name)
        view = result.game.view(name)
        seen = page.evaluate("(({apples, mines}) => [apples, mines])(unpack(lastFrame))")
        assert seen == [view.apples.tolist(), view.mines.tolist()]
        assert board(page) != everything


def test_advice(visit):
    replay = cell.play("meadow", ["random", "planner"], seed=0, max_turns=20).replay
    page = visit(replay.to_html(advice="learned"))
    entries = texts(page, "#differences .entry")
    assert f"differs from it: {len(entries)} of" in page.inner_text("#lists")
    page.locator("#differences .entry").nth(3).click()
    at = turn(page)
    view = replay.game_at(at - 1).view(0)
    advised = cell.DIRECTIONS[cell.bot("learned", sample=False).move(view)]
    assert entries[3].startswith(f"Turn {at}: ")
    assert f"the advice is {advised}." in page.inner_text("#thought")
    chances = {
        name: int(share[:-1])
        for name, share in map(str.split, texts(page, "#thought .chips > span"))
    }
    assert max(chances, key=chances.get) == advised
    assert sum(chances.values()) == pytest.approx(100, abs=3)
    assert pixels_of(page, "advice") > 0


def test_the_dark_scheme(visit):
    page = visit(cell.play("pond", ["greedy"], seed=0).replay.to_html())
    lightness = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/))"
    assert page.evaluate(lightness) > 200
    page.click("#dark")
    assert page.evaluate(lightness) < 50


def test_tab_and_space_work_every_control(visit):
    page = visit(pacs.play(seed=0, max_turns=9).replay.to_html(advice="greedy"))
    page.evaluate("""() => {
      const controls = document.querySelectorAll(":is(button, select, input):not(.entry)");
      window.unreached = new Set([...controls].filter((node) => node.checkVisibility()));
      addEventListener("focusin", (event) => unreached.delete(event.target));
    }""")
    for _ in range(page.evaluate("unreached.size") + 6):
        page.keyboard.press("Tab")
    assert page.evaluate("unreached.size") == 0
    for control, outcome in [
        ("#next-turn", lambda: turn(page) == 2),
        ("#last", lambda: turn(page) == 9),
        ("#first", lambda: turn(page) == 1),
        (".row[data-player='3']", lambda: "black explorer" in page.inner_text("#place")),
        ("#messages .entry:last-child", lambda: turn(page) == 9),
    ]:
        page.focus(control)
        page.keyboard.press(" ")
        assert outcome()
        assert page.inner_text("#play") == "Play"


def test_a_long_log_comes_a_page_at_a_time(visit):
    page = visit(cell.play("pond", ["greedy"] * 2, seed=0).replay.to_html())
    page.evaluate("""() => {
      const list = new Moments("long", ({ index }) => [index], jump);
      list.fill(Array.from({ length: PAGE + 3 }, (_, index) => ({ index, frame: index < PAGE ? 0 : 1 })));
      section("Long", list.node);
      parts.push(({ frame }) => list.show(frame));
      redraw();
    }""")
    page.dispatch_event("#long > :last-child", "click")
    assert texts(page, "#long > *") == [
        "Earlier",
        *(f"Turn 1: {index}" for index in range(5000, 5003)),
    ]


def test_replays_of_the_first_release_open(visit):
    paths = [path for path in RELEASED.rglob("*.json") if b"leprechaun-replay" in path.read_bytes()]
    assert {Replay.load(path).game for path in paths} == {"cell", "pacs"}
    for replay in map(Replay.load, paths):
        page = visit(replay.to_html(advice="greedy"))
        page.click("#last")
        assert turn(page) >= replay.turns
        assert page.is_visible("#results")


def test_users_text_stays_text(visit):
    page = visit(Replay.of(cell.play("pond", ["greedy"] * 2, seed=0).game, HOSTILE).to_html())
    assert texts(page, ".row .name") == [HOSTILE[0], r"\x1b[31m/*DATA*/"]
    game = pacs.Game(seed=0, record=True)
    game.step(4, "<b>")
    page = visit(Replay.of(game, HOSTILE).to_html())
    page.click("#last")
    assert texts(page, "code:visible") == ["<b>"] * 2
    assert page.locator("img, b").count() == 0


@pytest.mark.parametrize("control", ["#speed", "#log-kind"])
def test_a_drop_down_leaves_the_keys_to_the_playback(visit, control):
    page = visit(cell.play("meadow", ["planner", "greedy"], seed=0).replay.to_html())
    page.select_option(control, index=1)
    chosen, turns = page.input_value(control), []
    for key in ["ArrowRight", "ArrowLeft", "n", "N", "P", "p"]:
        page.focus(control)
        page.keyboard.press(key)
        turns.append(turn(page))
        assert page.input_value(control) == chosen
    events = sorted({int(entry.split(":")[0][5:]) for entry in texts(page, "#log .entry")})
    assert turns[:3] == [1, 0, events[0]]
    assert turns[3] == events[min(1, len(events) - 1)]
    assert turns[4] == events[0]


@pytest.mark.parametrize("victim", ["white_eater", "white_ghost_0", "black_explorer"])
def test_a_victim_is_shown_what_it_saw_as_it_died(visit, victim):
    replay = pacs.play("orchard", "greedy", "tactician", seed=1).replay
    if victim.startswith("black"):
        replay = pacs.play("orchard", "tactician", "greedy", seed=1).replay
    before = next(
        before
        for before, after in itertools.pairwise(replay.positions())
        for event in after.events
        if event["kind"] == "killed" and event["player"] == victim and event["killer"]
    )
    page, view = visit(replay.to_html()), before.view(victim)
    page.select_option("#eyes", victim)
    seen, apples, own = page.evaluate(
        """(id) => {
          jump(kills.find(({ players }) => data.ids[players[0]] === id && players.length > 1).frame);
          const { sees, apples, players } = unpack(state.frame);
          return [labyrinth.cells.map(sees), apples, players.find(({ name }) => name === id).cell];
        }""",
        victim,
    )
    assert (seen, apples) == (view.in_sight.ravel().tolist(), view.apples.tolist())
    assert tuple(own) == view.position


def test_forfeits_and_refused_moves_are_logged(visit):
    def fails(view):
        if view.turn == 2:
            raise KeyError("lost")
        return int(view.legal_moves().argmax()) if hasattr(view, "sack") else 0

    for game in ("cell", "pacs"):
        standings = arena.tournament(
            game, {"mine": fails, "greedy": "greedy"}, seeds=1, progress=False
        )
        row = next(row for row in standings.rows if row["entrant_0"] == "mine")
        page = visit(standings.replay(row).to_html())
        page.click("#last")
        assert "forfeits: KeyError: 'lost'" in page.inner_text("#log")
        assert "forfeited" in page.inner_text("#results")
    assert "white eater tries north, which is not allowed and ends its go" in page.inner_text(
        "#log"
    )


def test_with_advice_the_result_is_whole_and_the_lists_use_their_column(visit):
    page = visit(
        cell.play("meadow", ["champion", "planner"] * 8, seed=0).replay.to_html(advice="greedy")
    )
    assert page.locator("#players").bounding_box()["height"] > 300
    page.evaluate("follow(15)")
    row, players = (page.locator(each).bounding_box() for each in (".row:last-child", "#players"))
    assert players["y"] <= row["y"] <= players["y"] + players["height"] - row["height"] + 1
    page.click("#last")
    assert "480" in texts(page, "#results td")
    assert page.evaluate("byId('results').scrollWidth <= byId('results').clientWidth")


def test_advised_trades_name_their_colours_in_a_list_of_their_own(visit):
    moves_only = cell.bot("planner").move
    page = visit(
        cell.play("meadow", [moves_only, "greedy"], seed=0).replay.to_html(advice="planner")
    )
    assert "trade" not in page.inner_text("#differences")
    page.select_option("#differences-kind", "trades")
    entries = texts(page, "#differences .entry")
    assert len(entries) > 2
    assert all(re.search(r"the advice is a trade to \d+ red, \d+ green", each) for each in entries)


def test_a_click_on_a_shared_cell_follows_the_token_under_it(visit):
    replay = cell.play("pond", ["greedy"] * 8, seed=0).replay
    cells = [list(map(tuple, replay.game_at(at).positions.tolist())) for at in range(10)]
    at, shared = next(
        (at, each)
        for at, own in enumerate(cells)
        for each in own
        if own.count(each) == 2 and min(each) >= 0
    )
    page = visit(replay.to_html())
    page.fill("#scrub", str(at))
    x, y = page.evaluate("(cell) => camera.place(cell)", list(shared))
    first, second = (seat for seat, each in enumerate(cells[at]) if each == shared)
    for seat, down in [(second, 6), (first, -6)]:
        page.click("#board", position={"x": x, "y": y + down})
        assert page.evaluate("state.followed") == seat


def test_coordinates_show_on_a_large_board(visit):
    for replay in [
        cell.play("generated:side=15", ["greedy"], max_turns=2, seed=0).replay,
        pacs.play("generated:width=31:height=25", max_turns=1, seed=0).replay,
    ]:
        page = visit(replay.to_html())
        page.evaluate("""() => {
          window.written = [];
          byId("board").getContext("2d").fillText = function (text) {
            written.push([`${text}`, parseFloat(this.font.match(/[\\d.]+px/))]);
          };
        }""")
        page.click("#coordinates")
        sizes = [size for text, size in page.evaluate("written") if text[0].isdigit()]
        assert len(sizes) > 100
        assert min(sizes) >= 6


def test_a_finger_can_scrub_and_choose_and_leaves_no_caption(visit):
    page = visit(cell.play("meadow", ["planner"] * 4, seed=0).replay.to_html(advice="greedy"))
    assert page.locator("#scrub").bounding_box()["width"] > 250
    press = page.tap if page.is_phone else page.click
    press("#log .entry:nth-child(9)")
    assert turn(page) > 0
    assert page.locator("#board").bounding_box()["y"] >= 0
    press("#board")
    assert page.inner_text("#place").startswith("Cell (7, 7)")
    press("#next")
    assert page.inner_text("#place").startswith("Following planner (0)")


def test_no_two_parts_of_the_panel_overlap_in_a_notebooks_frame(visit):
    page = visit(pacs.play(seed=0, max_turns=5).replay.to_html(advice="greedy"))
    page.set_viewport_size({"width": 900, "height": 680})
    page.click("#last")
    spills = "(nodes) => nodes.filter((node) => node.scrollHeight > node.clientHeight + 2).length"
    assert page.eval_on_selector_all("aside section", spills) == 0
    boxes = [each.bounding_box() for each in page.locator("aside section").all()]
    for above, below in itertools.pairwise(boxes):
        assert above["x"] < below["x"] or above["y"] + above["height"] <= below["y"]


@pytest.mark.parametrize("size", [(844, 340), (568, 300)])
def test_a_phone_on_its_side_has_a_whole_board(visit, photograph, size):
    page = visit(pacs.play(seed=0, max_turns=9).replay.to_html(advice="tactician"))
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    page.click("#next-turn")
    photograph(f"viewer-{size[0]}")
    stage, footer, panel = (
        page.locator(each).bounding_box() for each in ("#stage", "footer", "aside")
    )
    assert 0.9 * size[1] < stage["height"] <= size[1] - stage["y"]
    assert stage["x"] + stage["width"] <= footer["x"]
    assert footer["y"] + footer["height"] <= size[1]
    assert panel["height"] >= 90


def test_the_current_entry_stays_in_view_under_the_pointer(visit):
    page = visit(pacs.play(seed=0, max_turns=60).replay.to_html())
    page.click("#log .entry >> nth=1")
    for _ in range(40):
        page.keyboard.press("n")
    log, entry = page.locator("#log").bounding_box(), page.locator("#log .now").last.bounding_box()
    assert log["y"] <= entry["y"] <= log["y"] + log["height"] - entry["height"] + 1


def test_the_end_of_a_crowded_game_says_how_each_fared(visit, photograph):
    result = cell.play("meadow", ["planner", *["greedy"] * 11], max_turns=70, seed=1)
    page = visit(result.replay.to_html(advice="planner"))
    page.set_viewport_size({"width": 1280, "height": 800})
    page.keyboard.press("End")
    photograph("viewer-crowd")
    assert page.evaluate("byId('results').scrollHeight <= byId('results').clientHeight")
    for seat, words in [
        (result.ranks.index(1), "who won"),
        (result.status.index("playing"), "ran out of time"),
    ]:
        page.click(f"#players [data-player='{seat}']")
        assert words in page.inner_text("#place")
    assert "playing" not in page.inner_text("#results")


def test_zooming_right_out_follows_the_player_again(visit):
    page = visit(pacs.play(seed=0, max_turns=3).replay.to_html())
    page.click("#zoom-in")
    followed, box = board(page), page.locator("#board").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] - 20)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 20, steps=3)
    page.mouse.up()
    assert board(page) != followed
    for button in ("#zoom-out", "#zoom-in"):
        page.click(button)
    assert board(page) == followed


def test_the_caption_names_a_death_and_a_ghost_that_is_absent(visit):
    page = visit(pacs.play("orchard", "greedy", "tactician", seed=0, max_turns=40).replay.to_html())
    page.select_option("#eyes", "white_ghost_2")
    assert "white ghost 2 is not on the board" in page.inner_text("#place")
    kill = page.evaluate("kills.find(({ players }) => players[0] === 0)")
    page.select_option("#eyes", "white_eater")
    page.fill("#scrub", str(kill["frame"]))
    assert f"who is killed at {tuple(kill['position'])}" in page.inner_text("#place")


def test_a_forfeit_has_one_turn(visit):
    game = pacs.Game(seed=0, record=True)
    while game.turn < 4:
        game.step(4)
    page = visit(Replay.of(game, ["a", "b"], {0: "it failed"}).to_html())
    page.keyboard.press("End")
    assert texts(page, "#log .entry")[-1].startswith("Turn 5: white forfeits")
    assert texts(page, "#results td:last-child") == ["5", "5"]


def test_symbols_are_drawn_on_the_cells_that_they_name(visit, photograph):
    env = gymnasium.make(
        "leprechaun/Pacs-v1", talk=True, code="fixed", max_turns=12, record=True
    ).unwrapped
    env.reset(seed=0)
    while not env.step(env.advice("tactician", partial=True))[2]:
        pass
    page = visit(env.replay().to_html())
    page.click("#messages .entry >> nth=6")
    photograph("viewer-symbols")
    assert re.search(r"says \d of \(\d+, \d+\)", page.inner_text("#messages"))
    with_symbols = board(page)
    page.evaluate("drawPairs = () => {}; redraw()")
    assert board(page) != with_symbols
