"""Finding the action in a reply. The marks around it are forgiven, and nothing is guessed."""

import json
import re
from collections.abc import Iterable

THOUGHT = r"[\w:]{0,12}?(?:think|thought|reason|reflect|analysis|scratch)\w{0,8}"
# Harmony marks its channels with special tokens, of which a server may leave only the words.
THOUGHT_MARK = re.compile(
    rf"(?P<end>[<\[◁]\|?(?:/|end_){THOUGHT}\|?[>\]▷]|<channel\|>|assistantfinal"
    r"|<\|channel\|>final[^\n]{0,40}?<\|message\|>|^here(?: is|'s) my response:)"
    rf"|<\|?{THOUGHT}\|?>|[\[◁]think\w{{0,3}}[\]▷]|<\|channel\|?>(?:analysis|commentary|thought)"
    r"|^here(?: is|'s) my thought process:",
    re.I | re.M,
)
WRAPPING = re.compile(r"<\|\w{1,24}\|>|</?(?:answer|response|output)>", re.I)
ACTION_LINE = re.compile(r"(?:[\s*_`#>+•-]|\d+[.)])*action[\s*_`]*:(.*)", re.I)
SECOND_THOUGHTS = re.compile(
    r"\b(?:no|not|nope|never|cannot|wait|hold on|hm+|oops|sorry|but|however|actually|instead|rather"
    r"|better|maybe|perhaps|alternativ\w*|wrong|bad|mistake|illegal|invalid|correction|ignore|disregard"
    r"|forget|scratch|cancel\w*|withdraw\w*|retract\w*|take (?:that|it) back|undo|draft|chang\w*|revis\w*"
    r"|re(?:think|consider)\w*|think|thoughts?|let me|action ?:|final)(?!\w)|n['\u2019]t\b|\?"
    r"|\b(?:go|keep|sack)\W{1,3}\d|[^\W\x00-\x7f]"
)
"""Doubt, another action, or letters of a language in which doubt would go unnoticed."""
MARKS = " \t*_`"
MOST_QUOTED, LONGEST_ACTION, LONGEST_AFTERWORD = 60, 400, 400


class Empty(ValueError):
    pass


class Unreadable(ValueError):
    pass


class Illegal(ValueError):
    """The reply names an action, and the rules do not allow it now."""


def spoken(reply: str) -> str:
    """The reply without its thoughts. One that ends within a thought has said nothing final."""
    parts, start, is_thinking = list[str](), 0, False
    for mark in THOUGHT_MARK.finditer(reply):
        if not is_thinking:
            parts.append(reply[start : mark.start()])
            # An end with no start closes a thought that the chat template opened.
            if mark["end"]:
                parts.clear()
        start, is_thinking = mark.end(), not mark["end"]
    return "" if is_thinking else WRAPPING.sub("\n", "\n".join([*parts, reply[start:]])).strip()


def action_in(reply: str, choices: Iterable[str] = ()) -> str:
    """The last action, unless what follows it may take it back, or names another of the `choices`."""
    if not (lines := spoken(reply).splitlines()):
        raise Empty("the reply is empty")
    for index in reversed(range(len(lines))):
        if match := ACTION_LINE.fullmatch(lines[index]):
            break
    else:
        raise Unreadable("no line starts with ACTION:")
    action = match[1].strip(MARKS).removesuffix(".").strip(MARKS)
    if len(action) > LONGEST_ACTION:
        raise Unreadable(f"{quoted(action)} is not one action")
    afterword = plain(" ".join(lines[index + 1 :])) if action else ""
    if len(afterword) > LONGEST_AFTERWORD or _casts_doubt(afterword, plain(action), choices):
        raise Unreadable("it goes on after its action")
    return action


def _casts_doubt(afterword: str, action: str, choices: Iterable[str]) -> bool:
    words = " ".join(re.findall(r"\w+", afterword))
    named = {each for each in map(plain, choices) if f" {each} " in f" {words} "}
    # To say "north west" again is not to name "west".
    others = [each for each in named if words.count(each) > words.count(action) * (each in action)]
    return bool(others or SECOND_THOUGHTS.search(afterword))


def plain(words: str) -> str:
    """In lower case, with single spaces for Markdown's marks and for hyphens between letters."""
    words = re.sub(r"(?<=[^\W\d])[-\u2010-\u2015](?=[^\W\d])|\\?[*_`]", " ", words)
    return " ".join(words.lower().split())


def numbers(text: str, count: int) -> list[int]:
    """Reads numbers, perhaps in brackets. They must have one separator, or `1,200 5` could be three."""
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
    """A model's text as data in a message: short, and on one line."""
    return json.dumps(text[:MOST_QUOTED] + "..." * (len(text) > MOST_QUOTED))
