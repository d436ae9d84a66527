"""Arguments that are text, paths, flags or lists of those. Each function raises `Unsuitable`."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from ._errors import Unsuitable, describe

T = TypeVar("T")


def as_text(value: object) -> str:
    if not isinstance(value, str):
        raise Unsuitable(describe(value), "give a str")
    return value.encode(errors="replace").decode()


def as_path(value: Any) -> str:
    if not isinstance(value, (str, bytes, os.PathLike)):
        raise Unsuitable(describe(value), "give a str or a `pathlib.Path`")
    return os.fsdecode(os.fsencode(value))


def as_flag(value: object) -> bool:
    if not isinstance(value, (int, np.bool_)):
        raise Unsuitable(describe(value), "give True or False")
    return bool(value)


def listed(values: Any, convert: Callable[[Any], T]) -> list[T]:
    """A single value is a list of one."""
    is_single = isinstance(values, (str, bytes)) or not isinstance(values, Iterable)
    return [convert(each) for each in ([values] if is_single else values)]
