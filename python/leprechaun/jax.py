"""The native batches inside `jax.jit` and `lax.scan` (extra `jax`)."""

import contextlib
import functools
import inspect
import operator
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, NoReturn, cast

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from leprechaun._config.recipe import LEARNER
from leprechaun._envs.batch import NativeVectorEnv
from leprechaun._envs.options import BatchOptions
from leprechaun._extras import require
from leprechaun._games import game_called
from leprechaun._native import JaxBatch, jax_call, xla_handler
from leprechaun._players.seating import seats_of

require("jax", "jax")
import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
from jax.experimental import io_callback  # noqa: E402

if TYPE_CHECKING:
    from leprechaun._native import _Field

__all__ = ["Env", "State", "TimeStep", "make"]

Arrays = dict[str, jax.Array]
_TARGET = "leprechaun_batch"
_ONLY_FOR_NUMPY = ("autoreset_mode", "copy", "record", "render_mode")

jax.ffi.register_ffi_target(_TARGET, xla_handler(), platform="cpu")


class State(NamedTuple):
    """Stands for the games as one call left them. Only the latest state of an environment can be stepped."""

    handle: jax.Array
    buffers: tuple[jax.Array, ...]
    """The memory of `info["final_obs"]`, which each step reuses."""


class TimeStep(NamedTuple):
    """What a reset or a step gives. Arrays have an axis for games, and in self-play one for agents."""

    observation: Arrays
    """The observation. After a game's end, it is the first one of the next game."""
    reward: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    info: dict[str, jax.Array | Arrays]
    """The keys of the batch's info. `"final_info"` has them as they were before any reset, and
    `"final_obs"` has the last observation in the rows of the games that have just ended."""


def make(id: str, num_envs: int = 1, *, agents: int | None = None, **settings: object) -> "Env":
    """A batch of native games, with the settings of `gymnasium.make_vec`.

    Args:
        id: Such as `"leprechaun/Cell-v1"`.
        num_envs: How many games.
        agents: For self-play, how many seats or teams of each game the actions are for.
        settings: Every other player must be native: a strategy, a bot or a policy file.
    """
    spec = gymnasium.spec(id)
    if spec.namespace != "leprechaun":
        raise ValueError(f"{id} is not an environment of leprechaun")
    if refused := [name for name in _ONLY_FOR_NUMPY if name in settings]:
        raise ValueError(f"{refused[0]} is not a setting under JAX: use gymnasium.make_vec for it")
    game = game_called(spec.name.lower())
    make_one: Callable[..., object]
    if agents is None:
        make_one = functools.partial(gymnasium.make_vec, spec)
    elif game.sides not in (None, agents):
        raise ValueError(f"self-play in {game.name} has agents={game.sides}, not {agents}")
    else:
        known = inspect.signature(game.self_play).parameters
        usual = {
            name: value
            for name, value in (spec.kwargs | {"agents": agents}).items()
            if name in known
        }
        make_one = functools.partial(game.self_play, **usual)
    sample = cast(NativeVectorEnv[object], make_one(1, **settings))
    for seat in seats_of(entry for entry in sample._engine.recipe.lineup if entry is not LEARNER):
        if not isinstance(seat, game.Bot | None):
            raise ValueError(
                "a compiled program cannot wait for a player in Python. Export a network with "
                "learn.export and seat its file, or choose its actions yourself with agents="
            )
    options = BatchOptions(
        sample._axes,
        num_envs,
        cast(int | None, settings.get("num_threads")),
        AutoresetMode.SAME_STEP.value,
        max_episode_steps=cast(int | None, settings.get("max_episode_steps")),
    )
    return Env(sample, options)


class Env:
    """What `make` returns. Its games live outside JAX for as long as this object does."""

    def __init__(self, _sample: NativeVectorEnv[object], _options: BatchOptions) -> None:
        engine = _sample._engine
        batch = JaxBatch(engine.recipe, _options)
        weakref.finalize(self, _free, batch)
        self.num_envs = operator.index(_options.num_envs)
        """How many games."""
        self.single_observation_space = _sample.single_observation_space
        """The observation space of one game."""
        self.single_action_space = _sample.single_action_space
        """The action space of one game."""
        self.feature_names, self.plane_names = _sample.feature_names, _sample.plane_names
        self.entity_names, self.player_names = _sample.entity_names, _sample.player_names
        self.status_names = _sample.status_names
        self._actions, sizes = engine.actions, engine.actions.sizes
        rows = (self.num_envs, engine.agents)[: _options.axes]
        self._action_shape = (*rows, len(sizes)) if len(sizes) > 1 else rows
        self._call = jax.jit(_Call(batch.number, _sample, rows))

    def reset(self, seed: int | jax.Array) -> tuple[State, TimeStep]:
        """Deals the games of `seed`, `seed + 1` and so on, and makes every earlier state stale.
        The seed is a whole number, which may be traced, or a JAX key."""
        return cast(tuple[State, TimeStep], self._call(_words(seed), None, ()))

    def step(
        self, state: State, actions: jax.Array | Mapping[str, jax.Array]
    ) -> tuple[State, TimeStep]:
        """Steps every game, and resets those that end. It makes `state` stale."""
        if not isinstance(state, State):
            raise TypeError(
                f"state must be what reset or step returned, not {type(state).__name__}"
            )
        numbers = jnp.asarray(self._actions.encode(actions, jnp))
        if not jnp.issubdtype(numbers.dtype, jnp.integer):
            raise TypeError(f"actions must be whole numbers, not {numbers.dtype}")
        if numbers.shape != self._action_shape:
            raise ValueError(
                f"actions must have the shape {self._action_shape}, not {numbers.shape}"
            )
        if numbers.dtype.itemsize > 4:  # so that a wrong action stays wrong
            numbers = numbers.astype(jnp.int64).clip(-1, 2**31 - 1)
        return cast(
            tuple[State, TimeStep],
            self._call(state.handle, numbers.astype(jnp.int32), state.buffers),
        )


class _Call:
    """The native call. It knows the batch only by its number, so that no cache of JAX keeps one alive."""

    def __init__(self, number: int, sample: NativeVectorEnv[object], rows: tuple[int, ...]) -> None:
        def shapes(fields: "Sequence[_Field]") -> dict[str, jax.ShapeDtypeStruct]:
            return {
                field["name"]: jax.ShapeDtypeStruct(
                    (*rows, *field["shape"]), field["dtype"].replace("int64", "int32")
                )
                for field in fields
            }

        layout, flags = sample._engine.layout, jax.ShapeDtypeStruct(rows, bool)
        self.__name__, self._number = "leprechaun_batch", np.array([number], np.uint32)
        self._is_self_play = len(rows) > 1
        observation = shapes(layout["observation"])
        info = shapes(layout["info"])
        results = dict.fromkeys(layout["result_names"], jax.ShapeDtypeStruct(rows, np.int32))
        # In the order in which the native code writes them.
        self._groups = {
            "handle": {"": jax.ShapeDtypeStruct((2,), np.uint32)},
            "observation": observation,
            "final_obs": observation,
            "outcome": {
                "reward": jax.ShapeDtypeStruct(rows, np.float32),
                "terminated": flags,
                "truncated": flags,
            },
            "self_play": {"game_over": jax.ShapeDtypeStruct(rows[:1], bool), "active": flags},
            "info": info,
            "final_info": info or results,
        }
        self._outputs = [shape for group in self._groups.values() for shape in group.values()]

    def __call__(
        self, words: jax.Array, actions: jax.Array | None, buffers: tuple[jax.Array, ...]
    ) -> tuple[State, TimeStep]:
        """`words` is a handle or, without `actions`, a seed."""
        inputs = [self._number, *_refusing_vmap([words] if actions is None else [words, actions])]
        if is_on_cpu := _is_on_cpu():
            first = 1 + len(self._groups["observation"])
            aliases = {len(inputs) + index: first + index for index in range(len(buffers))}
            call = jax.ffi.ffi_call(
                _TARGET, self._outputs, has_side_effect=True, input_output_aliases=aliases
            )
            outputs = iter(call(*inputs, *buffers))
        else:
            outputs = iter(io_callback(self._on_the_host, self._outputs, *inputs))
        found = {
            name: {key: next(outputs) for key in group} for name, group in self._groups.items()
        }
        info = found["info"] | {name: found[name] for name in ("final_obs", "final_info")}
        info |= found["self_play"] if self._is_self_play else {}
        state = State(found["handle"][""], tuple(found["final_obs"].values()) if is_on_cpu else ())
        return state, TimeStep(found["observation"], **found["outcome"], info=info)

    def _on_the_host(self, *inputs: jax.Array) -> list[NDArray[np.generic]]:
        outputs = [np.zeros(each.shape, each.dtype) for each in self._outputs]
        jax_call(
            *(
                [np.ravel(np.asarray(each)).view(np.uint8) for each in arrays]
                for arrays in (inputs, outputs)
            )
        )
        return outputs


def _is_on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def _no_vmap(*_: object) -> NoReturn:
    raise ValueError(
        "leprechaun.jax cannot run under vmap, since its games live outside JAX. It is a batch already: "
        "raise num_envs, or make an environment for each run"
    )


def _refusing_vmap(arrays: list[jax.Array]) -> list[jax.Array]:
    same = jax.custom_batching.custom_vmap(lambda arrays: arrays)
    same.def_vmap(_no_vmap)
    return cast(Callable[[list[jax.Array]], list[jax.Array]], same)(arrays)


def _words(seed: int | jax.Array) -> jax.Array:
    """The upper and the lower half of a seed of 64 bits."""
    if not isinstance(seed, jax.Array):
        if isinstance(seed, bool) or not hasattr(seed, "__index__") or seed < 0:
            raise ValueError(f"seed must be a whole number, 0 or more, or a JAX key, not {seed!r}")
        return jnp.asarray(np.array(divmod(int(seed) % 2**64, 2**32), np.uint32))
    if jnp.issubdtype(seed.dtype, jax.dtypes.prng_key) or seed.shape == (2,):
        return jax.random.bits(seed, (2,), jnp.uint32)
    if seed.shape or not jnp.issubdtype(seed.dtype, jnp.integer):
        raise ValueError(
            f"seed must be one whole number or a JAX key, not {seed.dtype}{seed.shape}"
        )
    upper = seed >> 32 if seed.dtype.itemsize > 4 else jnp.zeros_like(seed)
    return jnp.stack([upper, seed]).astype(jnp.uint32)


def _free(_batch: JaxBatch) -> None:
    """Drops the last reference to a batch, after the calls that JAX has queued have run."""
    # A call that failed has told its own caller.
    with contextlib.suppress(jax.errors.JaxRuntimeError):
        jax.effects_barrier()
