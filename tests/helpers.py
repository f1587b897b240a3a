import contextlib
import re
import subprocess
import sys

import numpy as np
from gymnasium import spaces


def assert_same(a, b):
    """Equal all the way down, dtypes included."""
    if isinstance(a, dict):
        assert a.keys() == b.keys()
        for key in a:
            assert_same(a[key], b[key])
    elif isinstance(a, tuple | list) or (isinstance(a, np.ndarray) and a.dtype == object):
        for x, y in zip(a, b, strict=True):
            assert_same(x, y)
    elif isinstance(a, np.ndarray):
        assert (a.dtype, a.shape) == (b.dtype, b.shape)
        assert np.array_equal(a, b)
    else:
        assert a == b


def pick(mask, rng):
    return (mask * (1 + rng.random(mask.shape))).argmax(axis=-1)


def legal_actions(space, mask, rng):
    """Random legal actions for flat masks with any leading axes. `space` is one agent's."""
    if isinstance(space, spaces.Dict):
        nothing = np.zeros((*mask.shape[:-1], 6), np.int64)
        return {"move": pick(mask, rng), "give": nothing, "request": nothing}
    if isinstance(space, spaces.Discrete):
        return pick(mask, rng)
    parts = np.split(mask, np.cumsum(space.nvec[:-1]), axis=-1)
    return np.stack([pick(part, rng) for part in parts], axis=-1)


def run_cli(*args, **options):
    command = [sys.executable, "-m", "leprechaun", *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def assert_refused(done, *words):
    assert done.returncode == 2, done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert all(word in done.stderr for word in words), done.stderr


@contextlib.contextmanager
def serving(*args, port=0, **options):
    """`leprechaun serve` on a free port of loopback: its process and its address."""
    command = [
        sys.executable,
        "-m",
        "leprechaun",
        "serve",
        *map(str, args),
        f"--port={port}",
        "--no-browser",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, re.search(r"(http://127\S+)/ ", process.stdout.readline())[1]
        finally:
            process.terminate()
