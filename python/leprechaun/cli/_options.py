"""Reading options, so that each is applied or refused."""

import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Exit, Option
from typer.core import TyperCommand

from leprechaun._games import GAMES, Description
from leprechaun._native import unknown
from leprechaun._play import ModelError

CommandT = TypeVar("CommandT", bound=Callable[..., None])
BOARD_OPTIONS = [f"--{game.board_setting}" for game in GAMES.values()]
KEPT = "The finished games are kept, and the same command resumes"
GAME_NAMES = " or ".join(GAMES) + "."
Threads = Annotated[int | None, Option(help="Games at a time. By default, one a core.")]
Ray = Annotated[str | None, Option(help="The address of a Ray cluster to play on.")]
Transcripts = Annotated[
    Path | None, Option(help="A folder for the games of language models, with all that they said.")
]
MoveSeconds = Annotated[
    float | None,
    Option(help="How long a Python agent may take over one answer. In a folder, 1 by default."),
]
Trust = Annotated[
    bool, Option("--trust", help="Keep the stored games of players that cannot be checked.")
]


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuses a second value for an option, where the parser would keep only the last."""
        _, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option in given:
            if given.count(option) > 1 and not (
                option.multiple or getattr(option, "is_flag", False)
            ):
                raise ValueError(f"{option.opts[0]} is given twice")
        return super().parse_args(ctx, args)


def options_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The options that a function of a game's own declares."""
    parameters = inspect.signature(function).parameters
    return {name: each for name, each in parameters.items() if each.default is not each.empty}


def with_options_of(functions: Iterable[Callable[..., Any]]) -> Callable[[CommandT], CommandT]:
    """Spells a command's `**options` out. Those that are not given arrive as `None`."""

    def extend(command: CommandT) -> CommandT:
        *own, _ = inspect.signature(command).parameters.values()
        more = [
            each.replace(default=None)
            for function in functions
            for each in options_of(function).values()
        ]
        vars(command)["__signature__"] = inspect.Signature([*own, *more])
        return command

    return extend


def settings_from(
    functions: Iterable[Callable[..., Any]], options: dict[str, Any]
) -> dict[str, Any]:
    """What the functions of `with_options_of` make of their options."""
    made = (
        function(**{name: options[name] for name in options_of(function)}) for function in functions
    )
    return {name: value for settings in made for name, value in settings.items()}


@contextmanager
def resumable(out: Path | None) -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        raise ValueError(error) from error
    except ModelError as error:
        raise ModelError(f"{error}. {KEPT}" if out else error) from None
    except KeyboardInterrupt:
        print("Stopped." + (" The same command resumes." if out else ""), file=sys.stderr)
        raise Exit(130) from None


def split_names(text: str) -> list[str]:
    """Splits at commas, except those within a setting's JSON, or in the path of a file or a folder that
    exists."""
    parts, names = text.split(","), []
    while parts:
        joined = (",".join(parts[:count]) for count in range(len(parts), 1, -1))
        name = next((each for each in joined if _names_a_path(each.strip())), parts[0])
        while len(parts) > 1 + name.count(",") and _ends_within_json(name):
            name = ",".join(parts[: 2 + name.count(",")])
        names.append(name.strip())
        del parts[: 1 + name.count(",")]
    return names


def _ends_within_json(name: str) -> bool:
    for setting in re.finditer(r':\w+=(?=[{\["])', name):
        try:
            json.JSONDecoder().raw_decode(name, setting.end())
        except ValueError:
            return True
    return False


def _names_a_path(name: str) -> bool:
    """Whether a name with commas is a path that exists. A class or settings may follow it."""
    ends = [end for end, char in enumerate(f"{name}:") if char == ":" and end > name.rindex(",")]
    return any(os.path.exists(name[:end]) for end in ends)


def assignments(
    option: str, given: Iterable[str] | None, words: bool = False
) -> dict[str, list[Any]]:
    """The values of each `NAME=VALUE[,VALUE...]`. A value is JSON or a word, and with `words` any text."""
    found: dict[str, list[Any]] = {}
    for assignment in given or ():
        name, _, text = (part.strip() for part in assignment.partition("="))
        if (name := name.replace("-", "_")) in found:
            raise ValueError(f"{option} {name} is given twice")
        try:
            found[name] = json.loads(
                f"[{text.lower().replace('none', 'null') if words else text}]"
            ) or json.loads("?")
        except ValueError:
            found[name] = [part.strip() for part in text.split(",")]
            if not (text if words else all(map(str.isalpha, found[name]))):
                raise ValueError(
                    f"{option} takes NAME=VALUE[,VALUE...], not {assignment!r}"
                ) from None
    return found


def numbers_set(game: Description, given: Iterable[str] | None) -> dict[str, list[Any]]:
    numbers = assignments("--set", given)
    if stray := [name for name in numbers if name not in game.numbers]:
        raise ValueError(f"--set: {unknown('number of the rules', stray[0], game.numbers)}")
    return numbers


def single(option: str, values: dict[str, list[Any]]) -> dict[str, Any]:
    if several := [name for name in values if len(values[name]) > 1]:
        raise ValueError(f"{option} {several[0]} takes one value")
    return {name: each[0] for name, each in values.items()}
