"""Typed, memory-safe OpenCL kernels.

    shift = clinch.load("shift.cl")
    result = clinch.zeros(4, np.float32)
    shift.subtract(4, np.array([1, 2, 3, 4], np.int32), 100, result)
    result.numpy()

`help(shift.subtract)` shows what a kernel takes. Every error is a `clinch.Error`.
"""

from . import _native
from ._algorithms import (
    argmax,
    argmin,
    dot,
    exclusive_sum,
    gather,
    histogram,
    inclusive_sum,
    max,
    min,
    segmented_sum,
    sort,
    sort_by_key,
    sum,
    sum_by_key,
)
from ._array import Array, array, full, zeros
from ._device import Device, devices, set_default_device
from ._errors import Error
from ._expressions import exclusive_scan, inclusive_scan, map, map_reduce, select, select_indices
from ._image import Image, Sampler
from ._kernel import Kernel
from ._native import Launch, Local
from ._program import Program, build, load
from ._pyopencl import from_pyopencl, to_pyopencl
from ._random import Random
from ._tuning import Candidate, Tuning, tune

__version__ = _native.VERSION

__all__ = [
    "Array",
    "Candidate",
    "Device",
    "Error",
    "Image",
    "Kernel",
    "Launch",
    "Local",
    "Program",
    "Random",
    "Sampler",
    "Tuning",
    "argmax",
    "argmin",
    "array",
    "build",
    "devices",
    "dot",
    "exclusive_scan",
    "exclusive_sum",
    "from_pyopencl",
    "full",
    "gather",
    "histogram",
    "inclusive_scan",
    "inclusive_sum",
    "load",
    "map",
    "map_reduce",
    "max",
    "min",
    "segmented_sum",
    "select",
    "select_indices",
    "set_default_device",
    "sort",
    "sort_by_key",
    "sum",
    "sum_by_key",
    "to_pyopencl",
    "tune",
    "zeros",
]
