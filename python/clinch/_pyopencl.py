"""Sharing queues and buffers with PyOpenCL, with no copy.

Both libraries enqueue on one queue, which keeps their work in order.
"""

from __future__ import annotations

import sys
import weakref
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._array import Array, Memory, view_of, zeros
from ._device import Device, DeviceLike, is_queue, shared_devices
from ._dtypes import DType, checked_dtype
from ._errors import Unsuitable, describe, given_for, refusal

if TYPE_CHECKING:
    import pyopencl
    import pyopencl.array

# A buffer is wrapped once, so that overlaps between its views are seen.
_memories: weakref.WeakValueDictionary[tuple[Device, int], Memory] = weakref.WeakValueDictionary()
_still_in_use: list[object] = []


def is_pyopencl_array(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("pyopencl.array"), "Array", ()))


def is_pyopencl_memory(value: object) -> bool:
    holder = getattr(sys.modules.get("pyopencl"), "MemoryObjectHolder", ())
    return isinstance(value, holder) or is_pyopencl_array(value)


def is_on_another_queue(value: Any, device: Device) -> bool:
    return is_pyopencl_array(value) and value.queue not in (None, device._lend_queue())


def device_of(value: Any) -> Device:
    if is_pyopencl_array(value) and value.queue is not None:
        return Device(value.queue)
    known = [each for each in shared_devices() if each._queue.context == value.context]
    if len(known) != 1:
        fix = "pass `clinch.from_pyopencl(it, device=queue)`"
        raise Unsuitable("PyOpenCL's memory, with no queue to work on", fix)
    return known[0]


def _release_after_work(device: Device, host_memory: object) -> None:
    _still_in_use.append(host_memory)
    device._handle.wait()
    del _still_in_use[[id(each) for each in _still_in_use].index(id(host_memory))]


def _memory_of(buffer: Any, device: Device) -> tuple[Memory, int]:
    """The whole buffer, and where a sub-buffer starts in it."""
    import pyopencl as cl

    if not isinstance(buffer, cl.MemoryObjectHolder) or buffer.type != cl.mem_object_type.BUFFER:
        fix = "only a `pyopencl.Buffer` can be shared, so copy it through NumPy"
        raise Unsuitable(f"PyOpenCL's `{type(buffer).__name__}`", fix)
    if buffer.context != device._lend_queue().context:
        fix = "work on its queue, by giving `device=queue` to `clinch.load` and the others"
        raise Unsuitable("PyOpenCL's memory of another context", fix)
    parent = buffer.associated_memobject
    whole: Any = buffer if parent is None else parent
    memory = _memories.get((device, whole.int_ptr))
    if memory is None:
        made = Memory(_native.Array._adopt(device._handle, whole.int_ptr), device, whole)
        memory = _memories.setdefault((device, whole.int_ptr), made)
        if (host_memory := getattr(whole, "hostbuf", None)) is not None:
            weakref.finalize(made, _release_after_work, device, host_memory).atexit = False
    return memory, buffer.offset


def adopted(value: Any, dtype: DType, device: Device) -> Array:
    """`dtype` is for a plain buffer. It raises `Unsuitable`."""
    if not is_pyopencl_array(value):
        memory, start = _memory_of(value, device)
        return view_of(memory, start, (value.size // dtype.itemsize,), dtype)
    if checked_dtype(value.dtype) != value.dtype or not value.flags.c_contiguous:
        fix = "pass one in C order and the host's byte order, such as its `copy()`"
        raise Unsuitable("a PyOpenCL array that is strided, transposed or swapped", fix)
    if not value.size:
        return zeros(value.shape, value.dtype, device)
    memory, start = _memory_of(value.base_data, device)
    if is_on_another_queue(value, device):
        value.queue.finish()
    if value.queue != device._queue:
        value.finish()
    return view_of(memory, start + value.offset, tuple(map(int, value.shape)), value.dtype)


@overload
def from_pyopencl(shared: pyopencl.CommandQueue) -> Device: ...  # type: ignore[overload-overlap, unused-ignore]
@overload
def from_pyopencl(shared: Any, dtype: DTypeLike = ..., device: DeviceLike = None) -> Array: ...
def from_pyopencl(shared: Any, dtype: DTypeLike = np.uint8, device: DeviceLike = None) -> Device | Array:
    """A device that works on a PyOpenCL queue, or an array over its array or buffer, with no copy.

    A plain buffer takes a `dtype`, and as `device` its queue, unless clinch knows only one there.
    """
    if is_queue(shared):
        return Device(shared)
    with given_for("clinch.from_pyopencl", "dtype"):
        dtype = checked_dtype(dtype)
    with given_for("clinch.from_pyopencl", "shared"):
        if not is_pyopencl_memory(shared):
            raise Unsuitable(describe(shared), "give a queue, an array or a buffer of PyOpenCL's")
        return adopted(shared, dtype, device_of(shared) if device is None else Device(device))


@overload
def to_pyopencl(shared: Device) -> pyopencl.CommandQueue: ...
@overload
def to_pyopencl(shared: Array) -> pyopencl.array.Array: ...
def to_pyopencl(shared: Device | Array) -> Any:
    """A device's queue, or a `pyopencl.array.Array` on that queue over an array, with no copy."""
    try:
        import pyopencl.array
    except ImportError:
        raise refusal("PyOpenCL is not installed", "run `pip install pyopencl`", "unsupported") from None
    if isinstance(shared, Device):
        return shared._lend_queue()
    with given_for("clinch.to_pyopencl", "shared"):
        if not isinstance(shared, Array):
            raise Unsuitable(describe(shared), "give a `clinch.Device` or a `clinch.Array`")
    memory, queue = shared._memory, shared.device._lend_queue()
    if not shared.size:
        return pyopencl.array.Array(queue, shared.shape, shared.dtype)
    address, start = shared._lend()
    _memories.setdefault((memory.device, address), memory)
    buffer = pyopencl.Buffer.from_int_ptr(address) if memory.owner is None else memory.owner
    return pyopencl.array.Array(queue, shared.shape, shared.dtype, data=buffer, offset=start)
