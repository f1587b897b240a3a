"""The manual's pictures: `make pictures`. It needs Chromium on PATH."""

import shutil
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
    page.set_content(game.to_html(advice="champion"))
    page.locator("#differences .entry", has_not_text="trade").nth(2).dispatch_event("click")
    save(Image.open(BytesIO(page.screenshot())).convert("RGB"), "viewer")
