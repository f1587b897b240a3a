"""Finding the action in a reply. The marks around it are forgiven, and nothing is guessed."""

import json
import re

THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.I | re.S)
ACTION_LINE = re.compile(r"(?:[\s*_`#>+•-]|\d+[.)])*action[\s*_`]*:(.*)", re.I)
MARKS = " \t*_`"
MOST_QUOTED = 60


class Empty(ValueError):
    pass


class Unreadable(ValueError):
    pass


class Illegal(ValueError):
    """It is an action, and the rules do not allow it now."""


def spoken(reply: str) -> str:
    """Without its thoughts. A chat template may have opened their block before the reply began."""
    return re.split("(?i)</think>", THINKING.sub("", reply))[-1].strip()


def action_in(reply: str) -> str:
    if not (said := spoken(reply)):
        raise Empty("the reply is empty")
    lines = [match[1] for line in said.splitlines() if (match := ACTION_LINE.fullmatch(line))]
    if not lines:
        raise Unreadable("no line starts with ACTION:")
    return lines[-1].strip(MARKS).removesuffix(".").strip(MARKS)


def plain(words: str) -> str:
    """In lower case, with single spaces for Markdown's marks and for hyphens between letters."""
    words = re.sub(r"(?<=[^\W\d])[-\u2010-\u2015](?=[^\W\d])|\\?[*_`]", " ", words)
    return " ".join(words.lower().split())


def numbers(text: str, count: int) -> list[int]:
    """Perhaps in brackets. All have the same separator, or `1,200 5` could be three."""
    inner = re.sub(r"^\((.*)\)$|^\[(.*)\]$", r"\1\2", text.strip()).strip()
    parts = re.split(r"( ?, ?| )", inner)
    found = parts[::2]
    if (
        len(found) != count
        or len(set(parts[1::2])) > 1
        or not all(re.fullmatch("0|[1-9][0-9]{0,14}", part) for part in found)
    ):
        raise Unreadable(f"expected {count} whole numbers, 0 or more, not {quoted(text)}")
    return list(map(int, found))


def quoted(text: str) -> str:
    """As data, on one line."""
    return json.dumps(text[:MOST_QUOTED] + "..." * (len(text) > MOST_QUOTED))
