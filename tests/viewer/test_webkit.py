"""Safari's engine, as Debian builds it. Playwright cannot drive that build, and WebDriver can."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import serving

# Selenium warns of its own call.
pytestmark = [pytest.mark.extras, pytest.mark.filterwarnings("ignore:setting remote_server_addr")]


@pytest.fixture(scope="module")
def webkit():
    from selenium import webdriver
    from selenium.webdriver.webkitgtk.service import Service

    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            options = webdriver.WebKitGTKOptions()
            options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
            options.add_argument("--automation")
            service = Service(shutil.which("WebKitWebDriver"), env=env)
            with webdriver.WebKitGTK(options=options, service=service) as driver:
                driver.implicitly_wait(30)
                yield driver
        finally:
            screen.terminate()


@pytest.mark.parametrize("game", ["cell", "pacs"])
def test_a_whole_game_and_its_replay(webkit, game, tmp_path):
    from selenium.webdriver import ActionChains
    from selenium.webdriver.support.wait import WebDriverWait

    def find(selector):
        return webkit.find_element("css selector", selector)

    made = []
    with serving(game, "--set", "max_turns=4", "--seed", 0, "--log", tmp_path) as (_, address):
        webkit.get(address)
        find("button.main").click()
        WebDriverWait(webkit, 60, 0.05).until(lambda _: "/games/" in webkit.current_url)
        board = find("#board")
        while view := webkit.execute_script("return state.isOver ? null : state.view"):
            if view.get("offer"):
                made.append("sack " + " ".join(map(str, view["offer"]["suggested"]["sack"])))
                find("#trade").click()
            else:
                moves = [
                    (each["action"], each["cell"])
                    for each in view.get("moves", [])
                    if each["isLegal"]
                ]
                goes = [(f"go {row} {col}", [row, col]) for row, col in view.get("reach", [])]
                action, cell = [*moves, *goes][-1]
                x, y = webkit.execute_script("return camera.place(arguments[0])", cell)
                offset = int(x - board.size["width"] / 2), int(y - board.size["height"] / 2)
                ActionChains(webkit, duration=0).move_to_element_with_offset(
                    board, *offset
                ).click().perform()
                made.append(action)
            webkit.execute_async_script(
                """const [step, done] = arguments;
                const wait = () => (state.step === step && !isWaiting ? done() : setTimeout(wait, 10));
                wait();""",
                len(made),
            )
        webkit.get(find("#replay").get_attribute("href"))
        find("#last").click()
        assert "you" in find("#results").get_attribute("textContent")
    (log,) = tmp_path.glob("*.jsonl")
    assert [
        json.loads(line)["action"] for line in log.read_text(encoding="utf-8").splitlines()[1:]
    ] == made
    assert len(made) >= 3
