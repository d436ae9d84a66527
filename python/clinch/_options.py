"""The options of a build."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, TypedDict, TypeVar

import numpy as np

from ._dtypes import C_NAMES
from ._errors import Unsuitable, describe, given_for, quoted, refusal
from ._plain import as_flag, as_path, as_text, listed

Path: TypeAlias = "str | os.PathLike[str]"
T = TypeVar("T")


class Options(TypedDict, total=False):
    defines: Mapping[str, object] | None
    include: Path | Iterable[Path] | None
    checked: bool
    checks: str | None
    contracts: Mapping[str, str] | None
    standard: str | None
    compiler_options: str | Iterable[str] | None
    allow_large_constants: bool


@dataclass
class NativeOptions:
    defines: list[tuple[str, str]]
    include: list[str]
    checked: bool
    checks: str | None
    contracts: list[tuple[str, str]]
    standard: str | None
    compiler_options: list[str]
    allow_large_constants: bool


def macro_text(value: Any) -> str:
    """A dtype becomes its C name, and a NumPy `float32` keeps its type."""
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        if name := C_NAMES.get(np.dtype(value).name):
            return name
    elif value is None or isinstance(value, (bool, np.bool_)):
        return "1" if value is None or value else "0"
    elif isinstance(value, numbers.Integral):
        return str(int(value))
    elif isinstance(value, numbers.Real):
        real = float(value)
        if math.isfinite(real):
            return f"{real!r}{'f' if isinstance(value, np.float32) else ''}"
        return "NAN" if math.isnan(real) else "INFINITY" if real > 0 else "(-INFINITY)"
    elif isinstance(value, str):
        return as_text(value)
    raise Unsuitable(describe(value), "give each macro a str, a number or the dtype of a number")


def _pairs(mapping: Any, text: Callable[[Any], str]) -> list[tuple[str, str]]:
    if not isinstance(mapping, Mapping):
        raise Unsuitable(describe(mapping), "give a dict")
    return [(as_text(name), text(value)) for name, value in mapping.items()]


def _compiler_options(given: Any) -> list[str]:
    options = " ".join(listed(given, as_text)).split()
    own = {"-D": "defines", "-U": "defines", "-I": "include", "-include": "include", "-cl-std": "standard"}
    for option in options:
        for prefix, name in own.items():
            if option.startswith(prefix):
                raise Unsuitable(f"`{option}`, which would change the source unseen", f"use `{name}=`")
    return options


def native_options(call: str, options: Mapping[str, Any]) -> NativeOptions:
    if unknown := set(options) - set(Options.__annotations__):
        fix = f"it has `device`, {quoted(Options.__annotations__)}"
        raise refusal(f"`{call}` has no option {quoted(sorted(unknown))}", fix)

    def read(name: str, convert: Callable[[Any], T], default: T) -> T:
        with given_for(call, name):
            return default if options.get(name) is None else convert(options[name])

    return NativeOptions(
        defines=read("defines", lambda given: _pairs(given, macro_text), []),
        include=read("include", lambda given: listed(given, as_path), []),
        checked=read("checked", as_flag, True),
        checks=read("checks", as_text, None),
        contracts=read("contracts", lambda given: _pairs(given, as_text), []),
        standard=read("standard", as_text, None),
        compiler_options=read("compiler_options", _compiler_options, []),
        allow_large_constants=read("allow_large_constants", as_flag, False),
    )
