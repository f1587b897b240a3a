"""The settings that every game's environments take."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypedDict

from gymnasium.vector import AutoresetMode

from leprechaun._config.settings import About
from leprechaun._native import unknown


class CommonSettings(TypedDict, total=False):
    info: Annotated[
        str, About("result", '"full" gives the same numeric keys at every reset and step.')
    ]
    record: Annotated[
        bool | Sequence[int],
        About(False, "Whether to keep replays, or in a batch, of which games."),
    ]
    render_mode: Annotated[str | None, About(None, '"rgb_array", "ansi" or "human".')]


class BatchSettings(TypedDict, total=False):
    num_threads: Annotated[
        int | None, About(None, "By default, one for each 512 games, up to the cores.")
    ]
    autoreset_mode: Annotated[
        AutoresetMode | str,
        About(AutoresetMode.NEXT_STEP, "What happens to a game that has ended."),
    ]
    copy: Annotated[bool, About(True, "With False, the next call overwrites the arrays returned.")]
    max_episode_steps: Annotated[int | None, About(None, "Truncates a game after this many steps.")]


class BatchOptions(NamedTuple):
    """The arrangement of a native batch."""

    axes: int  # how many of (games, agents) stand in front of each agent's data
    num_envs: int = 1
    num_threads: int | None = 1
    autoreset_mode: str = AutoresetMode.DISABLED.value
    copy: bool = True
    max_episode_steps: int | None = None
    record: bool | Sequence[int] = False


def reset_options(options: Mapping[str, Any] | None, *known: str) -> Mapping[str, Any]:
    for name in options or {}:
        # PettingZoo's own tests pass "options", and require that it is accepted.
        if name not in (*known, "options"):
            raise ValueError(f"{unknown('reset option', name, known)} Correct it, or leave it out")
    return options or {}
