def printable(text: str) -> str:
    """One line, with control characters spelled out, so that a user's text stays text."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
