"""Kernels as functions."""

from __future__ import annotations

import inspect
import keyword
import numbers
from collections.abc import Sequence
from typing import Any

from . import _native
from ._device import Device
from ._errors import BAD_VALUE, Error, Explaining, describe, quoted, refusal
from ._parameters import Bundle, Member, Parameter, grouped
from ._staging import Staging


class _Declaration(str):
    """An annotation that `help` shows without quotes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def _python_name(name: str, taken: Any) -> str:
    """`lambda` becomes `lambda_`."""
    name = name if name.isidentifier() else "".join(c if c.isalnum() else "_" for c in name)
    while keyword.iskeyword(name) or name in taken or not name.isidentifier():
        name = f"{name}_" if name.isidentifier() else f"_{name}"
    return name


class Kernel(_native.Kernel):
    """One kernel of a program. Call it with the launch's size, then its arguments.

    The size is a number, a tuple of up to three with x first, or a `clinch.Launch`. Arguments go by
    position or by name. The call only enqueues the kernel, unless it must write back a NumPy array.
    """

    __module__ = "clinch"

    __name__: str
    __signature__: inspect.Signature
    _device: Device
    _flat: list[Parameter]
    _members: dict[str, Member]
    _aliases: dict[str, str]

    @staticmethod
    def _of(handle: _native.Kernel, device: Device, name: str) -> Kernel:
        kernel = _native.Kernel.__new__(Kernel, handle)
        kernel.__name__, kernel._device = name, device
        kernel._flat = [Parameter(*each) for each in kernel._parameters()]
        kernel._members = grouped(kernel._flat)
        kernel._document()
        return kernel

    def _document(self) -> None:
        self._aliases = {}
        for own in self._members:
            self._aliases[_python_name(own, {*self._members, *self._aliases} - {own})] = own
        kind = inspect.Parameter
        listed = [kind(_python_name("size", self._aliases), kind.POSITIONAL_ONLY)]
        for name, member in zip(self._aliases, self._members.values()):
            annotation = _Declaration(member.declaration)
            listed.append(kind(name, kind.POSITIONAL_OR_KEYWORD, annotation=annotation))
        self.__signature__ = inspect.Signature(listed)
        lines = [f"{listed[0].name}: the work-items, as a number, a tuple or a clinch.Launch"]
        lines += [f"{each.name}: {each.declaration}, {_advice(each)}" for each in self._flat]
        self.__doc__ = "\n\n".join(filter(None, [self._comment().strip(), "\n".join(lines)]))

    def __get__(self, instance: object, owner: object = None) -> Kernel:
        """Having this makes `help` and `inspect` take a kernel for a function."""
        return self

    def __repr__(self) -> str:
        return f"<clinch.Kernel {self.__name__}{self.__signature__}>"

    def _refuse(self, problem: str, fix: str, parameter: str | None = None) -> Error:
        name = self.__name__
        return refusal(f"cannot launch `{name}`: {problem}", fix, kernel=name, parameter=parameter)

    def _explaining(self, member: Member) -> Explaining:
        declaration = member.declaration if isinstance(member, Bundle) else f"`{member.declaration}`"
        opening = f"cannot launch `{self.__name__}`: `{member.name}` is {declaration}, but was given"
        return Explaining(opening, kernel=self.__name__, parameter=member.name)

    def _in_order(self, args: Sequence[Any], named: dict[str, Any]) -> Sequence[Any]:
        names = list(self._members)
        form = f"call it as `{self.__name__}({', '.join(self.__signature__.parameters)})`"
        if len(args) > len(names):
            raise self._refuse(f"it takes {len(names)} after its size, but was given {len(args)}", form)
        found = dict(zip(names, args))
        for alias, value in named.items():
            name = self._aliases.get(alias, alias)
            if name not in names:
                raise self._refuse(f"it has no parameter `{name}`", form, name)
            if name in found:
                raise self._refuse(f"`{name}` is given twice", form, name)
            found[name] = value
        if missing := [name for name in names if name not in found]:
            raise self._refuse(f"nothing is given for {quoted(missing)}", form, missing[0])
        return [found[name] for name in names]

    def _flattened(self, args: Sequence[Any], named: dict[str, Any] | None) -> list[Any]:
        """One value for each of the driver's arguments."""
        if named or len(args) != len(self._members):
            args = self._in_order(args, named or {})
        flat: list[Any] = []
        for member, value in zip(self._members.values(), args):
            if isinstance(member, Parameter):
                flat.append(value)
                continue
            try:
                member.flatten(value, flat)
            except BAD_VALUE:
                with self._explaining(member):
                    raise
        return flat

    def _prepared(self, flat: list[Any], staging: Staging) -> list[object]:
        prepared = []
        for parameter, value in zip(self._flat, flat):
            try:
                prepared.append(parameter.prepare(value, staging))
            except BAD_VALUE:
                with self._explaining(parameter):
                    raise
        return prepared

    def _convert_and_launch(self, args: tuple[Any, ...], named: dict[str, Any] | None) -> None:
        """The compiled call comes here unless it has only device arrays and plain numbers."""
        is_sized = bool(args) and isinstance(args[0], (numbers.Real, tuple, list, _native.Launch))
        if not args or (not is_sized and len(args) + len(named or ()) != len(self._members) + 1):
            problem = f"its first argument is {describe(args[0])}" if args else "it was given no size"
            fix = "pass the number of work-items first, by position"
            raise refusal(f"cannot launch `{self.__name__}`: {problem}", fix, "launch", kernel=self.__name__)
        flat = self._flattened(args[1:], named)
        if not self._try_launch(args[0], tuple(flat)):
            staging = Staging(self._device)
            self._launch(args[0], self._prepared(flat, staging))
            staging.finish()


def _advice(parameter: Parameter) -> str:
    ty, use = parameter.type, "written" if parameter.is_written else "read"
    if parameter.kind == "array":
        if ty.kind in ("void", "opaque"):
            return f"any array, which is {use}"
        dtype = parameter.dtype
        elements = f"types.{ty.name.split()[-1]}" if dtype.base.names else dtype.base
        rows = f" whose shape ends in {dtype.shape}" if dtype.shape else ""
        return f"an array of {elements}{rows}, which is {use}"
    if parameter.kind == "value":
        structs = f"a dict, a tuple or a record of {', '.join(name for name, _, _ in ty.fields)}"
        return {"number": "a number", "struct": structs}.get(ty.kind, f"a sequence of {ty.items[1]}")
    others = {"local": "a clinch.Local", "sampler": "a clinch.Sampler"}
    return others.get(parameter.kind, f"a clinch.Image or a NumPy array, which is {use}")
