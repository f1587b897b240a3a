"""A replay as a web page."""

import json
from importlib.resources import files
from typing import Any

from leprechaun._games import game_called
from leprechaun._text import printable
from leprechaun.viewer import _palette
from leprechaun.viewer._adviser import Adviser
from leprechaun.viewer._recorded import Recorded

SCRIPTS = ("drawing.js", "camera.js", "lists.js", "panel.js", "controls.js")


def to_html(replay: Recorded, advice: Any = None) -> str:
    """The viewer of a replay, as one page that needs no network. `advice` is a player whose choices
    are shown beside those that were made."""
    game = game_called(replay.game)
    adviser = None if advice is None else Adviser(game, replay, advice)
    names = [printable(name) for name in replay.players]
    data = game.page.data(replay, names, adviser) | {
        "names": names,
        "adviser": adviser and printable(adviser.name),
        "palette": {name: value for name, value in vars(_palette).items() if name.isupper()},
    }
    # Without a raw "<", no text of a user's can end the script that holds it.
    payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    assets = files("leprechaun.viewer") / "page"
    paths = [assets / name for name in ("page.html", "page.css", *SCRIPTS)]
    paths.append(files(f"leprechaun.{replay.game}") / "page.js")
    page, style, *scripts = (path.read_text(encoding="utf-8") for path in paths)
    return (
        page.replace("/*STYLE*/", style)
        .replace("/*SCRIPT*/", "\n".join(scripts))
        .replace("/*DATA*/", payload)
    )
