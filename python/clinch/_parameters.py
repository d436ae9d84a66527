"""A kernel's parameters, and what each makes of a Python argument."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._array import Array
from ._dtypes import DType, checked_dtype, dtype_of, other_types, type_of
from ._errors import Unsuitable, describe
from ._host import Host, converted, differs_only_in_layout
from ._image import Image, Sampler, checked_pixels
from ._native import Local, Type
from ._pyopencl import is_pyopencl_memory
from ._staging import Staging, host_array
from ._values import members, packed


@dataclass
class Parameter:
    """One argument as the driver sees it. A bundle has one for each field."""

    name: str
    declaration: str
    kind: str
    type: Type
    is_written: bool
    has_float_pixels: bool

    @cached_property
    def dtype(self) -> DType:
        return np.dtype(np.uint8) if self.type.kind in ("void", "opaque") else dtype_of(self.type)

    def prepare(self, value: Any, staging: Staging) -> object:
        """What `Kernel._launch` takes. It raises `Unsuitable`."""
        if self.kind == "value":
            return packed(self.type, value)
        if self.kind == "array":
            return None if value is None else self._array(value, staging)
        if self.kind == "local":
            if not isinstance(value, Local):
                fix = "pass `clinch.Local(length)`, or `clinch.Local()` for one element a work-item"
                raise Unsuitable(describe(value), fix)
            return value
        if self.kind == "sampler":
            if not isinstance(value, Sampler):
                raise Unsuitable(describe(value), "pass a `clinch.Sampler`")
            return value._handle
        return (value if isinstance(value, Image) else self._image(value, staging))._handle

    def _array(self, value: Any, staging: Staging) -> _native.Array:
        if is_pyopencl_memory(value):
            value = staging.shared(value, self.dtype)
        elif not isinstance(value, Array):
            is_void = self.type.kind == "void"
            host = host_array(value, self.is_written, None if is_void else self.dtype)
            value = staging.upload(self.name, host, self.is_written, self._laid_out(host))
        result: Array = value
        if result._suits(self.type):
            return result
        if self._has_rows(result.dtype, result.shape):
            end = result._start + result.nbytes
            return _native.Array(result._memory.handle, result._start, end, self.type, [])
        if self.type.kind != "struct" or not result.dtype.names:
            raise Unsuitable(describe(result), self.type.advice())
        # The launch says which field differs.
        return result

    def _has_rows(self, dtype: DType, shape: tuple[int, ...]) -> bool:
        """Whether the last sides are the elements of a pointer to a C array."""
        sides = self.dtype.shape
        return bool(sides) and shape[-len(sides) :] == sides and dtype == self.dtype.base

    def _laid_out(self, host: Host) -> Host:
        """Converted where that changes no value. A mistake is refused before anything is copied."""
        dtype, wanted = checked_dtype(host.dtype), self.dtype
        types = [type_of(dtype), *other_types(dtype, host.shape)]
        if any(ty.stands_for(self.type) for ty in types) or self._has_rows(dtype, host.shape):
            return host
        is_triples = self.type.kind == "vector" and self.type.items[1] == 3 == (0, *host.shape)[-1]
        if differs_only_in_layout(dtype, wanted.base) and (is_triples or not wanted.shape):
            return converted(host, wanted)
        if self.type.kind == "struct" and dtype.names:
            return host
        raise Unsuitable(describe(host), self.type.advice())

    def _image(self, value: Any, staging: Staging) -> Image:
        if not isinstance(value, np.ndarray):
            raise Unsuitable(describe(value), "pass a `clinch.Image` or a NumPy array")
        host = host_array(value, self.is_written)
        normalized = self.has_float_pixels and host.dtype.kind in "iu"
        pixels, kind = checked_pixels(host, self.kind, normalized), self.kind
        image = Image(pixels, kind, normalized=normalized, device=staging.device)  # type: ignore[arg-type]
        staging.note(self.name, host, self.is_written, image)
        return image


Member: TypeAlias = "Parameter | Bundle"


@dataclass
class Bundle:
    """A struct that holds pointers, or an array in one."""

    name: str
    members: dict[str, Member]
    declaration = "a bundle"

    def flatten(self, value: Any, into: list[Any]) -> None:
        """It raises `Unsuitable`."""
        names = list(self.members)
        if names[0] == "0" and not (isinstance(value, Sequence) and len(value) == len(names)):
            raise Unsuitable(describe(value), f"pass a sequence of {len(names)}")
        if type(value) is not dict or list(value) != names:
            value = members(value, names)
        for name, member in self.members.items():
            if isinstance(member, Parameter):
                into.append(value[name])
                continue
            try:
                member.flatten(value[name], into)
            except Unsuitable as inner:
                raise Unsuitable(f"for `{name}` {inner.given}", inner.fix) from None


def grouped(parameters: list[Parameter]) -> dict[str, Member]:
    """The kernel's own parameters, from paths such as `all.inner[1].values`."""
    top: dict[str, Member] = {}
    for parameter in parameters:
        *outer, last = re.findall(r"[^.\[\]]+", parameter.name)
        level = top
        for name in outer:
            bundle = level.setdefault(name, Bundle(name, {}))
            assert isinstance(bundle, Bundle)
            level = bundle.members
        level[last] = parameter
    return top
