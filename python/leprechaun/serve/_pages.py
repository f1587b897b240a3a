"""The two pages, on the viewer's own drawing."""

from importlib.resources import files
from typing import Any

from leprechaun._config.recipe import as_list
from leprechaun._players.spec import name_of
from leprechaun._text import printable
from leprechaun.serve._tables import House, Table
from leprechaun.viewer._page import ASSETS, assemble

OWN = files("leprechaun.serve") / "page"
STYLES = [ASSETS / "page.css", OWN / "play.css"]


def welcome(house: House, participant: str | None) -> str:
    scripts = [ASSETS / "drawing.js", OWN / "frame.js"]
    data = _about(house, participant)
    return assemble(OWN / "welcome.html", STYLES, scripts, data, has_server=True)


def at(table: Table, house: House) -> str:
    game = files(f"leprechaun.{house.game.name}")
    scripts = [ASSETS / "drawing.js", ASSETS / "camera.js", OWN / "frame.js", OWN / "play.js"]
    scripts += [game / "board.js", game / "play.js"]
    data = _about(house, table.participant) | table.board() | {"state": table.state()}
    return assemble(OWN / "play.html", STYLES, scripts, data, has_server=True)


def _about(house: House, participant: str | None) -> dict[str, Any]:
    game, settings = house.game, house.settings
    opponents = as_list(settings[game.training.opponent_setting])
    return {
        "game": game.name.upper(),
        "lesson": game.serving.lesson(settings),
        "opponents": [printable(name_of(player)) for player in opponents],
        "participant": participant,
    }
