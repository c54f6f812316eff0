"""The compiled trial loop: many parameter draws against one record's trials at a time.

Shapes are fixed and loop bounds are data. So one compilation serves every study of a model, and no trial
is ever padding.
"""

import os
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from cogassay.modelling.agent import Agent, Row

LANES = 64  # draws that go through a record's trials side by side; with fewer, the compiler stops vectorising
ON_CPU = {"xla_cpu_enable_fast_min_max": True}


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def cache_compilation(folder: str | os.PathLike[str] | None = None) -> None:
    """Keep compiled models on disk from run to run. This changes JAX's settings for the whole program."""
    from platformdirs import user_cache_dir

    folder = folder or os.environ.get("JAX_COMPILATION_CACHE_DIR") or user_cache_dir("cogassay")
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def rescaled(exponent: Array, product: Array) -> tuple[Array, Array]:
    """Move a running product's power of two into `exponent`, so that it never underflows."""
    if product.dtype != jnp.float32:
        return exponent + jnp.log2(product), jnp.ones_like(product)
    bits = lax.bitcast_convert_type(product, jnp.int32)
    power = jnp.where(product > 0, ((bits >> 23) - 127).astype(product.dtype), -jnp.inf)
    return exponent + power, lax.bitcast_convert_type((bits & 0x7FFFFF) | 0x3F800000, product.dtype)


def record_log_likelihood(agent: Agent, rows: Row, count: Array, free: tuple[Array, ...]) -> Array:
    """The log-likelihood of the first `count` rows under each lane of `free`."""
    over_lanes = partial(jax.vmap, in_axes=-1, out_axes=-1)
    initial = over_lanes(agent.start)(free)

    def trial(index: Array, carried: tuple[Any, ...]) -> tuple[Any, ...]:
        row = {
            name: lax.dynamic_index_in_dim(column, index, keepdims=False, allow_negative_indices=False)
            for name, column in rows.items()
        }
        values, total, exponent, product = carried
        if agent.model.task.learned_apart:
            values = jax.tree.map(partial(jnp.where, row["_fresh"]), initial, values)
        a, b = over_lanes(lambda p, v: agent.policy(p, v, row).factors(agent.chosen(row)))(free, values)
        learned = over_lanes(lambda p, v: agent.learn(p, v, row))(free, values)
        total += jnp.where(row["_scored"], a, 0.0)
        exponent, product = rescaled(exponent, product)  # before multiplying, or XLA works out `b` twice
        return learned, total, exponent, product * jnp.where(row["_scored"], b, 1.0)

    zero = jnp.zeros_like(free[0])
    _, total, exponent, product = lax.fori_loop(0, count, trial, (initial, zero, zero, zero + 1))
    return total + exponent * jnp.log(2.0) + jnp.log(product)


@lru_cache(maxsize=128)
def compiled(agent: Agent, window: int, serial: bool) -> Callable[..., Array]:
    """(rows, draws, bounds, blocks used) -> (blocks, LANES).

    `draws` is (parameters, blocks, LANES) and `bounds` (blocks, 2). Given twice as many parameters, the
    second half are directions, and the result stacks log-likelihoods on their derivatives along them.
    No record is longer than `window`.
    A CPU takes the blocks in turn (`serial`); an accelerator takes them all at once.
    """
    size = len(agent.model.parameters)

    def block(rows: Row, draws: Array, bounds: Array) -> Array:
        # XLA will not make one kernel of a loop that holds large arrays, so the loop gets only a window.
        own = {name: lax.dynamic_slice_in_dim(column, bounds[0], window) for name, column in rows.items()}
        function = partial(record_log_likelihood, agent, own, bounds[1] - bounds[0])
        if len(draws) == size:
            return function(tuple(draws))[None]
        return jnp.stack(jax.jvp(function, (tuple(draws[:size]),), (tuple(draws[size:]),)))

    def in_turn(rows: Row, draws: Array, bounds: Array, used: Array) -> Array:
        def fill(index: Array, result: Array) -> Array:
            return lax.dynamic_update_index_in_dim(
                result, block(rows, draws[:, index], bounds[index]), index, 1
            )

        return lax.fori_loop(0, used, fill, jnp.zeros_like(draws[: len(draws) // size]))

    def at_once(rows: Row, draws: Array, bounds: Array, used: Array) -> Array:
        return jax.vmap(block, (None, 1, 0), 1)(rows, draws, bounds)

    return jax.jit(in_turn, compiler_options=ON_CPU) if serial else jax.jit(at_once)
