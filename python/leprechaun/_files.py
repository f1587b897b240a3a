"""Files are written whole, by one run at a time."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def check_writable(path: str | os.PathLike[str]) -> Path:
    """The file that writing to `path` would replace, which for a symbolic link is its target."""
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(
            f"{path}: there is no folder {target.parent if Path(path).is_symlink() else Path(path).parent}"
        )
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder")
    if os.path.exists(path) and not target.is_file():
        raise OSError(f"{path} is no ordinary file, and would be replaced by one")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"{path}: the folder cannot be written to")
    return target


@contextmanager
def replacing(path: str | os.PathLike[str], ending: str = "") -> Iterator[Path]:
    """Yields a scratch file that replaces `path` once it is whole. It keeps the suffix, which libraries go
    by."""
    import tenacity

    target = check_writable(path)
    scratch = target.with_name(f".{secrets.token_hex(4)}.{Path(path).name}{ending}")
    with naming(path), _removing(scratch):
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        # Windows refuses while a reader, such as a virus scanner, holds the file open.
        tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(PermissionError),
            wait=tenacity.wait_fixed(0.1),
            stop=tenacity.stop_after_delay(5),
            reraise=True,
        )(os.replace, scratch, target)


@contextmanager
def _removing(scratch: Path) -> Iterator[None]:
    try:
        yield
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Makes an `OSError` name `path`. The system's error for a full disk names no file, or only a scratch
    file."""
    try:
        yield
    except OSError as error:
        if error.errno is None or not str(error.filename or path).endswith(
            (Path(path).name, ".part")
        ):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def write_whole(path: str | os.PathLike[str], text: str) -> None:
    """Writes a file whole, or not at all. What a kill leaves ends in `.part`, so no search for results
    finds it."""
    with replacing(path, ".part") as scratch:
        scratch.write_bytes(text.encode())


@contextmanager
def exclusively(path: str | os.PathLike[str]) -> Iterator[None]:
    """Refuses a second writer. The system frees the lock when its holder ends, however it ends."""
    import filelock

    target = check_writable(path)
    try:
        held = filelock.FileLock(target.with_name(f".{target.name}.lock")).acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(
            f"another run is writing to {path}: wait for it, or choose another"
        ) from None
    with held:
        yield
