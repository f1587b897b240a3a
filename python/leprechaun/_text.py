import difflib
from collections.abc import Iterable


def printable(text: str) -> str:
    """One line, with control characters spelled out, so that a user's text stays text."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Says that there is no such thing, and names the nearest right one."""
    known = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), known, 1)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
    return f"there is no {what} {name!r}: {advice}"
