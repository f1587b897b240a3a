"""The manual's pictures: `make pictures`. It needs Chromium on PATH."""

import re
import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path

from leprechaun import cell, pacs, viewer
from PIL import Image
from playwright.sync_api import sync_playwright


def save(image, name):
    image.quantize(200, dither=Image.Dither.NONE).save(Path(__file__).with_name(f"{name}.png"))


game = cell.play("pinwheel", ["learned", "planner", "search", "greedy"], seed=2).replay
match = pacs.play("orchard", "tactician", "tactician", seed=2).replay
for name, replay, turn in [("cell", game, 20), ("pacs", match, 60)]:
    save(viewer.to_image(replay.game_at(turn), replay.players), name)

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 600})
    page.set_content(game.to_html(advice="champion-v1"))
    page.locator("#differences .entry").nth(2).dispatch_event("click")
    save(Image.open(BytesIO(page.screenshot())).convert("RGB"), "viewer")

    options = [
        "serve",
        "cell",
        "--opponents",
        "champion-v1,planner",
        "--seed",
        "4",
        "--port",
        "0",
        "--no-browser",
    ]
    command = [sys.executable, "-m", "leprechaun", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        page = browser.new_page(viewport={"width": 1000, "height": 560})
        page.goto(re.search(r"http\S+", server.stdout.readline())[0])
        page.click("text=Start a game")
        page.wait_for_selector("#board")
        while not (view := page.evaluate("state.view"))["offer"]:
            position = cell.Game(players=view["cells"], leprechauns=view["leprechauns"])
            page.evaluate("act", cell.DIRECTIONS[cell.bot("planner").move(position.view(0))])
        save(Image.open(BytesIO(page.screenshot())).convert("RGB"), "playing")
        server.terminate()
