"""Python's numbers, tuples and records as the bytes of a kernel's types."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._errors import Unsuitable, describe, quoted
from ._native import Type


def _plain(value: Any) -> Any:
    """NumPy's arrays of no dimensions stand for their values."""
    return value[()] if isinstance(value, np.ndarray) and not value.ndim else value


def _number(ty: Type, value: Any) -> bytes:
    dtype = np.dtype(ty.dtype_name)
    value = int(value) if isinstance(value, np.bool_) else value
    if dtype.kind == "f":
        if not isinstance(value, numbers.Real):
            raise Unsuitable(describe(value), "pass a real number")
        try:
            with np.errstate(over="raise", under="ignore"):
                return np.array(float(value)).astype(dtype).tobytes()
        except ArithmeticError:
            fix = f"pass one within ±{np.finfo(dtype).max:.7g}, or declare a wider type"
            raise Unsuitable(f"{describe(value)}, which does not fit", fix) from None
    try:
        whole = operator.index(value)
    except TypeError:
        hint = ", rounding with `int(…)` or `//`" if isinstance(value, numbers.Real) else ""
        raise Unsuitable(describe(value), f"pass an integer{hint}") from None
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if not low <= whole <= high:
        fix = f"pass one from {low} to {high}, or declare a type that holds it"
        raise Unsuitable(f"{describe(value)}, which does not fit", fix)
    return np.array(whole, dtype).tobytes()


def _items(ty: Type, value: Any) -> bytes:
    item, count = ty.items
    if isinstance(value, (complex, np.complexfloating)):
        value = value.real, value.imag
    elif isinstance(value, np.void) and value.dtype.names:
        value = value.item()
    # A vector of three may come with its padding.
    if not isinstance(value, (Sequence, np.ndarray)) or len(value) not in (count, ty.size // item.size):
        raise Unsuitable(describe(value), f"pass a sequence of {count}")
    return b"".join(packed(item, each) for each in value).ljust(ty.size, b"\0")


def members(value: Any, names: Sequence[str], are_optional: bool = False) -> dict[str, Any]:
    """What a tuple, a dict, a NumPy record or an object's attributes give for each of `names`."""
    if isinstance(value, np.ndarray) and value.size == 1 and value.dtype.names:
        value = value.reshape(-1)[0]
    if isinstance(value, Mapping):
        found = dict(value)
    elif isinstance(value, np.void):
        found = {name: value[name] for name in value.dtype.names or () if name in names}
    elif isinstance(value, (tuple, list)) and not hasattr(value, "_fields"):
        if len(value) != len(names):
            raise Unsuitable(describe(value), f"give {len(names)} values: {quoted(names)}")
        found = dict(zip(names, value))
    else:
        found = {name: getattr(value, name) for name in names if hasattr(value, name)}
    if unknown := [name for name in found if name not in names]:
        raise Unsuitable(f"a value for {quoted(unknown)}", f"its fields are {quoted(names)}")
    if not found and names:
        raise Unsuitable(describe(value), f"pass a dict, a tuple or an object with {quoted(names)}")
    if len(found) < len(names) and not are_optional:
        missing = quoted(name for name in names if name not in found)
        raise Unsuitable(f"nothing for {missing}", "give every field")
    return found


def _struct(ty: Type, value: Any) -> bytes:
    fields, result = ty.fields, bytearray(ty.size)
    has_union = len({offset for _, offset, _ in fields}) < len(fields)
    found = members(value, [name for name, _, _ in fields], are_optional=has_union)
    for name, offset, field in fields:
        try:
            if name in found:
                result[offset : offset + field.size] = packed(field, found[name])
        except Unsuitable as inner:
            raise Unsuitable(f"for `{name}` {inner.given}", inner.fix) from None
    return bytes(result)


def packed(ty: Type, value: Any) -> bytes:
    """It raises `Unsuitable` for a value that does not fit."""
    convert = {"number": _number, "struct": _struct}.get(ty.kind, _items)
    return convert(ty, _plain(value))
