"""The pages, which build on the viewer's own drawing. All their links are relative."""

from importlib.resources import files

from leprechaun._config.recipe import as_list
from leprechaun._documents import Fields
from leprechaun.serve._log import report
from leprechaun.serve._service import IDLE_MINUTES, Service
from leprechaun.serve._table import Table
from leprechaun.viewer._adviser import Adviser
from leprechaun.viewer._page import ASSETS, advised_page, assemble

OWN = files("leprechaun.serve") / "page"
STYLES = [ASSETS / "page.css", OWN / "play.css"]


def welcome(service: Service, participant: str | None, root: str = "", problem: str = "") -> str:
    """`root` leads from the page's own address to the server's."""
    scripts = [ASSETS / "drawing.js", OWN / "frame.js"]
    data = _about(service, participant, root) | {"problem": problem}
    return assemble(OWN / "welcome.html", STYLES, scripts, data, has_server=True)


def at(table: Table) -> str:
    game, state = files(f"leprechaun.{table.service.game.name}"), table.state()
    scripts = [ASSETS / "drawing.js", ASSETS / "camera.js", OWN / "frame.js", OWN / "play.js"]
    scripts += [game / "board.js", game / "play.js"]
    data = _about(table.service, table.participant, "../") | table.board() | {"state": state}
    return assemble(OWN / "play.html", STYLES, scripts, data, has_server=True)


def replay(table: Table) -> str:
    service = table.service
    table.state()
    shown = table.public_replay()
    try:
        adviser = Adviser(service.game, shown, service.adviser)
        adviser.name = service.public_name(service.adviser)
        return advised_page(shown, adviser)
    except (ValueError, OSError) as error:
        report(f"a replay is shown without advice: {error}")
        return advised_page(shown, None)


def _about(service: Service, participant: str | None, root: str) -> Fields:
    game, settings = service.game, service.settings
    opponents = as_list(settings[game.training.opponent_setting])
    patience = f"If you make no choice for {IDLE_MINUTES} minutes, you forfeit the game."
    return {
        "game": game.name.upper(),
        "lesson": [*game.serving.lesson(settings), patience],
        "opponents": list(map(service.public_name, opponents)),
        "participant": participant,
        "root": root,
    }
