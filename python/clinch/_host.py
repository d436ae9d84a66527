"""Arrays on the host: taking them as people have them, and converting them."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._dtypes import DType
from ._errors import Unsuitable, describe, quoted

Host: TypeAlias = "NDArray[Any]"


def bytes_of(host: Host) -> NDArray[np.uint8]:
    """With no copy, if it is contiguous."""
    return np.ascontiguousarray(host).reshape(-1).view(np.uint8)


def as_host(data: Any, dtype: DType | None = None) -> Host:
    """`dtype` is for what has no dtype of its own, such as a list."""
    if getattr(data, "mask", None) is not None and np.ma.is_masked(data):  # type: ignore[no-untyped-call, unused-ignore]
        raise Unsuitable("a masked array", "a device knows no mask, so pass its `filled(…)`")
    if isinstance(data, bytes):
        data = memoryview(data)
    is_typed = dtype is None or hasattr(data, "dtype")
    try:
        with np.errstate(over="raise"):
            return np.asarray(data, None if is_typed or dtype is None else dtype.base)
    except (TypeError, ValueError, ArithmeticError) as cause:
        raise Unsuitable(describe(data), f"NumPy makes no such array of it: {cause}") from None


def assign(target: Host, source: Host) -> None:
    """As `target[...] = source`, but fields go by name, and rows of three fit rows of four."""
    if target.dtype.names and source.dtype.names and target.dtype != source.dtype:
        for name in target.dtype.names:
            if name in source.dtype.names:
                assign(target[name], source[name])
    elif target.ndim == source.ndim > 0 and {target.shape[-1], source.shape[-1]} == {3, 4}:
        target[..., :3] = source[..., :3]
    else:
        target[...] = source


def converted(host: Host, dtype: DType) -> Host:
    """A subarray dtype, such as a vector's, gives the last sides of the shape."""
    sides = dtype.shape
    rows, own = host.shape[: host.ndim - len(sides)], host.shape[host.ndim - len(sides) :]
    if own != sides and (own, sides) != ((3,), (4,)):
        if host.size:
            raise Unsuitable(describe(host), f"make the shape end in {sides}, with `reshape`")
        rows = (0,)
    if host.dtype == dtype.base and own == sides:
        return host
    if missing := [name for name in dtype.base.names or () if name not in (host.dtype.names or ())]:
        raise Unsuitable(describe(host), f"it needs the fields {quoted(missing)}")
    result = np.zeros(rows, dtype)
    try:
        if host.size:
            assign(result, host)
    except (TypeError, ValueError, ArithmeticError) as cause:
        raise Unsuitable(describe(host), f"NumPy cannot convert it: {cause}") from None
    return result


def differs_only_in_layout(own: DType, wanted: DType) -> bool:
    """Whether converting changes no value: it moves fields, swaps bytes or pads vectors of three."""
    if own.shape != wanted.shape and (own.shape, wanted.shape) != ((4,), (3,)):
        return False
    own, wanted = own.base, wanted.base
    if own.names and wanted.names:
        return set(own.names) >= set(wanted.names) and all(
            differs_only_in_layout(own[name], wanted[name]) for name in wanted.names
        )
    return not own.names and not wanted.names and own.newbyteorder("=") == wanted
