"""Choosing devices, and leaving them in order at a fork or the exit."""

from __future__ import annotations

import atexit
import operator
import os
import sys
import time
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from . import _native
from ._errors import Error, describe, refusal

if TYPE_CHECKING:
    from pyopencl import CommandQueue

DeviceLike: TypeAlias = "Device | str | int | CommandQueue | None"

_by_index: dict[int, Device] = {}
_by_queue: dict[int, Device] = {}
_default: Device | None = None


class Device:
    """A CPU or GPU that runs kernels, one after another.

    `Device()` is the default one. A choice is an index into `clinch.devices()`, "cpu", "gpu", part
    of a device's or a platform's name, or a PyOpenCL queue to work on. Every `device=` takes the same.
    """

    __module__ = "clinch"

    name: str
    vendor: str
    platform: str
    version: str
    driver_version: str
    kind: str
    """"cpu", "gpu" or "accelerator"."""
    index: int
    extensions: list[str]
    compute_units: int
    global_memory: int
    local_memory: int
    max_group_size: int
    has_fp64: bool
    has_fp16: bool
    has_images: bool

    _handle: _native.Device
    _queue: Any = None

    def __new__(cls, choice: DeviceLike = None) -> Device:  # noqa: PYI034
        global _default
        if isinstance(choice, Device):
            return choice
        if choice is None:
            _default = _default or devices()[_native.Device.choose(None)]
            return _default
        if is_queue(choice):
            if choice.int_ptr not in _by_queue:
                adopted = _open(_native.Device.adopt(choice.int_ptr))
                adopted._queue = choice
                _by_queue.setdefault(choice.int_ptr, adopted)
            return _by_queue[choice.int_ptr]
        try:
            text = choice if isinstance(choice, str) else str(operator.index(choice))  # type: ignore[arg-type, unused-ignore]
        except (TypeError, ValueError):
            fix = 'give a `clinch.Device`, an index, "cpu", "gpu", part of a name, or a PyOpenCL queue'
            raise refusal(f"the device is {describe(choice)}", fix, "no_device") from None
        return devices()[_native.Device.choose(text.encode(errors="replace").decode())]

    @staticmethod
    def for_local_rank() -> Device:
        """One device for each process that `mpirun` or `srun` started on this machine."""
        return devices()[_native.Device.choose_for_rank()]

    def finish(self) -> None:
        """Waits for its work, and raises a fault of this thread's launches."""
        self._handle.finish()

    def memory_in_use(self) -> int:
        """The bytes of its live arrays and images, and of the algorithms' scratch."""
        return self._handle.memory_in_use()

    def release_memory(self) -> None:
        """Frees what is kept only to save time: the algorithms' scratch, and deleted arrays."""
        self._handle.release_memory()

    def _lend_queue(self) -> CommandQueue:
        import pyopencl

        if self._queue is None:
            self._queue = pyopencl.CommandQueue.from_int_ptr(self._handle.lend())
            _by_queue[self._queue.int_ptr] = self
        return self._queue  # type: ignore[no-any-return, unused-ignore]

    def __reduce__(self) -> tuple[type[Device], tuple[int]]:
        return Device, (self.index,)

    def __deepcopy__(self, memo: object) -> Device:
        return self

    def __str__(self) -> str:
        return f"{self.name} ({self.platform})"

    def __repr__(self) -> str:
        return f"<clinch.Device {self.index}: {self}>"


def is_queue(value: object) -> TypeGuard[CommandQueue]:
    return isinstance(value, getattr(sys.modules.get("pyopencl"), "CommandQueue", ()))


def _open(handle: _native.Device) -> Device:
    device = object.__new__(Device)
    device.__dict__.update(handle.info(), _handle=handle)
    return device


def devices() -> list[Device]:
    """Every device of every platform. Having none is an error, which says what to install."""
    global _by_index
    if not _by_index:
        found = dict(enumerate(map(_open, _native.Device.all())))
        # Another thread may have been quicker.
        _by_index = _by_index or found
    return list(_by_index.values())


def set_default_device(choice: DeviceLike) -> Device:
    """Chooses the device for calls that name none. `None` goes back to the fastest."""
    global _default
    _default = None if choice is None else Device(choice)
    return Device()


def shared_devices() -> list[Device]:
    return list(_by_queue.values())


@atexit.register
def _finish_all() -> None:
    """A driver that is still compiling or running a kernel when the process exits may crash."""
    if not _native.begin_exit():
        return
    try:
        while _native.calls_in_progress():
            time.sleep(0.002)
        for device in {*_by_index.values(), *_by_queue.values()}:
            try:
                device._handle.finish_at_exit()
            except Error as error:
                print(f"clinch: nothing had read this error at the exit: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        pass


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_native.note_fork)
