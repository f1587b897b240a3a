"""PufferLib's Snake and Pacman, through their own Python bindings and with their default settings.

Its installer downloads from GitHub, so `make bench` only unpacks its source. Each of the two games
compiles alone.
"""

import importlib.util
import os
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import numpy as np
from cases import GAMES

SNAKES_ON_A_BOARD = 256


def binding(source: Path, game: str):
    library = source / f"{game}.so"
    headers = [sysconfig.get_path("include"), np.get_include(), *source.glob("raylib-*/include")]
    command = ["cc", "-shared", "-fPIC", "-O2", "-flto", "-w", "-Wl,-Bsymbolic-functions"]
    command += [f"-I{folder}" for folder in headers]
    code = source / "pufferlib" / "ocean" / game / "binding.c"
    subprocess.run([*command, code, "-o", library], check=True)
    # Nothing is drawn, so raylib is not linked, and its functions must not be looked up.
    flags = sys.getdlopenflags()
    sys.setdlopenflags(os.RTLD_LAZY)
    try:
        spec = importlib.util.spec_from_file_location(f"{game}.binding", library)
        return importlib.util.module_from_spec(spec)
    finally:
        sys.setdlopenflags(flags)


def buffers(observations):
    """Observations, actions, rewards, terminals and truncations."""
    return [observations, *(np.zeros(GAMES, dtype) for dtype in (np.int32, np.float32, bool, bool))]


def stepping(native, envs, arrays):
    """A function that times a step, and one that gives the observations."""
    rng = np.random.default_rng(0)
    native.vec_reset(envs, 0)

    def timed():
        arrays[1][:] = rng.integers(4, size=GAMES)
        start = time.perf_counter()
        native.vec_step(envs)
        return GAMES, time.perf_counter() - start

    return timed, lambda: arrays[0]


def snake(source: Path):
    native, arrays = binding(source, "snake"), buffers(np.zeros((GAMES, 11, 11), np.int8))
    settings = {
        "width": 640,
        "height": 360,
        "cell_size": 2,
        "vision": 5,
        "num_snakes": SNAKES_ON_A_BOARD,
        "num_food": 4096,
        "max_snake_length": 1024,
        "leave_corpse_on_death": 1,
        "reward_food": 0.1,
        "reward_corpse": 0.1,
        "reward_death": -1.0,
    }
    boards = zip(*(np.split(array, GAMES // SNAKES_ON_A_BOARD) for array in arrays), strict=True)
    envs = [native.env_init(*board, seed, **settings) for seed, board in enumerate(boards)]
    return stepping(native, native.vectorize(*envs), arrays)


def pacman(source: Path):
    native, arrays = binding(source, "pacman"), buffers(np.zeros((GAMES, 291), np.float32))
    settings = {
        "randomize_starting_position": 0,
        "min_start_timeout": 0,
        "max_start_timeout": 49,
        "frightened_time": 35,
        "max_mode_changes": 6,
        "scatter_mode_length": 70,
        "chase_mode_length": 140,
    }
    return stepping(native, native.vec_init(*arrays, GAMES, 0, **settings), arrays)
