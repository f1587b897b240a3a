"""A replay as a web page."""

import json
from importlib.resources import files
from importlib.resources.abc import Traversable
from string import Template
from typing import Any

from leprechaun._games import game_called
from leprechaun._text import printable
from leprechaun.viewer import _palette
from leprechaun.viewer._adviser import Adviser
from leprechaun.viewer._recorded import Recorded

ASSETS = files("leprechaun.viewer") / "page"
SCRIPTS = ("drawing.js", "camera.js", "lists.js", "panel.js", "controls.js")


def to_html(replay: Recorded, advice: Any = None) -> str:
    """The viewer of a replay, as one page that needs no network. `advice` is a player whose choices
    are shown beside those that were made."""
    game = game_called(replay.game)
    return advised_page(replay, None if advice is None else Adviser(game, replay, advice))


def advised_page(replay: Recorded, adviser: Adviser | None) -> str:
    game = game_called(replay.game)
    names = [printable(name) for name in replay.players]
    data = game.page.data(replay, names, adviser) | {
        "names": names,
        "adviser": adviser and printable(adviser.name),
    }
    own = files(f"leprechaun.{replay.game}")
    scripts = [*(ASSETS / name for name in SCRIPTS), own / "board.js", own / "page.js"]
    return assemble(ASSETS / "page.html", [ASSETS / "page.css"], scripts, data)


def assemble(
    body: Traversable,
    styles: list[Traversable],
    scripts: list[Traversable],
    data: dict[str, Any],
    has_server: bool = False,
) -> str:
    def joined(*paths: Traversable) -> str:
        return "\n".join(path.read_text(encoding="utf-8") for path in paths)

    palette = {name: value for name, value in vars(_palette).items() if name.isupper()}
    # Without a raw "<", no text of a user's can end the script that holds it.
    payload = json.dumps(data | {"palette": palette}, separators=(",", ":")).replace("<", "\\u003c")
    return Template(joined(ASSETS / "frame.html")).substitute(
        allowed="; connect-src 'self'; form-action 'self'" if has_server else "",
        style=joined(*styles),
        body=joined(body),
        data=payload,
        script=joined(*scripts),
    )
