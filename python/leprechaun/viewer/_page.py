"""A replay as a web page."""

import json
from importlib.resources import files

from leprechaun._games import game_called
from leprechaun._text import printable
from leprechaun.viewer import _palette
from leprechaun.viewer._recorded import Recorded


def to_html(replay: Recorded) -> str:
    """The viewer of a replay, as one page that needs no network."""
    data = game_called(replay.game).part("page").data(replay)
    data["names"] = [printable(name) for name in replay.players]
    data["palette"] = {name: value for name, value in vars(_palette).items() if name.isupper()}
    # Without a raw "<", no text of a user's can end the script that holds it.
    payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    assets = files("leprechaun.viewer") / "page"
    paths = [assets / name for name in ("page.html", "page.css", "shared.js")]
    paths.append(files(f"leprechaun.{replay.game}") / "page.js")
    page, style, *scripts = (path.read_text(encoding="utf-8") for path in paths)
    return (
        page.replace("/*STYLE*/", style)
        .replace("/*SCRIPT*/", "\n".join(scripts))
        .replace("/*DATA*/", payload)
    )
