"""The names that the manual shows, with their parameters, and the command's flags.

At a release, `python tests/released/surface.py > tests/released/surface.txt` pins them. It needs
the extras `train` and `jax`.
"""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path

import gymnasium
import typer
from leprechaun import cell, pacs
from leprechaun.cli import app

ROOT = Path(__file__).parents[2]
MODULES = ["", ".cell", ".pacs", ".arena", ".learn", ".text", ".viewer"]
MODULES_OF_EXTRAS = [".learn.networks", ".jax"]


def words_of_the_manual():
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    return set(re.findall(r"\w+", "".join(re.findall(r"```.*?```|`[^`\n]+`", pages, re.S))))


def parameters(function):
    """As `["a", "b=1", "*", "c=None"]`. The keywords of `**settings` count where they are spelt out."""
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    found = []
    for each in listed:
        if each.name[0] == "_" or each.name == "self" or each.kind is each.VAR_KEYWORD:
            continue
        if each.kind >= each.VAR_POSITIONAL and "*" not in found:
            found.append("*")
        if each.kind is not each.VAR_POSITIONAL:
            found.append(each.name + f"={each.default!r}" * (each.default is not each.empty))
    return found


def members(name, kind, is_shown):
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("leprechaun"):
            fields = dataclasses.fields(base) if dataclasses.is_dataclass(base) else ()
            for member in [*vars(base), *(field.name for field in fields)]:
                if member[0] != "_" and is_shown(base, member):
                    yield f"{name}.{member}", parameters(getattr(kind, member, None))


def exported(modules, words):
    """The API reference shows a class's own members, and other pages some that it inherits."""
    for module in (importlib.import_module(f"leprechaun{name}") for name in modules):
        for member in module.__all__:
            name, value = f"{module.__name__}.{member}", getattr(module, member)
            yield name, [*map(repr, value)] if isinstance(value, tuple) else parameters(value)
            if isinstance(value, type):
                yield from members(
                    name, value, lambda base, each, own=value: base is own or each in words
                )


def environments(words):
    made = {"cell.parallel_env()": cell.parallel_env()}
    for game, module in [("cell", cell), ("pacs", pacs)]:
        made[f"{game}.env()"] = module.env()
        made[f"{game}.parallel_vector_env()"] = module.parallel_vector_env()
    for spec in list(gymnasium.registry.values()):
        if spec.namespace == "leprechaun":
            made[f"make({spec.id})"] = gymnasium.make(spec.id).unwrapped
            made[f"make_vec({spec.id})"] = gymnasium.make_vec(spec.id)
    for name, env in made.items():
        yield from members(name, type(env), lambda _, member: member in words)


def flags(name, command):
    yield name, ["*", *(flag for each in command.params for flag in each.opts if flag[0] == "-")]
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {word}", inner)


def surface(modules, words):
    """For each name, its parameters, its flags or its constant's items."""
    commands = flags("$ leprechaun", typer.main.get_command(app))
    return dict([*exported(modules, words), *environments(words), *commands])


if __name__ == "__main__":
    for name, parts in sorted(surface(MODULES + MODULES_OF_EXTRAS, words_of_the_manual()).items()):
        print(name, *parts, sep="; ")
