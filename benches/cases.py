"""Things to time. A case is a function that returns (steps, seconds), and the bytes of an observation."""

import pickle
import time

import gymnasium
import numpy as np
from leprechaun import cell

GAMES = 4096
SLICE_SECONDS = 0.1
# Games all start together. After this many steps they are spread over their whole course.
WARM_UP = {"Cell": 200, "Pacs": 600}


def nbytes(observation):
    parts = observation.values() if isinstance(observation, dict) else [observation]
    return sum(part.nbytes for part in parts if isinstance(part, np.ndarray))


def batch(game="Cell", games=GAMES, advice=None, warm_up=None, out=False, **settings):
    """Under random legal actions, or under a strategy's advice. With `out`, into arrays of its own."""
    settings = {"num_threads": 1, "copy": False} | settings
    envs = (
        cell.parallel_vector_env(games, **settings)
        if "agents" in settings
        else gymnasium.make_vec(f"leprechaun/{game}-v0", games, **settings)
    )
    observations, _ = envs.reset(seed=0)
    rng, acting = np.random.default_rng(0), games * settings.get("agents", 1)
    size = nbytes(observations) // acting
    own = {key: np.array(rows) for key, rows in observations.items()}
    into = {"out": (own, np.zeros(games, np.float32), *np.zeros((2, games), bool))} if out else {}

    def timed():
        nonlocal observations, acting
        mask = observations["action_mask"]
        actions = (
            envs.advice(advice)
            if advice
            else (mask * rng.integers(1, 127, mask.shape, np.int8)).argmax(axis=-1)
        )
        start = time.perf_counter()
        observations, _, terminated, _, info = envs.step(actions, **into)
        seconds = time.perf_counter() - start
        acted, acting = (
            acting,
            int(info["active"].sum() if "active" in info else games - terminated.sum()),
        )
        return acted, seconds

    for _ in range(WARM_UP[game] if warm_up is None else warm_up):
        timed()
    return timed, size


def single(env, advice=None):
    observation, _ = env.reset(seed=0)

    def timed():
        nonlocal observation
        mask = observation.get("action_mask") if isinstance(observation, dict) else None
        action = int(env.unwrapped.advice(advice) if advice else env.action_space.sample(mask))
        start = time.perf_counter()
        observation, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            observation, _ = env.reset()
        return 1, time.perf_counter() - start

    seen = set()
    for _ in range(20):
        timed()
        seen.add(pickle.dumps(observation))
    if len(seen) == 1:
        raise RuntimeError(f"the observations of {env} do not change")
    return timed, nbytes(observation)


def fill(size):
    """The limit that memory sets."""
    buffer = np.ones((GAMES, size), np.uint8)

    def timed():
        start = time.perf_counter()
        buffer.fill(1)
        return GAMES, time.perf_counter() - start

    return timed, size


def measure(cases, rounds):
    """Steps a second of each case in each round. A first round, for compiling and caches, is dropped."""
    speeds = {name: [] for name in cases}
    for _ in range(1 + rounds):
        for name, (timed, _) in cases.items():
            steps, seconds, end = 0, 0.0, time.perf_counter() + SLICE_SECONDS
            while time.perf_counter() < end or not steps:
                more, spent = timed()
                steps, seconds = steps + more, seconds + spent
            speeds[name].append(steps / seconds)
    return {name: values[1:] for name, values in speeds.items()}
