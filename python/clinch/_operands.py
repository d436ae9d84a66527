"""The arrays of one call of an algorithm."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

from ._array import Array, zeros
from ._device import Device
from ._dtypes import DType, name_of
from ._errors import Unsuitable, describe, given_for
from ._pyopencl import device_of, is_pyopencl_memory
from ._staging import Staging

INDICES = ("int32", "uint32", "int64", "uint64")
FLOATS = ("float32", "float64")
KEYS = INDICES + FLOATS
NUMBERS = ("int8", "uint8", "int16", "uint16", *KEYS)


class Operands:
    """The call runs where its first device array is. Host arrays are copied there, and back."""

    def __init__(self, call: str, *given: Any) -> None:
        self.call = f"clinch.{call}"
        placed = next((each for each in given if isinstance(each, Array) or is_pyopencl_memory(each)), None)
        with given_for(self.call, "an array"):
            device = (
                placed.device if isinstance(placed, Array) else None if placed is None else device_of(placed)
            )
        self.device = Device(device)
        self._staging = Staging(self.device)

    def array(
        self,
        name: str,
        value: Any,
        dtypes: Collection[str] | None = None,
        *,
        shape: tuple[int, ...] | None = None,
        rows: int | None = None,
        ndim: int | None = None,
        is_written: bool = False,
    ) -> Array:
        with given_for(self.call, name):
            array = self._staging.array(name, value, is_written)
            if array.device is not self.device:
                raise Unsuitable(
                    f"an array on another device than {self.device}", "bring it over with `copy(device)`"
                )
            if dtypes is not None and name_of(array.dtype) not in dtypes:
                fix = f"give one of {', '.join(dtypes)}, converting with `astype` if need be"
                raise Unsuitable(describe(array), fix)
            if ndim is not None and array.ndim != ndim:
                raise Unsuitable(
                    describe(array), f"give it {ndim} dimension{'s' * (ndim != 1)}, with `reshape`"
                )
            if shape is not None and array.shape != shape:
                raise Unsuitable(describe(array), f"give one with the shape {shape}")
            if rows is not None and array.shape[:1] != (rows,):
                raise Unsuitable(describe(array), f"give one of the length {rows}")
        return array

    def output(self, value: Any, shape: tuple[int, ...], dtype: DType, name: str = "out") -> Array:
        """A new array, unless one is given. A single value may have the shape (1,)."""
        if value is None:
            return zeros(shape, dtype, self.device)
        array = self.array(name, value, is_written=True)
        if array.dtype != dtype or (array.shape != shape and (array.shape, shape) != ((1,), ())):
            with given_for(self.call, name):
                raise Unsuitable(describe(array), f"give an array of {dtype} with the shape {shape}")
        return array

    def require_apart(self, output: Array, *inputs: Array, may_be_one: bool = False) -> None:
        for each in inputs:
            is_same = (each._start, each.nbytes, each.size) == (output._start, output.nbytes, output.size)
            if each._overlaps(output) and not (may_be_one and is_same):
                with given_for(self.call, "out"):
                    raise Unsuitable("an array that overlaps an input", "give it memory of its own")

    def finish(self) -> None:
        self._staging.finish()

    def result(self, given: Any, output: Array) -> Any:
        """What the call returns: the array that it was given to fill, or else the new one."""
        self.finish()
        return output if given is None else given


def is_same_view(a: Array, b: Array) -> bool:
    return a._memory is b._memory and (a._start, a.nbytes) == (b._start, b.nbytes)


def as_unsigned(array: Array) -> Array:
    """Integers as those whose sums have the same bits."""
    return array.view(np.dtype(f"u{array.dtype.itemsize}")) if array.dtype.kind == "i" else array


def as_bits(array: Array) -> Array:
    return array.view(np.dtype(f"u{array.dtype.itemsize}"))
