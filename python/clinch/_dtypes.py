"""A kernel's types as NumPy dtypes, and back."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from ._errors import Unsuitable, describe
from ._native import Type

DType: TypeAlias = "np.dtype[Any]"

C_NAMES = {
    "int8": "char",
    "uint8": "uchar",
    "int16": "short",
    "uint16": "ushort",
    "int32": "int",
    "uint32": "uint",
    "int64": "long",
    "uint64": "ulong",
    "float16": "half",
    "float32": "float",
    "float64": "double",
}
LANES = (2, 3, 4, 8, 16)

# A dtype's own metadata could hold the name, but then `np.save` warns.
struct_names: dict[DType, str] = {}


def dtype_of(ty: Type, is_field: bool = False) -> DType:
    """A vector of three has a fourth lane, except as a field, where offsets give the padding."""
    if ty.kind == "number":
        return np.dtype(ty.dtype_name)
    if ty.kind in ("vector", "array"):
        item, count = ty.items
        inner = dtype_of(item)
        if ty.kind == "vector" and not is_field:
            count = ty.size // item.size
        return np.dtype((inner.base, (count, *inner.shape)))
    if ty.kind != "struct":
        return np.dtype((np.void, ty.size))
    fields = ty.fields
    dtype: DType = np.dtype(
        {
            "names": [name for name, _, _ in fields],
            "formats": [dtype_of(field, is_field=True) for _, _, field in fields],
            "offsets": [offset for _, offset, _ in fields],
            "itemsize": ty.size,
        }
    )
    struct_names[dtype] = ty.name
    return dtype


@lru_cache(maxsize=1024)
def name_of(dtype: DType) -> str:
    """NumPy works `dtype.name` out each time, which takes as long as a launch."""
    return dtype.name


def builtin_dtypes() -> dict[str, DType]:
    scalars: dict[str, DType] = {name: np.dtype(own) for own, name in C_NAMES.items()}
    vectors = {
        f"{name}{lanes}": np.dtype((lane, (4 if lanes == 3 else lanes,)))
        for name, lane in scalars.items()
        for lanes in LANES
    }
    return scalars | vectors


@lru_cache(maxsize=1024)
def type_of(dtype: DType) -> Type:
    """It fails for what a device cannot hold."""
    if dtype.subdtype:
        ty = type_of(dtype.base)
        for count in reversed(dtype.shape):
            ty = ty.repeated(count)
        return ty
    if dtype.names and dtype.itemsize:
        places: Any = dtype.fields
        # PyOpenCL's vectors are structs whose lanes have two names.
        if "s0" in places and "x" in places and places["s0"] == places["x"]:
            return type_of(dtype[0]).repeated(dtype.itemsize // dtype[0].itemsize)
        fields = [(name, places[name][1], type_of(dtype[name])) for name in dtype.names]
        return Type.record(struct_names.get(dtype, "dtype"), dtype.itemsize, fields)
    if dtype.kind == "c" and dtype.itemsize <= 16:
        return type_of(np.finfo(dtype).dtype).repeated(2)
    if dtype.kind in "SV" and dtype.itemsize:
        byte = type_of(np.dtype("i1" if dtype.kind == "S" else "u1"))
        return byte if dtype.itemsize == 1 else byte.repeated(dtype.itemsize)
    if number := Type.number(dtype.name):
        return number
    fix = "convert them to integers or floats of up to 64 bits, or to structs of those"
    raise Unsuitable(f"elements of {dtype}, which no device has", fix)


def other_types(dtype: DType, shape: tuple[int, ...]) -> list[Type]:
    """What else a kernel may declare for the elements of such an array."""
    others = []
    if shape and shape[-1] in LANES:
        others.append(type_of(dtype).repeated(shape[-1]))
    if dtype.kind in "bS" and dtype.itemsize == 1:
        others += [type_of(np.dtype("u1")), type_of(np.dtype("i1"))]
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        others.append(type_of(np.dtype([("real", part), ("imag", part)])))
    return others


def checked_dtype(dtype: DTypeLike) -> DType:
    """In the byte order of the host and the device."""
    try:
        found: DType = np.dtype(dtype)
    except (TypeError, ValueError):
        fix = "give a dtype, such as `np.float32` or one of a program's `types`"
        raise Unsuitable(describe(dtype), fix) from None
    found = found if found.base.isnative else found.newbyteorder("=")
    type_of(found)
    return found
