"""The library's algorithms, on clinch's, NumPy's or PyOpenCL's arrays."""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _native
from ._array import Array, zeros
from ._errors import Error, Unsuitable, describe, given_for, refusal
from ._generated import gather_rows, rows_of_words, transposed
from ._operands import INDICES, KEYS, NUMBERS, Operands, as_bits, as_unsigned, is_same_view
from ._values import packed

_U32, _U64 = np.dtype(np.uint32), np.dtype(np.uint64)


def _lanes(call: Operands, values: Array, axis: int | None) -> tuple[int, ...]:
    """The sides that the call treats one by one."""
    if axis is None:
        return ()
    with given_for(call.call, "axis"):
        if not isinstance(axis, (int, np.integer)) or axis not in (0, -values.ndim) or not values.ndim:
            raise Unsuitable(describe(axis), "give None for all elements, or 0 for each column")
    return values.shape[1:]


def _columns(array: Array, lanes: tuple[int, ...]) -> list[Array]:
    if not lanes:
        return [array]
    matrix = transposed(array.reshape(len(array), math.prod(lanes)))
    return [matrix[lane] for lane in range(len(matrix))]


def _fill_columns(out: Array, lanes: tuple[int, ...], fill: Callable[[int, Array], object]) -> None:
    if not lanes:
        fill(0, out)
        return
    matrix = zeros((math.prod(lanes), len(out)), out.dtype, out.device)
    for lane in range(len(matrix)):
        fill(lane, matrix[lane])
    transposed(matrix, out.reshape(matrix.shape[::-1]))


def _reduce(name: str, axis: int | None, out: Any, values: Any, others: Any = None) -> Any:
    call = Operands(name, values, others, out)
    inputs = [call.array("a" if name == "dot" else "values", values, NUMBERS)]
    first, is_position = inputs[0], name.startswith("arg")
    if name == "dot":
        inputs.append(call.array("b", others, [first.dtype.name], shape=first.shape))
    lanes = _lanes(call, first, axis)
    if name not in ("sum", "dot") and out is None and not (len(first) if lanes else first.size):
        raise refusal(f"`{call.call}` was given no elements", "test for an empty array first", "range")
    result = call.output(out, lanes, _U64 if is_position else first.dtype)
    call.require_apart(result, *inputs)
    slots = result.reshape(result.size)
    for lane, columns in enumerate(zip(*(_columns(each, lanes) for each in inputs))):
        slot = slots[lane : lane + 1] if lanes else result
        if name == "dot":
            _native.dot(as_unsigned(columns[0]), as_unsigned(columns[1]), slot)
        elif is_position:
            _native.position(name == "argmax", columns[0], slot)
        else:
            _native.reduce(name, columns[0], slot)
    if out is not None:
        return call.result(out, result)
    value = result.numpy()
    return int(value) if is_position and not lanes else value[()]


def sum(values: Any, axis: int | None = None, out: Any = None) -> Any:
    """The sum, of the same dtype, so integers wrap. Floats give the same bits on every run.

    `axis=0` sums each column. With a device array as `out`, the call does not wait.
    """
    return _reduce("sum", axis, out, values)


def min(values: Any, axis: int | None = None, out: Any = None) -> Any:
    """The least value. A NaN is passed over unless there is nothing else. Otherwise as `sum`."""
    return _reduce("min", axis, out, values)


def max(values: Any, axis: int | None = None, out: Any = None) -> Any:
    """The greatest value. A NaN is passed over unless there is nothing else. Otherwise as `sum`."""
    return _reduce("max", axis, out, values)


def argmin(values: Any, axis: int | None = None, out: Any = None) -> Any:
    """The first position of the `min`, in C order. An `out` holds `uint64`."""
    return _reduce("argmin", axis, out, values)


def argmax(values: Any, axis: int | None = None, out: Any = None) -> Any:
    """The first position of the `max`, in C order. An `out` holds `uint64`."""
    return _reduce("argmax", axis, out, values)


def dot(a: Any, b: Any, axis: int | None = None, out: Any = None) -> Any:
    """The `sum` of the products of two arrays of one shape and dtype."""
    return _reduce("dot", axis, out, a, b)


def _running_sum(name: str, values: Any, out: Any, axis: int | None) -> Any:
    call = Operands(name, values, out)
    source = call.array("values", values, NUMBERS)
    result, lanes = call.output(out, source.shape, source.dtype), _lanes(call, source, axis)
    call.require_apart(result, source, may_be_one=True)
    columns = _columns(as_unsigned(source), lanes)

    def fill(lane: int, totals: Array) -> None:
        column = None if is_same_view(columns[lane], totals) else columns[lane]
        _native.running_sum(name == "inclusive_sum", column, totals)

    _fill_columns(as_unsigned(result), lanes, fill)
    return call.result(out, result)


def inclusive_sum(values: Any, out: Any = None, *, axis: int | None = None) -> Any:
    """Running totals in C order, or with `axis=0` down each column. `out` may be `values`."""
    return _running_sum("inclusive_sum", values, out, axis)


def exclusive_sum(values: Any, out: Any = None, *, axis: int | None = None) -> Any:
    """As `inclusive_sum`, but each total leaves out its own element, so the first is zero."""
    return _running_sum("exclusive_sum", values, out, axis)


def _bits(call: Operands, bits: Any, keys: Array) -> tuple[int, int]:
    width = 8 * keys.dtype.itemsize
    with given_for(call.call, "bits"):
        try:
            ends = (bits.start, bits.stop) if isinstance(bits, range) and bits.step == 1 else bits
            low, high = map(operator.index, (0, width) if bits is None else ends)
        except (TypeError, ValueError):
            low, high = -1, -1
        if not 0 <= low <= high <= width:
            raise Unsuitable(describe(bits), f"give a range within range(0, {width})")
    return low, high


def sort(keys: Any, *, bits: range | tuple[int, int] | None = None) -> None:
    """Sorts integers or floats of 32 or 64 bits in place. Positive NaNs go last, negative ones first.

    With `bits` it compares only those, where 0 is the least significant; each eight take one pass.
    """
    call = Operands("sort", keys)
    array = call.array("keys", keys, KEYS, ndim=1, is_written=True)
    _native.sort(array, None, _bits(call, bits, array))
    call.finish()


def sort_by_key(keys: Any, values: Any, *, bits: range | tuple[int, int] | None = None) -> None:
    """As `sort`, and moves each element or row of `values` with its key. Equal keys keep their order."""
    call = Operands("sort_by_key", keys, values)
    order = call.array("keys", keys, KEYS, ndim=1, is_written=True)
    moved = call.array("values", values, rows=len(order), is_written=True)
    if order._overlaps(moved):
        raise refusal(f"`keys` and `values` of `{call.call}` overlap", "give each memory of its own")
    [words] = rows_of_words(moved)
    if words.shape[1] == 1:
        _native.sort(order, words, _bits(call, bits, order))
    else:
        places = zeros(len(order), _U32, call.device)
        places.fill(1)
        _native.running_sum(False, None, places)
        _native.sort(order, places, _bits(call, bits, order))
        gather_rows(words.copy(), places, words)
    call.finish()


def gather(source: Any, indices: Any, out: Any = None) -> Any:
    """`source[indices]`, of elements or rows. It waits, to raise an error for a stray index."""
    call = Operands("gather", source, indices, out)
    table, chosen = call.array("source", source), call.array("indices", indices, INDICES)
    table = table if table.ndim else table.reshape(1)
    result = call.output(out, chosen.shape + table.shape[1:], table.dtype)
    call.require_apart(result, table, chosen)
    words, target = rows_of_words(table, result.reshape(chosen.size, *table.shape[1:]))
    if words.shape[1] == 1:
        _native.gather(words, chosen, target)
    elif chosen.size:
        for index in (int(min(chosen)), int(max(chosen))):
            if not 0 <= index < len(table):
                problem = f"`indices` of `{call.call}` has {index}, but `source` has {len(table)} rows"
                raise Error(problem, "range", parameter="indices", index=index, length=len(table))
        gather_rows(words, chosen, target)
    return call.result(out, result)


def histogram(values: Any, bins: int, range: tuple[float, float], out: Any = None) -> Any:
    """The `uint32` counts of `values` in equal bins. NaNs and values outside `range` are left out.

    A range of floats includes its end, as NumPy's does. One of integers does not, as Python's.
    """
    call = Operands("histogram", values, out)
    array = call.array("values", values, NUMBERS)
    with given_for(call.call, "bins"):
        if not isinstance(bins, (int, np.integer)) or not 0 < bins < 2**32:
            raise Unsuitable(describe(bins), "give a number of bins from 1 up")
        bins = operator.index(bins)
    with given_for(call.call, "range"):
        ends: Any = (range.start, range.stop) if isinstance(range, builtins.range) else range
        try:
            first, last = ends[0], ends[1] - (array.dtype.kind != "f")
            rises = len(ends) == 2 and ends[0] < ends[1]
        except (TypeError, LookupError):
            rises = False
        if not rises:
            raise Unsuitable(describe(range), "give a start and a greater end")
        number = _native.Type.number(array.dtype.name)
        assert number is not None
        first, last = (np.frombuffer(packed(number, end), array.dtype).item() for end in (first, last))
    counts = call.output(out, (bins,), _U32)
    call.require_apart(counts, array)
    _native.histogram(array, first, last, counts)
    return call.result(out, counts)


def sum_by_key(keys: Any, values: Any, unique_keys: Any = None, sums: Any = None) -> tuple[Any, Any]:
    """The key and the sum of each run of equal neighbouring keys. Sort first for one sum a key.

    `values` may have columns. Arrays that are given for the results must have room for every run,
    and are returned cut to the number of runs.
    """
    call = Operands("sum_by_key", keys, values, unique_keys, sums)
    runs = call.array("keys", keys, NUMBERS, ndim=1)
    terms = call.array("values", values, NUMBERS, rows=len(runs))
    lanes = terms.shape[1:]

    def room(given: Any) -> int:
        with given_for(call.call, "an output"):
            return len(runs) if given is None else int((*getattr(given, "shape", ()), 0)[0])

    unique = call.output(unique_keys, (room(unique_keys),), runs.dtype, "unique_keys")
    totals = call.output(sums, (room(sums), *lanes), terms.dtype, "sums")
    columns, counts = _columns(as_unsigned(terms), lanes), []

    def fill(lane: int, out: Array) -> None:
        counts.append(_native.sum_by_key(as_bits(runs), columns[lane], as_bits(unique), out))

    _fill_columns(as_unsigned(totals), lanes, fill)
    call.finish()

    def cut(given: Any, own: Array) -> Any:
        # A view would keep room for as many runs as there are keys.
        count = builtins.max(counts, default=0)
        return own[:count].copy() if given is None else given[:count]

    return cut(unique_keys, unique), cut(sums, totals)


def segmented_sum(values: Any, starts: Any, out: Any = None) -> Any:
    """The sum of each `values[starts[i]:starts[i + 1]]`, which is zero if that is empty.

    `values` may have columns. It waits, to raise an error for starts that decrease or pass the end.
    """
    call = Operands("segmented_sum", values, starts, out)
    terms, bounds = call.array("values", values, NUMBERS), call.array("starts", starts, INDICES, ndim=1)
    if not bounds.size:
        fix = "give one more than there are segments, for the end of the last"
        raise refusal(f"`starts` of `{call.call}` is empty", fix, "range", parameter="starts")
    lanes = terms.shape[1:]
    sums = call.output(out, (len(bounds) - 1, *lanes), terms.dtype)
    call.require_apart(sums, terms, bounds)
    columns = _columns(as_unsigned(terms), lanes)
    _fill_columns(as_unsigned(sums), lanes, lambda lane, to: _native.segmented_sum(columns[lane], bounds, to))
    return call.result(out, sums)
