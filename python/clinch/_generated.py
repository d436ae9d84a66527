"""Checked kernels that the package writes itself, for types and code that come at run time."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from ._array import Array, view_of, zeros
from ._device import Device
from ._dtypes import C_NAMES
from ._program import Program, build

_ENABLE_DOUBLE = "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"

_MOVES = """
kernel void transpose(global const WORD* source, global WORD* out, ulong rows, ulong columns) {
    const size_t row = get_global_id(0), column = get_global_id(1);
    out[column * rows + row] = source[row * columns + column];
}

kernel void gather_rows(global const WORD* source, global const INDEX* indices, global WORD* out, ulong words) {
    const size_t i = get_global_id(0);
    out[i] = source[(ulong)indices[i / words] * words + i % words];
}
"""


@lru_cache(maxsize=256)
def program(device: Device, source: str) -> Program:
    # Nobody reads its log, and some drivers print a count of the warnings.
    return build(_ENABLE_DOUBLE + source, device, compiler_options="-w")


def _moves(words: Array, index: str = "uint") -> Program:
    word = C_NAMES[words.dtype.name]
    return program(words.device, f"#define WORD {word}\n#define INDEX {index}\n{_MOVES}")


def rows_of_words(*arrays: Array) -> list[Array]:
    """Arrays with rows of one size, each as rows of the widest integers that fit them all."""
    row = math.prod(arrays[0].shape[1:]) * arrays[0].dtype.itemsize
    size = math.gcd(8, row, *(each._start for each in arrays))
    word = np.dtype(f"u{size}")
    return [view_of(each._memory, each._start, (len(each), row // size), word) for each in arrays]


def transposed(source: Array, out: Array | None = None) -> Array:
    """Of a matrix of numbers."""
    rows, columns = source.shape
    out = zeros((columns, rows), source.dtype, source.device) if out is None else out
    _moves(source).transpose((rows, columns), source, out, rows, columns)
    return out


def gather_rows(source: Array, indices: Array, out: Array) -> None:
    """`source` and `out` are rows of words."""
    moves = _moves(source, C_NAMES[indices.dtype.name])
    moves.gather_rows(out.size, source, indices, out, source.shape[1])
