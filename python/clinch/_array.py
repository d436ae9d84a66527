"""Arrays on a device."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._device import Device, DeviceLike
from ._dtypes import DType, checked_dtype, other_types, type_of
from ._errors import UnknownIndex, Unsuitable, describe, given_for, refusal
from ._host import Host, as_host, assign, bytes_of, converted

Shape: TypeAlias = "SupportsIndex | Sequence[SupportsIndex]"

_MOST_BYTES = 2**63 - 1


@dataclass(eq=False)
class Memory:
    """One buffer, of which arrays are views."""

    handle: _native.Array
    device: Device
    owner: Any = None
    """The PyOpenCL buffer, if that library made it."""


class Array(_native.Array):
    """Elements on a device, in C order. Make one with `clinch.array`, `zeros` or `full`.

    Indexing and `reshape` give views, which share its memory and keep it alive. Reading it waits for
    the kernels that were launched before, and raises their fault.
    """

    __module__ = "clinch"
    __slots__ = ("__weakref__", "_dtype", "_memory", "_shape", "_start")

    _dtype: DType
    _memory: Memory
    _shape: tuple[int, ...]
    _start: int

    def __new__(cls, data: ArrayLike, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:  # noqa: PYI034
        return array(data, dtype, device)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def device(self) -> Device:
        return self._memory.device

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    def numpy(self, out: Host | None = None) -> Host:
        """A copy on the host: a new array, or `out`, which must have the same shape and dtype."""
        if out is None:
            out = np.empty(self._shape, self._dtype)
        elif not isinstance(out, np.ndarray) or (out.shape, out.dtype) != (self._shape, self._dtype):
            raise refusal(f"`out` is {describe(out)}", f"give {describe(self)}", parameter="out")
        elif not out.flags.writeable:
            raise refusal("`out` is read-only", "give one that may be written", parameter="out")
        if out.flags.c_contiguous:
            self._read(bytes_of(out))
        else:
            out[...] = self.numpy()
        return out

    def fill(self, value: Any) -> None:
        """As `array[...] = value`."""
        self[...] = value

    def copy(self, device: DeviceLike = None) -> Array:
        """A copy on its own device, or on another."""
        result = zeros(self._shape, self._dtype, self.device if device is None else device)
        result._copy_from(self)
        return result

    def astype(self, dtype: DTypeLike) -> Array:
        """A copy of another dtype, converted on the host. `clinch.map("a", …, dtype=…)` stays on the device."""
        return array(self, dtype)

    def reshape(self, *shape: Shape) -> Array:
        """A view with another shape, in which one side may be -1."""
        with given_for("reshape", "shape"):
            sides = _sides(shape[0] if len(shape) == 1 else shape, least=-1)
            known = math.prod(side for side in sides if side != -1)
            if sides.count(-1) == 1 and known:
                sides = tuple(self.size // known if side == -1 else side for side in sides)
            if -1 in sides or math.prod(sides) != self.size:
                raise Unsuitable(str(shape), f"give sides whose product is its size, {self.size}")
        return view_of(self._memory, self._start, sides, self._dtype)

    def view(self, dtype: DTypeLike) -> Array:
        """The same bytes as another dtype. As in NumPy, the last side changes if the size does."""
        with given_for("view", "dtype"):
            dtype = checked_dtype(dtype)
            shape = self._shape
            if dtype.itemsize != self._dtype.itemsize:
                row = math.prod(shape[-1:]) * self._dtype.itemsize
                if row % dtype.itemsize:
                    fix = f"give one that divides the {row} bytes of the last side"
                    raise Unsuitable(f"a type of {dtype.itemsize} bytes", fix)
                shape = (*shape[:-1], row // dtype.itemsize)
        return view_of(self._memory, self._start, shape, dtype)

    def _part(self, key: Any) -> Array:
        keys = list(key) if isinstance(key, tuple) else [key]
        if keys and keys[-1] is Ellipsis:
            keys.pop()
        if len(keys) > self.ndim:
            raise UnknownIndex(f"{len(keys)} indices are too many for {describe(self)}", "range")
        first, shape, is_whole_from_here = 0, [], False
        for axis, (each, side) in enumerate(zip(keys, self._shape)):
            start, count = _span(each, side, key)
            if is_whole_from_here and count != side:
                raise _scattered(key)
            first += start * math.prod(self._shape[axis + 1 :])
            if isinstance(each, slice):
                shape.append(count)
                is_whole_from_here |= count > 1
        sides = (*shape, *self._shape[len(keys) :])
        start = self._start + first * self._dtype.itemsize if all(sides) else self._start
        return view_of(self._memory, start, sides, self._dtype)

    def __getitem__(self, key: Any) -> Any:
        """A view of elements that lie together, or the value of a single one."""
        part = self._part(key)
        return part if part._shape or key is Ellipsis else part.numpy()[()]

    def __setitem__(self, key: Any, value: Any) -> None:
        part = self._part(key)
        if isinstance(value, Array) and (value.shape, value.dtype) == (part.shape, part.dtype):
            part._copy_from(value)
            return
        with given_for("Array.__setitem__", "value"):
            host = converted(as_host(value, part.dtype), part.dtype)
            try:
                whole = np.broadcast_to(host, part.shape)
            except ValueError:
                raise Unsuitable(describe(host), f"give one value, or the shape {part.shape}") from None
        if host.size == part.size or part.shape[part.ndim - host.ndim :] != host.shape:
            part._write(bytes_of(whole))
        elif not bytes_of(host).any():
            part._zero()
        elif part.size:
            view_of(part._memory, part._start, host.shape, host.dtype)._write(bytes_of(host))
            part._repeat(host.nbytes)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("an array with no dimensions has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Any]:
        """Over a copy on the host."""
        return iter(self.numpy())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Host:
        if copy is False:
            raise ValueError("a `clinch.Array` is on a device, so NumPy needs a copy of it")
        return np.asarray(self.numpy(), dtype)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Any, tuple[Host]]:
        """It is unpickled onto the default device."""
        return array, (self.numpy(),)

    def __repr__(self) -> str:
        return f"<clinch.Array of {self._dtype} with the shape {self._shape}, on {self.device}>"


def _span(key: Any, side: int, whole_key: Any) -> tuple[int, int]:
    """The first index and the count."""
    try:
        if isinstance(key, slice):
            indices = range(*key.indices(side))
            if indices.step == 1 or len(indices) < 2:
                return max(indices.start, 0), len(indices)
        elif not isinstance(key, bool):
            index = operator.index(key)
            if -side <= index < side:
                return index % side, 1
            problem = f"the index {index} is outside a side of {side}"
            raise UnknownIndex(problem, "range", index=index, length=side)
    except (TypeError, ValueError):
        pass
    raise _scattered(whole_key)


def _scattered(key: Any) -> UnknownIndex:
    fix = "index with integers and one slice with no step, use `clinch.gather`, or index its `numpy()`"
    problem = f"a view's elements must lie together, but the index is {describe(key)}"
    return UnknownIndex(f"{problem}; {fix}", "range", fix=fix)


def _sides(shape: Any, least: int = 0) -> tuple[int, ...]:
    try:
        listed = shape if isinstance(shape, (tuple, list)) else [shape]
        sides = tuple(map(operator.index, listed))
        if len(sides) <= 32 and all(least <= side <= _MOST_BYTES for side in sides):
            return sides
    except TypeError:
        pass
    raise Unsuitable(describe(shape), "give a whole number from 0 up, or a tuple of them")


def view_of(memory: Memory, start: int, shape: tuple[int, ...], dtype: DType) -> Array:
    shape, dtype = shape + dtype.shape, dtype.base
    end = start + math.prod(shape) * dtype.itemsize
    types = type_of(dtype), other_types(dtype, shape)
    view = _native.Array.__new__(Array, memory.handle, start, end, *types)
    view._memory, view._start, view._shape, view._dtype = memory, start, shape, dtype
    return view


def uploaded(host: Host, device: Device) -> Array:
    """It raises `Unsuitable`."""
    host = converted(host, checked_dtype(host.dtype))
    handle = _native.Array._uploaded(device._handle, bytes_of(host))
    return view_of(Memory(handle, device), 0, host.shape, host.dtype)


def array(data: ArrayLike, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """A copy of `data` on the device, in C order.

    With a `dtype` it is converted as NumPy does, except that a struct's fields go by name.
    """
    with given_for("clinch.array", "dtype"):
        wanted = None if dtype is None else checked_dtype(dtype)
    if isinstance(data, Array):
        device = data.device if device is None else device
        if wanted is None or wanted == data.dtype:
            return data.copy(device)
    with given_for("clinch.array", "data"):
        host = as_host(data, wanted)
        return uploaded(host if wanted is None else converted(host, wanted), Device(device))


def zeros(shape: Shape, dtype: DTypeLike = np.float32, device: DeviceLike = None) -> Array:
    """An array of zeros. The dtype is `float32` unless one is given."""
    with given_for("clinch.zeros", "shape"):
        sides = _sides(shape)
    with given_for("clinch.zeros", "dtype"):
        dtype = checked_dtype(dtype)
    count, device = math.prod(sides) * dtype.itemsize, Device(device)
    if count > _MOST_BYTES:
        problem = f"the shape {sides} takes more bytes than any device has"
        raise refusal(problem, "work in smaller pieces", "out_of_memory")
    return view_of(Memory(_native.Array._zeroed(device._handle, count), device), 0, sides, dtype)


def full(shape: Shape, value: Any, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """An array whose elements are all `value`. The dtype is NumPy's for it, unless one is given."""
    with given_for("clinch.full", "value"):
        result = zeros(shape, as_host(value).dtype if dtype is None else dtype, device)
    result.fill(value)
    return result


def write_back(source: Array, target: Host) -> None:
    """Into the host array that it was converted from."""
    if (source.shape, source.dtype) == (target.shape, target.dtype):
        source.numpy(target)
    elif target.size:
        assign(target, source.numpy())
