"""A short vector, such as one value for each arm."""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp


def _elementwise(operation: Callable[[Any, Any], Any]) -> tuple[Callable[..., Vector], ...]:
    def forward(self: Vector, other: Any) -> Vector:
        spread = isinstance(other, Vector) or jnp.ndim(other) == 1
        others = other if spread else [other] * len(self)
        return Vector(operation(mine, theirs) for mine, theirs in zip(self, others, strict=True))

    def backward(self: Vector, other: Any) -> Vector:
        return _elementwise(lambda mine, theirs: operation(theirs, mine))[0](self, other)

    return forward, backward


@jax.tree_util.register_pytree_node_class
class Vector:
    """Numbers that add, subtract, multiply and divide element by element.

    The elements stay separate scalars, so the compiler's vector registers all go to parameter draws. That
    makes a model about three times as fast as the same model written on JAX arrays.
    """

    __array_ufunc__ = None  # makes NumPy scalars defer to the methods below

    def __init__(self, elements: Iterable[Any]) -> None:
        self.elements = tuple(elements)

    @classmethod
    def full(cls, length: int, value: Any = 0.0) -> Vector:
        return cls([value] * length)

    @classmethod
    def one_hot(cls, length: int, position: Any) -> Vector:
        """1 at `position`, counted from 0, and 0 elsewhere."""
        return cls(jnp.where(position == index, 1.0, 0.0) for index in range(length))

    def map(self, function: Callable[[Any], Any]) -> Vector:
        return Vector(function(element) for element in self)

    def sum(self) -> Any:
        return reduce(operator.add, self)

    def max(self) -> Any:
        return reduce(jnp.maximum, self)

    __add__, __radd__ = _elementwise(operator.add)
    __sub__, __rsub__ = _elementwise(operator.sub)
    __mul__, __rmul__ = _elementwise(operator.mul)
    __truediv__, __rtruediv__ = _elementwise(operator.truediv)

    def __neg__(self) -> Vector:
        return self.map(operator.neg)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, int):
            return self.elements[position]
        return (self * Vector.one_hot(len(self), position)).sum()

    def __iter__(self) -> Iterator[Any]:
        return iter(self.elements)

    def __len__(self) -> int:
        return len(self.elements)

    def tree_flatten(self) -> tuple[tuple[Any, ...], None]:
        return self.elements, None

    @classmethod
    def tree_unflatten(cls, _: None, elements: Iterable[Any]) -> Vector:
        return cls(elements)
