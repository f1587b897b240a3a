"""Where a run may be started or resumed."""

import itertools
import os
from contextlib import suppress
from pathlib import Path

from leprechaun._runs.record import CHECKPOINTS, CURVE, KEPT, MODEL, OLD_MODEL, POLICY, RUN


def check_folder(folder: Path, resume: bool) -> None:
    if (folder / RUN).exists() != resume:
        found = "no run to resume" if resume else "a run: pass --resume, or another --out"
        raise ValueError(f"{folder} holds {found}")
    for name in () if resume else (MODEL, OLD_MODEL, POLICY, CURVE, CHECKPOINTS, KEPT):
        is_empty = (
            name in (CHECKPOINTS, KEPT)
            and (folder / name).is_dir()
            and not os.listdir(folder / name)
        )
        if os.path.lexists(folder / name) and not is_empty:
            raise ValueError(
                f"{folder} holds a {name}, which a new run would take for its own: choose another --out"
            )
    nearest = next(filter(Path.exists, [folder.absolute(), *folder.absolute().parents]))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ValueError(f"--out {folder}: {nearest} is not a folder that can be written to")


def free_folder(game: str) -> Path:
    for number in itertools.count(1):
        with suppress(FileExistsError):
            (folder := Path("runs", f"{game}-{number}")).mkdir(parents=True)
            break
    return folder
