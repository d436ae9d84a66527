"""The one exception, and how the package's own refusals become it."""

from __future__ import annotations

import reprlib
from types import TracebackType
from typing import Any

import numpy as np


class Error(Exception):
    """What went wrong, and how to fix it.

    The wording may improve between releases, so read the attributes. One that does not apply is None.
    """

    __module__ = "clinch"

    kind: str
    """Its class: `argument`, `contract`, `fault`, `build` and the others in the manual."""
    fix: str | None = None
    """What to do about it."""
    kernel: str | None = None
    parameter: str | None = None
    """The name of the parameter, or of the kernel's own array."""
    length: int | None = None
    """The elements that it has."""
    needed: int | None = None
    """The elements that it needs."""
    index: int | None = None
    """The index that is out of bounds."""
    work_item: tuple[int, ...] | None = None
    """The global ids of a work-item that fails."""
    file: str | None = None
    line: int | None = None
    check: str | None = None
    """The check that found a fault on the device, such as `bounds`."""
    status: int | None = None
    """The OpenCL status code, if a driver's call failed."""

    def __init__(self, message: str, kind: str = "argument", **fields: object) -> None:
        super().__init__(message)
        self.__dict__.update(fields, kind=kind)


class UnknownName(Error, AttributeError):
    """So that `hasattr` works."""


class UnknownIndex(Error, IndexError):
    """So that it is caught where NumPy's would be."""


def refusal(problem: str, fix: str, kind: str = "argument", **fields: object) -> Error:
    separator = ". " if fix[0].isupper() else "; "
    return Error(problem + separator + fix, kind, fix=fix, **fields)


class Unsuitable(Exception):
    """A value cannot be used. Whoever knows what it was given for makes an `Error` of this."""

    def __init__(self, given: str, fix: str) -> None:
        self.given, self.fix = given, fix


# What a conversion raises: the package's own refusal, or that of a value's methods.
BAD_VALUE = (Unsuitable, TypeError, ValueError, OverflowError)


class Explaining:
    """Turns a `BAD_VALUE` into an `Error` whose message starts with `opening`."""

    def __init__(self, opening: str, **fields: Any) -> None:
        self.opening, self.fields = opening, fields

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, raised: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(raised, Unsuitable):
            raise refusal(f"{self.opening} {raised.given}", raised.fix, **self.fields) from None
        if isinstance(raised, BAD_VALUE):
            problem = f"{self.opening} a value that cannot be used ({raised})"
            raise refusal(problem, "`help` shows what the call takes", **self.fields) from raised


def given_for(call: str, parameter: str) -> Explaining:
    return Explaining(f"`{parameter}` of `{call}` was given", parameter=parameter)


def describe(value: Any) -> str:
    """A value, as in "was given the float 2.5"."""
    name = type(value).__name__
    if isinstance(value, int) and value.bit_length() > 256:
        return f"an int of {value.bit_length()} bits"
    if isinstance(value, (np.number, np.bool_)):
        return f"the {name} {value}"
    if isinstance(value, (int, float, complex, str, tuple, list, slice)):
        return f"the {name} {reprlib.repr(value)}"
    if isinstance(getattr(value, "dtype", None), np.dtype) and hasattr(value, "shape"):
        elements = "structs" if value.dtype.names else value.dtype
        return f"an array of {elements} with the shape {value.shape}"
    return "None" if value is None else f"an object of the type `{name}`"


def quoted(names: Any) -> str:
    return ", ".join(f"`{name}`" for name in names) or "none"
