"""Host arrays in a call: copied to the device before it, and back after it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._array import Array, uploaded, write_back
from ._device import Device
from ._dtypes import DType
from ._errors import Unsuitable, describe
from ._host import Host, as_host, converted
from ._image import Image
from ._pyopencl import adopted, is_on_another_queue, is_pyopencl_memory

_ARRAY = "pass a `clinch.Array` or a NumPy array"
_BYTE = np.dtype(np.uint8)


@dataclass
class _Copy:
    name: str
    host: Host
    is_written: bool
    target: Array | Image


def _has_buffer(value: Any) -> bool:
    try:
        memoryview(value).release()
    except (TypeError, ValueError):
        return False
    return True


def _listed(values: Any, dtype: DType | None) -> Host:
    """A list takes the kernel's type, as a number does."""
    host = as_host(values, dtype)
    if dtype is not None and dtype.base.kind in "iu" and host.size and np.any(host != values):
        raise Unsuitable(describe(values), f"pass integers that fit {dtype.base}")
    return host if dtype is None else converted(host, dtype)


def host_array(value: Any, is_written: bool, dtype: DType | None = None) -> Host:
    """One that shares the memory of `value`, if it is to be written."""
    shares_memory = isinstance(value, np.ndarray) or _has_buffer(value)
    is_list = isinstance(value, (list, tuple, range))
    if isinstance(value, np.generic) or not (shares_memory or is_list or hasattr(value, "__array__")):
        raise Unsuitable(describe(value), _ARRAY)
    only_read = "or declare the parameter `const` if it is only read"
    if is_written and not shares_memory:
        raise Unsuitable(f"{describe(value)}, which cannot take the result", f"{_ARRAY}, {only_read}")
    host = _listed(value, dtype) if is_list else as_host(value)
    repeats = any(side > 1 and not step for side, step in zip(host.shape, host.strides))
    if is_written and (not host.flags.writeable or (repeats and host.size)):
        given = "a broadcast array" if repeats and host.size else "a read-only array"
        raise Unsuitable(f"{given}, which cannot take the result", f"pass its `copy()`, {only_read}")
    return host


def _overlap(a: Host, b: Host) -> bool:
    try:
        return np.shares_memory(a, b, max_work=100_000)  # type: ignore[arg-type, unused-ignore]
    except RuntimeError:
        return True


def _place(host: Host) -> object:
    """Equal for arrays that list the same elements in the same order."""
    order = host.size if host.flags.c_contiguous else (host.shape, host.strides)
    return host.ctypes.data, host.dtype, order


class Staging:
    """The arrays of one call that are not clinch's own. Its methods raise `Unsuitable`."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._copies: list[_Copy] = []
        self._is_awaited_elsewhere = False

    def array(self, name: str, value: Any, is_written: bool = False) -> Array:
        """Any kind of array as a `clinch.Array` of its own dtype."""
        if isinstance(value, Array):
            return value
        if is_pyopencl_memory(value):
            return self.shared(value, _BYTE)
        host = host_array(value, is_written)
        return self.upload(name, host, is_written, host)

    def shared(self, value: Any, dtype: DType) -> Array:
        self._is_awaited_elsewhere |= is_on_another_queue(value, self.device)
        return adopted(value, dtype, self.device)

    def upload(self, name: str, host: Host, is_written: bool, laid_out: Host) -> Array:
        """`laid_out` is `host` as the device needs it. An array that is given twice is copied once."""
        for earlier in self._copies:
            if not (is_written or earlier.is_written) or not _overlap(earlier.host, host):
                continue
            target = earlier.target
            is_same = isinstance(target, Array) and _place(earlier.host) == _place(host)
            if not is_same or target.dtype != laid_out.dtype.newbyteorder("="):
                fix = "pass a `copy()` of the one that is read, or slices of one `clinch.array`"
                raise Unsuitable(f"a NumPy array that overlaps `{earlier.name}`, and one is written", fix)
            if isinstance(target, Array) and target.size == laid_out.size:
                earlier.is_written = True
                if is_written:
                    earlier.host, earlier.target = host, target.reshape(laid_out.shape)
                return target.reshape(laid_out.shape)
        result = uploaded(laid_out, self.device)
        self.note(name, host, is_written, result)
        return result

    def note(self, name: str, host: Host, is_written: bool, target: Array | Image) -> None:
        self._copies.append(_Copy(name, host, is_written, target))

    def finish(self) -> None:
        """After a fault or Ctrl-C, every host array is as it was."""
        written = [copy for copy in self._copies if copy.is_written]
        if written or self._is_awaited_elsewhere:
            self.device.finish()
        for copy in written:
            if isinstance(copy.target, Image):
                copy.host[...] = copy.target.numpy()
            else:
                write_back(copy.target, copy.host)
