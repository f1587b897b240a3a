"""`leprechaun watch`."""

import tempfile
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from leprechaun._files import check_writable
from leprechaun._replay import Replay
from leprechaun._text import printable


def watch(
    file: Path,
    html: Annotated[Path | None, Option(help="Write the viewer here instead.")] = None,
    gif: Annotated[Path | None, Option(help="Write an animation here instead.")] = None,
    advice: Annotated[
        str | None,
        Option(help="A strategy, a policy's file or a run's folder, whose choices are shown too."),
    ] = None,
) -> None:
    """Open a replay in the browser."""
    replay = Replay.load(file)
    for out in filter(None, (html, gif)):
        check_writable(out)
        if out.exists() and out.samefile(file):
            raise ValueError(f"{out} is the replay itself: choose another name")
    if html and gif and html.resolve() == gif.resolve():
        raise ValueError("--html and --gif name the same file")
    if advice is not None and gif and not html:
        raise ValueError("--advice is shown in the viewer, and not in a GIF: add --html")
    if html:
        replay.to_html(html, advice)
    if gif:
        replay.to_gif(gif)
    if not (html or gif):
        page = Path(tempfile.mkdtemp(prefix="leprechaun-")) / "replay.html"
        replay.to_html(page, advice)
        print(printable(f"The viewer is in {page}"))
        webbrowser.open(page.as_uri())
