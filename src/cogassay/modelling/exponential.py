"""The exponential, on which a trial loop spends most of its time."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

# The polynomial nearest to 2 ** f for f from 0 to 1, among those exact at both ends. It is within 1e-7.
POWERS_OF_FRACTION = (0.0018793169, 0.0089909989, 0.0558186732, 0.2401592722, 0.6931517388, 1.0)
WHOLE_IN_LOW_BITS = 2.0**23 + 127  # adding this leaves a whole number's biased exponent in the lowest bits


@jax.custom_jvp
def exp(x: Array) -> Array:
    """In single precision, this takes two thirds of the operations of XLA's, and levels off at 2 ** 127."""
    if x.dtype != jnp.float32:
        return jnp.exp(x)
    power = jnp.clip(x * float(np.log2(np.e)), -127, 127)
    whole = jnp.floor(power)
    series = jnp.full_like(x, POWERS_OF_FRACTION[0])
    for coefficient in POWERS_OF_FRACTION[1:]:
        series = series * (power - whole) + coefficient
    bits = lax.bitcast_convert_type(whole + WHOLE_IN_LOW_BITS, jnp.int32) << 23
    return series * lax.bitcast_convert_type(bits, x.dtype)


exp.defjvps(lambda slope, result, x: slope * result)
