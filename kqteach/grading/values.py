"""Carry a result out of a hand-in's process as JSON, so that reading it runs none of its code."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from cvxopt import matrix, spmatrix

_MAX_ITEMS = 200_000  # in one result
_NUMBERS = "biufc"  # NumPy's kinds: boolean, signed, unsigned, float and complex
_CONTAINERS = {"list": list, "tuple": tuple, "set": set}


@dataclass(frozen=True, eq=False)
class Foreign:
    """Stands for any other object, such as a Fraction or a generator, in all that a check does."""

    text: str
    array: np.ndarray | None
    items: list[Any] | None

    def __repr__(self) -> str:
        return self.text

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        if self.array is None:
            raise TypeError("It is not made of numbers.")
        return np.array(self.array, dtype=dtype)

    def __float__(self) -> float:
        return float(self.__array__())

    def __iter__(self) -> Iterator[Any]:
        if self.items is None:
            raise TypeError("It is not iterable.")
        return iter(self.items)


def encode(value: Any) -> Any:
    """Plain values stay as they are. Any other becomes a list that starts with its kind."""
    try:
        return _encode(value, itertools.count())
    except (OverflowError, RecursionError):
        return ["other", f"a {type(value).__name__} that is too large to compare", None, None]


def decode(data: Any) -> Any:
    """The data may be forged. Then this may raise, but it builds nothing larger than the data."""
    match data:
        case None | bool() | int() | float() | str():
            return data
        case ["complex", real, imaginary]:
            return complex(real, imaginary)
        case ["list" | "tuple" | "set" as kind, items]:
            return _CONTAINERS[kind](map(decode, items))
        case ["dict", pairs]:
            return dict(map(decode, pairs))
        case ["array", str(dtype), shape, items]:
            size = math.prod(int(n) or 1 for n in shape)  # even empty rows take memory in a list
            if np.dtype(dtype).kind not in _NUMBERS + "O" or not 0 < size <= _MAX_ITEMS:
                raise ValueError("This is no array that `encode` makes.")
            return np.fromiter(map(decode, items), dtype).reshape(shape)
        case ["scalar", array]:
            return decode(array)[()]
        case ["other", str(text), array, items]:
            return Foreign(text, decode(array), decode(items))
    raise ValueError("This is no value that `encode` makes.")


def _encode(value: Any, count: Iterator[int]) -> Any:
    if next(count) > _MAX_ITEMS:
        raise OverflowError
    if isinstance(value, np.generic) and value.dtype.kind in _NUMBERS:
        return ["scalar", _encode(np.asarray(value), count)]
    if isinstance(value, int) and value.bit_length() > 10_000:  # Python would refuse to write it
        raise OverflowError
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    for kind, container in _CONTAINERS.items():
        if isinstance(value, container):
            return [kind, [_encode(item, count) for item in value]]
    if isinstance(value, dict):
        return ["dict", [_encode(pair, count) for pair in value.items()]]
    if isinstance(value, np.ndarray):
        array = np.asarray(value)
        if array.size > _MAX_ITEMS:
            raise OverflowError
        if array.dtype.char in "gG":  # Python has no long double
            array = array.astype(complex if array.dtype.kind == "c" else float)
        dtype = array.dtype.str if array.dtype.kind in _NUMBERS else "O"
        items = [_encode(item, count) for item in array.ravel().tolist()]
        return ["array", dtype, array.shape, items]
    numbers, contents = _as_numbers(value), _as_list(value)
    return ["other", repr(value)[:1000], _encode(numbers, count), _encode(contents, count)]


def _as_numbers(value: Any) -> np.ndarray | None:
    with contextlib.suppress(Exception):
        array = np.asarray(matrix(value) if isinstance(value, spmatrix) else value)
        return array if array.dtype.kind in _NUMBERS else np.array(value, dtype=float)
    return None


def _as_list(value: Any) -> list[Any] | None:
    with contextlib.suppress(Exception):
        return list(itertools.islice(value, _MAX_ITEMS + 1))
    return None
