"""The viewer in a real Chromium, found on PATH."""

import shutil

import pytest
from leprechaun import Replay, cell, pacs

pytestmark = pytest.mark.extras
HOSTILE = ["</script><img src=x onerror=alert(1)>", "\x1b[31m/*DATA*/"]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-quic", "--disable-gpu"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML, and afterwards checks that it made no error, dialog or request."""
    page, incidents, path = browser.new_page(), [], tmp_path / "page.html"
    page.on(
        "console",
        lambda message: message.type in ("error", "warning") and incidents.append(message.text),
    )
    page.on("pageerror", lambda error: incidents.append(error))
    page.on("dialog", lambda dialog: incidents.append(dialog.message) or dialog.dismiss())
    page.on(
        "request", lambda request: request.url != path.as_uri() and incidents.append(request.url)
    )

    def visit(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert incidents == []


def board(page):
    return page.evaluate("document.getElementById('board').toDataURL()")


def test_the_controls(visit):
    result = cell.play("meadow", ["planner", "greedy", "greedy"], seed=0)
    page = visit(result.replay.to_html())
    turn, start = lambda: int(page.inner_text("#clock").split()[1]), board(page)
    for act, expected in [
        (lambda: page.click("#next"), 1),
        (lambda: page.keyboard.press("Shift+ArrowRight"), 11),
        (lambda: page.click("#back"), 10),
        (lambda: page.fill("#scrub", "20"), 20),
        (lambda: page.keyboard.press("ArrowLeft"), 19),
        (lambda: page.keyboard.press("Home"), 0),
    ]:
        act()
        assert turn() == expected
        assert (board(page) == start) == (expected == 0)
    page.click("#play")
    page.wait_for_selector("#clock:has-text('Turn 2 ')")
    page.keyboard.press(" ")
    paused = turn()
    page.wait_for_timeout(500)
    assert (turn(), page.inner_text("#play")) == (paused, "Play")
    page.select_option("#speed", "16")
    page.click("#play")
    page.wait_for_selector("#play:has-text('Play')")
    assert turn() == result.game.turn
    assert page.locator(".state").all_inner_texts() == [
        f"#{rank} {status}".removesuffix(" playing")
        for rank, status in zip(result.ranks, result.status, strict=True)
    ]
    assert (
        list(map(int, page.locator(".bar").all_inner_texts())) == result.game.sacks.ravel().tolist()
    )
    assert "trades" in page.inner_text("#log")


def test_pacs_score_and_sight(visit):
    result = pacs.play(seed=0, max_turns=30)
    page = visit(result.replay.to_html())
    page.click("#last")
    assert tuple(map(int, page.locator(".score").all_inner_texts())) == result.score
    assert "kills" in page.inner_text("#log")
    everything = board(page)
    for name in result.game.players:
        page.select_option("#eyes", name)
        view, seen = (
            result.game.view(name),
            page.evaluate("(({apples, mines}) => [apples, mines])(unpack(data.frames.length - 1))"),
        )
        assert seen == [view.apples.tolist(), view.mines.tolist()]
        assert board(page) != everything


def test_users_text_stays_text(visit):
    page = visit(Replay.of(cell.play("pond", ["greedy"] * 2, seed=0).game, HOSTILE).to_html())
    assert page.locator(".name").all_text_contents() == [HOSTILE[0], r"\x1b[31m/*DATA*/"]
    game = pacs.Game(seed=0, record=True)
    game.step(4, "<b>")
    page = visit(Replay.of(game, HOSTILE).to_html())
    page.click("#last")
    assert page.inner_text("code") == "<b>"
    assert page.locator("img, b").count() == 0


def test_several_viewers_in_one_notebook(visit):
    replays = [
        Replay.of(cell.play("pond", ["greedy"] * 2, seed=0).game, HOSTILE),
        pacs.play(seed=0, max_turns=3).replay,
    ]
    page = visit("".join(replay._repr_html_() for replay in replays))
    first, second = (page.frame_locator("iframe").nth(index) for index in range(2))
    second.locator("#last").click()
    assert [frame.locator("#clock").inner_text() for frame in (first, second)] == [
        "Turn 0 of 100",
        "Turn 3 of 3",
    ]
