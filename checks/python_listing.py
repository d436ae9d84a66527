"""Prints the Python package's public names and signatures as statements, one a line.

As in `api_listing`, a compatible change only adds statements, or drops what follows their `where`: here the
parameters that a call must give.
"""

from __future__ import annotations

import importlib
import inspect
import typing
from collections.abc import Iterator
from inspect import Parameter
from typing import Any

PROTOCOLS = "array call copy deepcopy getattr getitem iter len setitem"
# Only the package makes these.
RESULTS = ("Candidate", "Error", "Kernel", "Program", "Tuning")


def keywords(function: Any, parameter: Parameter) -> list[str]:
    """The names that `**options: Unpack[Options]` stands for."""
    hint = eval(parameter.annotation, function.__globals__) if isinstance(parameter.annotation, str) else None
    return [name for options in typing.get_args(hint) for name in options.__annotations__]


def call(path: str, function: Any) -> Iterator[str]:
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    required = []
    for place, each in enumerate(parameters):
        if each.kind in (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD):
            yield f"{path}({each.name}) is at {place}"
        if each.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY):
            yield f"{path}({each.name}) may be named"
        if each.kind == Parameter.VAR_POSITIONAL:
            yield f"{path}(*) is at {place}"
        elif each.kind == Parameter.VAR_KEYWORD:
            yield from (f"{path}({name}) may be named" for name in keywords(function, each))
        elif each.default is Parameter.empty:
            required.append(each.name)
        else:
            yield f"{path}({each.name}) defaults to {each.default!r}"
    yield f"{path}()" + (f" where {'; '.join(required)}" if required else "")


def members(path: str, kind: type) -> Iterator[str]:
    yield from (f"{path} is {base.__name__}" for base in kind.__mro__ if base.__module__ == "builtins")
    if kind.__name__ not in RESULTS:
        yield from call(path, kind)
    own = [base for base in kind.__mro__ if base.__module__ != "builtins"]
    for name in {name for base in own for name in [*vars(base), *inspect.get_annotations(base)]}:
        if name.startswith("_"):
            if name.strip("_") in PROTOCOLS.split() and name.endswith("__"):
                yield f"{path}.{name}"
        elif callable(member := getattr(kind, name, None)):
            yield from call(f"{path}.{name}", member)
        else:
            yield f"{path}.{name}"


def statements(package: Any) -> Iterator[str]:
    for name in package.__all__:
        item = getattr(package, name)
        yield from (members if inspect.isclass(item) else call)(f"clinch.{name}", item)


if __name__ == "__main__":
    print(*statements(importlib.import_module("clinch")), sep="\n")
