"""The public names, parameters and flags of the installed package, one line each.

At a release, `python tests/released/surface.py > tests/released/surface.txt` pins them.
"""

import dataclasses
import inspect

import gymnasium
import leprechaun
import typer
from leprechaun import arena, cell, learn, pacs, text, viewer
from leprechaun.cli import app


def parameters(name, function):
    """A position counts only where a caller can rely on it."""
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return
    for place, each in enumerate(p for p in listed if p.name != "self"):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            continue
        if each.kind is not each.POSITIONAL_ONLY:
            yield f"{name}({each.name})"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{name}({each.name} at {place})"
        if each.default is not each.empty:
            yield f"{name}({each.name}={each.default!r})"


def members(name, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("leprechaun")]
    names = {member for base in ours for member in vars(base)}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    for member in sorted(each for each in names if not each.startswith("_")):
        yield f"{name}.{member}"
        if callable(value := getattr(kind, member, None)):
            yield from parameters(f"{name}.{member}", value)


def modules():
    for module in (leprechaun, cell, pacs, arena, learn, text, viewer):
        for member in module.__all__:
            name, value = f"{module.__name__}.{member}", getattr(module, member)
            yield name
            if isinstance(value, tuple):
                yield from (f"{name}[{place}] = {item!r}" for place, item in enumerate(value))
            if callable(value):
                yield from parameters(name, value)
            if isinstance(value, type):
                yield from members(name, value)


def environments():
    made = {"cell.parallel_env()": cell.parallel_env()}
    for game, module in [("Cell", cell), ("Pacs", pacs)]:
        spec = gymnasium.spec(f"leprechaun/{game}-v0")
        yield f"{spec.id} {spec.entry_point} {spec.vector_entry_point}"
        made[f"make({game})"] = gymnasium.make(spec.id).unwrapped
        made[f"make_vec({game})"] = gymnasium.make_vec(spec.id)
        made[f"{game.lower()}.env()"] = module.env()
        made[f"{game.lower()}.parallel_vector_env()"] = module.parallel_vector_env()
    for name, env in made.items():
        yield from (f"{name}.{member}" for member in dir(env) if not member.startswith("_"))
        yield from members(name, type(env))


def flags(name, command):
    yield name
    for each in command.params:
        for flag in each.opts:
            yield f"{name} {flag}"
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {word}", inner)


def surface():
    return {*modules(), *environments(), *flags("leprechaun", typer.main.get_command(app))}


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
