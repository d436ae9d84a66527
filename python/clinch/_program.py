"""Loading and building programs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar, Unpack

from . import _native
from ._device import Device, DeviceLike
from ._dtypes import DType, builtin_dtypes, dtype_of
from ._errors import UnknownName, Unsuitable, given_for, quoted, refusal
from ._kernel import Kernel
from ._options import Options, Path, native_options
from ._plain import as_path, as_text

T = TypeVar("T")


class Names(Generic[T]):
    """A program's types or constants, as attributes or by `[name]`."""

    def __init__(self, noun: str, listed: Iterable[str], find: Callable[[str], T]) -> None:
        self.__noun, self.__listed, self.__find = noun, list(listed), find

    def __getitem__(self, name: str) -> T:
        with given_for(f"{self.__noun}s[…]", "name"):
            name = as_text(name)
        try:
            return self.__find(name)
        except KeyError:
            known = quoted(self.__listed)
            raise UnknownName(f"the program has no {self.__noun} `{name}`; it has {known}") from None

    def __getattr__(self, name: str) -> T:
        if name.startswith(("__", "_Names__")):
            raise AttributeError(name)
        return self[name]

    def __dir__(self) -> list[str]:
        return self.__listed

    def __iter__(self) -> Any:
        return iter(self.__listed)

    def __repr__(self) -> str:
        return f"<{self.__noun}s: {', '.join(self.__listed) or 'none'}>"


class Program:
    """Kernels built for one device, by `clinch.load` or `clinch.build`.

    Each kernel is an attribute, and `program[name]` reaches it whatever its name.
    """

    __module__ = "clinch"

    def __init__(self, handle: _native.Program, device: Device) -> None:
        self.__handle, self.__device = handle, device
        self.__kernels: dict[str, Kernel] = {}
        self.__doc__ = f"The kernels {quoted(self)}, built for {device}. Each has its own `help`."

    @property
    def device(self) -> Device:
        return self.__device

    @property
    def build_log(self) -> str:
        """What the driver's compiler had to say, such as warnings."""
        return self.__handle.build_log()

    @cached_property
    def types(self) -> Names[DType]:
        """Its structs, unions, enums and typedefs as dtypes with the device's layout; `float4` too."""
        own = dict(self.__handle.types())

        def find(name: str) -> DType:
            try:
                return dtype_of(own[name]) if name in own else builtin_dtypes()[name]
            except ValueError as cause:
                problem = f"NumPy has no dtype for `{name}` ({cause})"
                raise refusal(problem, "make the type smaller", "unsupported") from None

        return Names("type", own, find)

    @cached_property
    def constants(self) -> Names[Any]:
        """Its macros whose values are numbers, and the constants of its enums."""
        values = self.__handle.constants()
        return Names("constant", values, values.__getitem__)

    def __getitem__(self, name: str) -> Kernel:
        if type(name) is not str or name not in self.__kernels:
            with given_for("program[…]", "name"):
                name = as_text(name)
            if name not in list(self):
                raise UnknownName(f"the program has no kernel `{name}`; it has {quoted(self)}")
            self.__kernels[name] = Kernel._of(self.__handle.kernel(name), self.__device, name)
        return self.__kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_Program__"):
            raise AttributeError(name)
        # It is found without this method from now on.
        kernel = self.__dict__[name] = self[name]
        return kernel

    def __iter__(self) -> Any:
        """Over the names of its kernels."""
        return iter(self.__handle.kernel_names())

    def __dir__(self) -> list[str]:
        return sorted({"build_log", "constants", "device", "types", *self})

    def __repr__(self) -> str:
        return f"<clinch.Program of {', '.join(self) or 'no kernels'}, on {self.device}>"


def load(path: Path, device: DeviceLike = None, **options: Unpack[Options]) -> Program:
    """Builds the kernels of a file, so that no launch can leave its memory.

    defines: macros by name, each a str, a number or a dtype such as `np.float64`.
    include: folders to look for includes in, after the file's own.
    checked: False runs the kernels as they are written, and a stray access can crash Python.
    checks: more checks on the device: "all", or some of "races,uninitialized,division".
    contracts: for a kernel's name, what an `@clinch` comment above it would say.
    standard: "CL1.2", "CL2.0" or "CL3.0".
    compiler_options: for the driver's compiler, such as "-cl-fast-relaxed-math".
    allow_large_constants: lets `constant` arrays pass the limits that the device states.
    """
    with given_for("clinch.load", "path"):
        path = as_path(path)
        if "kernel" in path and "{" in path and not os.path.exists(path):
            raise Unsuitable("what looks like source", "use `clinch.build` for that")
    settings, device = native_options("clinch.load", options), Device(device)
    return Program(_native.Program.open(device._handle, path, settings), device)


def build(source: str, device: DeviceLike = None, **options: Unpack[Options]) -> Program:
    """As `load`, for source in a str. Its includes are looked for in the working directory."""
    with given_for("clinch.build", "source"):
        source = as_text(source)
        if source.endswith(".cl") and "\n" not in source and os.path.isfile(source):
            raise Unsuitable("the name of a file", "use `clinch.load` for that")
    settings, device = native_options("clinch.build", options), Device(device)
    return Program(_native.Program.build(device._handle, source, settings), device)
