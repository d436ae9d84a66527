"""The algorithms that take OpenCL C from the caller.

The library runs such code as it is written, which is `unsafe` in Rust. Here it runs in checked kernels.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._algorithms import gather
from ._array import Array, zeros
from ._dtypes import C_NAMES, DType, checked_dtype, name_of, struct_names
from ._errors import Unsuitable, describe, given_for, refusal
from ._generated import program
from ._operands import NUMBERS, Operands
from ._plain import as_flag
from ._program import Program

_NAMES = "abcdefgh"
# The elements that one work-item combines in turn, which bounds a float sum's rounding error.
_RUN = 16
# A scan's runs are of neighbours, so short ones keep a GPU's accesses together.
_SCAN_RUN = 4

_MAP = """
kernel void clinch_map(global CLINCH_T* clinch_out CLINCH_INPUTS) {
    const size_t clinch_i = get_global_id(0);
    clinch_out[clinch_i] = CLINCH_ITEM;
}
"""

_REDUCE = """
kernel void clinch_reduce(global CLINCH_T* clinch_out, CLINCH_T clinch_total, ulong clinch_n CLINCH_INPUTS) {
    for (size_t clinch_i = get_global_id(0); clinch_i < clinch_n; clinch_i += get_global_size(0))
        clinch_total = clinch_combine(clinch_total, CLINCH_ITEM);
    clinch_out[get_global_id(0)] = clinch_total;
}
"""

_SCAN = f"""
#define CLINCH_RUN \\
    for (size_t clinch_i = get_global_id(0) * {_SCAN_RUN}; \\
         clinch_i < min((ulong)(get_global_id(0) + 1) * {_SCAN_RUN}, clinch_n); clinch_i++)

kernel void clinch_totals(global CLINCH_T* clinch_out, CLINCH_T clinch_total, ulong clinch_n CLINCH_INPUTS) {{
    CLINCH_RUN clinch_total = clinch_combine(clinch_total, CLINCH_ITEM);
    clinch_out[get_global_id(0)] = clinch_total;
}}

kernel void clinch_scan(global CLINCH_T* clinch_out, global const CLINCH_T* clinch_before,
                        uint clinch_is_inclusive, ulong clinch_n CLINCH_INPUTS) {{
    CLINCH_T clinch_total = clinch_before[get_global_id(0)];
    CLINCH_RUN {{
        const CLINCH_T clinch_next = clinch_combine(clinch_total, CLINCH_ITEM);
        if (clinch_is_inclusive) clinch_total = clinch_next;
        clinch_out[clinch_i] = clinch_total;
        clinch_total = clinch_next;
    }}
}}
"""


def _c_name(dtype: DType) -> str:
    if dtype.kind == "c" and dtype.itemsize <= 16:
        return f"{C_NAMES[np.finfo(dtype).dtype.name]}2"
    if name_of(dtype.base) in NUMBERS and dtype.shape in ((), (2,), (4,), (8,), (16,)):
        return C_NAMES[name_of(dtype.base)] + "".join(str(lanes) for lanes in dtype.shape)
    if name := "uchar" if dtype.kind == "b" else struct_names.get(dtype):
        return name
    fix = "use numbers other than float16, vectors of 2, 4, 8 or 16, or one of a program's `types`"
    raise Unsuitable(f"elements of {dtype}", fix)


@dataclass
class _Input:
    value: Any
    dtype: DType


class _Expression:
    """An expression of up to eight inputs, with the type of its value."""

    def __init__(
        self, call: Operands, text: str, given: Sequence[Any], definitions: str, vectors: bool
    ) -> None:
        self.call, self.text, self.definitions = call, text, definitions
        if not isinstance(text, str) or not isinstance(definitions, str):
            raise refusal(
                f"`{call.call}` takes OpenCL C in a str", "pass the expression first, then its inputs"
            )
        with given_for(call.call, "vectors"):
            vectors = as_flag(vectors)
        arrays = {
            name: call.array(name, value)
            for name, value in zip(_NAMES, given)
            if not isinstance(value, (int, float, complex, np.generic))
        }
        if not arrays or len(given) > len(_NAMES):
            fix = "pass up to eight, with an array among them"
            raise refusal(f"`{call.call}` was given {len(given)} inputs and {len(arrays)} arrays", fix)
        self.arrays = list(arrays.values())
        self.shape = self.arrays[0].shape[: 1 if vectors else None]
        self.size = math.prod(self.shape)
        has_double = any(each.dtype == np.float64 for each in self.arrays)
        self.inputs = []
        for name, value in zip(_NAMES, given):
            with given_for(call.call, name):
                each = self._column(arrays[name], vectors) if name in arrays else _single(value, has_double)
                _c_name(each.dtype)
            self.inputs.append(each)

    def _column(self, array: Array, vectors: bool) -> _Input:
        if array.shape[: 1 if vectors else None] != self.shape:
            raise Unsuitable(describe(array), f"give every array the shape {self.shape}")
        return _Input(array, np.dtype((array.dtype, array.shape[len(self.shape) :])))

    def result_type(self, dtype: DTypeLike | None) -> DType:
        """The one that is asked for; else the first array's, or the widest float if that has integers."""
        if dtype is not None:
            with given_for(self.call.call, "dtype"):
                _c_name(found := checked_dtype(dtype))
                return found
        first = next(each.dtype for each in self.inputs if isinstance(each.value, Array))
        floats = [each.dtype for each in self.inputs if each.dtype.kind == "f"]
        return max(floats, key=lambda each: each.itemsize) if floats and first.kind in "biuf" else first

    def build(self, kernels: str, dtype: DType, operator: str = "") -> Program:
        result, formal, inputs, actual = _c_name(dtype), "", "", ""
        for name, each in zip(_NAMES, self.inputs):
            ty, is_array = _c_name(each.dtype), isinstance(each.value, Array)
            formal += f", {ty} {name}"
            inputs += f", global const {ty}* clinch_{name}" if is_array else f", {ty} clinch_{name}"
            actual += f", clinch_{name}[clinch_i]" if is_array else f", clinch_{name}"
        # On a line of its own, the caller's code may end in a comment, and an error quotes it alone.
        test = " != 0" if dtype.kind == "b" else ""
        lines = [
            self.definitions,
            f"{result} clinch_item(ulong i{formal}) {{ return (",
            self.text,
            f"){test}; }}",
        ]
        if operator:
            lines += [
                f"{result} clinch_combine({result} a, {result} b) {{ return (",
                operator,
                f"){test}; }}",
            ]
        lines += [f"#define CLINCH_T {result}", f"#define CLINCH_INPUTS {inputs}"]
        lines += [f"#define CLINCH_ITEM clinch_item(clinch_i{actual})", kernels]
        return program(self.call.device, "\n".join(lines))

    @property
    def values(self) -> list[Any]:
        return [each.value for each in self.inputs]

    def of_each(self, array: Array, dtype: DType) -> _Expression:
        """The elements of `array` as they are."""
        return _Expression(self.call, "a", [array], self.definitions, bool(dtype.shape))


def _single(value: Any, has_double: bool) -> _Input:
    if isinstance(value, np.generic):
        return _Input(value, value.dtype)
    if isinstance(value, int):
        return _Input(value, np.dtype("i4" if abs(value) < 2**31 else "i8" if value < 2**63 else "u8"))
    return _Input(value, np.result_type(np.float64 if has_double else np.float32, value))


def _operator(call: Operands, operator: str, identity: Any, dtype: DType) -> tuple[str, Any]:
    if isinstance(operator, str) and identity is not None:
        return {"sum": "a + b", "min": "min(a, b)", "max": "max(a, b)"}.get(operator, operator), identity
    lane = dtype.base
    if not isinstance(operator, str) or operator not in ("sum", "min", "max") or lane.kind not in "iufc":
        fix = 'give "sum", "min" or "max" for numbers, or an expression of `a` and `b` and its `identity`'
        raise refusal(f"`operator` of `{call.call}` is {describe(operator)}", fix, parameter="operator")
    if operator == "sum":
        return "a + b", np.zeros((), dtype)
    low, high = (-np.inf, np.inf) if lane.kind in "fc" else (np.iinfo(lane).min, np.iinfo(lane).max)
    function = f"f{operator}" if lane.kind in "fc" else operator
    return f"{function}(a, b)", np.full(dtype.shape, high if operator == "min" else low, lane)


def _type_of_rows(out: Any, sides: int) -> DType | None:
    if not isinstance(getattr(out, "dtype", None), np.dtype):
        return None
    return np.dtype((out.dtype, out.shape[sides:]))


def map(
    expression: str,
    *inputs: Any,
    out: Any = None,
    dtype: DTypeLike | None = None,
    definitions: str = "",
    vectors: bool = False,
) -> Any:
    """`expression` of each element. It is OpenCL C, which sees the inputs as `a`, `b`, `c` and so on,
    and the position as `i`. An input is an array or a single value, and `out` may be one of them.

    dtype: of the result. It is the first array's, or the widest float among the inputs.
    definitions: functions, macros, and the structs that the arrays hold.
    vectors: makes each row of a matrix one element, such as a `float4`.
    """
    call = Operands("map", *inputs, out)
    each = _Expression(call, expression, inputs, definitions, vectors)
    element = each.result_type(_type_of_rows(out, len(each.shape)) if dtype is None else dtype)
    result = call.output(out, each.shape + element.shape, element.base)
    call.require_apart(result, *each.arrays, may_be_one=True)
    each.build(_MAP, element).clinch_map(each.size, result, *each.values)
    return call.result(out, result)


def map_reduce(
    expression: str,
    *inputs: Any,
    operator: str = "sum",
    identity: Any = None,
    out: Any = None,
    dtype: DTypeLike | None = None,
    definitions: str = "",
    vectors: bool = False,
) -> Any:
    """Combines the values of a `map`, which are never stored. With `out` it does not wait.

    operator: "sum", "min", "max", or an associative and commutative expression of `a` and `b`.
    identity: the value that leaves any other as it is, under an expression of your own.
    """
    call = Operands("map_reduce", *inputs, out)
    each = _Expression(call, expression, inputs, definitions, vectors)
    element = each.result_type(getattr(out, "dtype", None) if dtype is None and not vectors else dtype)
    combine, identity = _operator(call, operator, identity, element)
    result = call.output(out, element.shape, element.base)
    while True:
        count = max(1, -(-each.size // _RUN))
        totals = result if count == 1 else zeros(count, element, call.device)
        each.build(_REDUCE, element, combine).clinch_reduce(count, totals, identity, each.size, *each.values)
        if count == 1:
            return result.numpy()[()] if out is None else call.result(out, result)
        each = each.of_each(totals, element)


def _scan_into(out: Array, each: _Expression, combine: str, identity: Any, is_inclusive: bool) -> None:
    element, runs = each.inputs[0].dtype, max(1, -(-each.size // _SCAN_RUN))
    kernels, before = each.build(_SCAN, element, combine), zeros(runs, element, out.device)
    # With one run there is nothing before it, and the total of nothing is the identity.
    kernels.clinch_totals(runs, before, identity, each.size if runs > 1 else 0, *each.values)
    if runs > 1:
        _scan_into(before, each.of_each(before, element), combine, identity, False)
    kernels.clinch_scan(runs, out, before, is_inclusive, each.size, *each.values)


def _scan(
    name: str, values: Any, operator: str, identity: Any, out: Any, definitions: str, vectors: bool
) -> Any:
    call = Operands(name, values, out)
    each = _Expression(call, "a", [values], definitions, vectors)
    [source] = each.arrays
    combine, identity = _operator(call, operator, identity, each.inputs[0].dtype)
    result = call.output(out, source.shape, source.dtype)
    call.require_apart(result, source, may_be_one=True)
    _scan_into(result, each, combine, identity, name == "inclusive_scan")
    return call.result(out, result)


def inclusive_scan(
    values: Any,
    operator: str,
    identity: Any = None,
    out: Any = None,
    *,
    definitions: str = "",
    vectors: bool = False,
) -> Any:
    """As `inclusive_sum`, with an operator as for `map_reduce`. It need not be commutative."""
    return _scan("inclusive_scan", values, operator, identity, out, definitions, vectors)


def exclusive_scan(
    values: Any,
    operator: str,
    identity: Any = None,
    out: Any = None,
    *,
    definitions: str = "",
    vectors: bool = False,
) -> Any:
    """As `inclusive_scan`, but each result leaves out its own element, so the first is the identity."""
    return _scan("exclusive_scan", values, operator, identity, out, definitions, vectors)


def _positions(each: _Expression) -> Array:
    flags = zeros(each.size, np.bool_, each.call.device)
    each.build(_MAP, flags.dtype).clinch_map(each.size, flags, *each.values)
    positions = zeros(each.size, np.uint32, flags.device)
    chosen: Array = positions[: _native.select_nonzero(flags, positions)]
    return chosen


def select_indices(predicate: str, *inputs: Any, definitions: str = "", vectors: bool = False) -> Array:
    """The `uint32` positions at which `predicate` holds, in order. It is an expression as for `map`."""
    call = Operands("select_indices", *inputs)
    return _positions(_Expression(call, predicate, inputs, definitions, vectors)).copy()


def select(predicate: str, *inputs: Any, definitions: str = "", vectors: bool = False) -> Array:
    """The elements of the first array for which `predicate` holds, in order."""
    each = _Expression(Operands("select", *inputs), predicate, inputs, definitions, vectors)
    source = each.arrays[0]
    chosen: Array = gather(source if vectors else source.reshape(source.size), _positions(each))
    return chosen
