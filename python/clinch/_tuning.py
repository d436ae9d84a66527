"""Finding the macros and the group size with which a kernel is fastest."""

from __future__ import annotations

import math
import numbers
import operator
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from . import _native
from ._device import Device, DeviceLike
from ._errors import Error, Unsuitable, describe, given_for, refusal
from ._kernel import Kernel
from ._options import Options, Path, macro_text, native_options
from ._plain import as_path, as_text, listed
from ._staging import Staging


@dataclass(frozen=True)
class Candidate:
    """A choice that `clinch.tune` tried, with its time or the reason why it has none."""

    __module__ = "clinch"

    defines: dict[str, Any]
    """The tried macros, with the values as they were given."""
    local: tuple[int, ...] | None
    seconds: float | None
    """The median of the kernel's times on the device."""
    rejection: str | None
    """ "build", "refused", "fault", "differs" or "skipped"."""
    reason: str | None
    error: Error | None

    def __str__(self) -> str:
        words = [f"{name}={macro_text(value)}" for name, value in self.defines.items()]
        if self.local:
            words.append(f"local={'x'.join(map(str, self.local))}")
        first_line = (self.reason or "").partition("\n")[0]
        result = self.rejection if self.seconds is None else f"{self.seconds * 1e3:.4g} ms"
        return f"{result:>12}  {' '.join(words)}  {first_line}".rstrip()


@dataclass(frozen=True)
class Tuning:
    """What `clinch.tune` measured. It prints as a ranked table."""

    __module__ = "clinch"

    candidates: list[Candidate]
    """Those that were timed, the fastest first, and then those that were rejected."""
    was_interrupted: bool

    @property
    def best(self) -> Candidate:
        """The fastest. It is an error if none was timed."""
        if not self.candidates or self.candidates[0].seconds is None:
            problem = f"none of the {len(self.candidates)} candidates that were tried has a time"
            raise refusal(problem, "print the result of `clinch.tune` for the reasons", "range")
        return self.candidates[0]

    def __str__(self) -> str:
        return "\n".join(map(str, self.candidates))


@dataclass
class _Search:
    path: str | None
    source: str
    kernel: str
    defines: list[tuple[str, list[str]]]
    local: list[tuple[int, ...]] | None
    budget: float | None
    tolerance: float | None


def _group(size: Any) -> tuple[int, ...]:
    try:
        sides = tuple(map(operator.index, size if isinstance(size, Iterable) else [size]))
    except TypeError:
        sides = ()
    if not 1 <= len(sides) <= 3 or not all(0 < side < 2**32 for side in sides):
        raise Unsuitable(f"{describe(size)} for `local`", "list numbers from 1 up, or tuples of up to three")
    return sides


def _amount(name: str, value: Any) -> float | None:
    with given_for("clinch.tune", name):
        if value is not None and not (isinstance(value, numbers.Real) and 0 <= value <= sys.float_info.max):  # type: ignore[operator]
            raise Unsuitable(describe(value), "give a number from 0 up")
    return None if value is None else float(value)


class _Trials:
    """They run on a thread of their own, since the library's waits in a trial do not hear Ctrl-C."""

    def __init__(self, device: Device, values: dict[str, dict[str, Any]], size: Any, args: Any) -> None:
        self.device, self.values, self.size, self.args = device, values, size, args
        self.results: queue.SimpleQueue[Candidate | BaseException | None] = queue.SimpleQueue()
        self.is_stopped = False

    def _plan(self, kernel: Kernel, choice: dict[str, Any]) -> object:
        size, args = (each(choice) if callable(each) else each for each in (self.size, self.args))
        if size is None:
            return "its size is None"
        with given_for("clinch.tune", "args"):
            if not isinstance(args, (tuple, list, Mapping)):
                raise Unsuitable(describe(args), "give the kernel's arguments in a tuple or a dict")
        flat = kernel._flattened((), dict(args)) if isinstance(args, Mapping) else kernel._flattened(args, {})
        return size, kernel._prepared(flat, Staging(self.device))

    def _step(self, tuner: _native.Tuner, name: str) -> Candidate | None:
        defines: dict[str, Any] = {}
        group: list[int] = []

        def prepare(
            texts: list[tuple[str, str]], local: list[int] | None, built: _native.Kernel | None
        ) -> object:
            defines.update((macro, self.values[macro][text]) for macro, text in texts)
            group.extend(local or ())
            choice = defines | ({"local": tuple(group)} if group else {})
            return "" if built is None else self._plan(Kernel._of(built, self.device, name), choice)

        outcome = tuner.step(prepare)
        return outcome and Candidate(defines, tuple(group) or None, *outcome)

    def run(self, tuner: _native.Tuner, name: str) -> None:
        try:
            while not self.is_stopped and (candidate := self._step(tuner, name)):
                self.results.put(candidate)
            self.results.put(None)
        except BaseException as error:  # noqa: BLE001
            self.results.put(error)


def tune(
    source: Path,
    kernel: str,
    size: Any,
    args: Sequence[Any] | Mapping[str, Any] | Callable[[dict[str, Any]], Any],
    *,
    tries: Mapping[str, Iterable[Any]],
    budget: float | None = None,
    tolerance: float | None = None,
    progress: Callable[[Candidate], object] | None = None,
    device: DeviceLike = None,
    **options: Unpack[Options],
) -> Tuning:
    """Times `kernel` with each choice of macros and group size. `source` is a file, or OpenCL C.

    A candidate that does not build, faults, or writes other results than the first is listed with the
    reason, and never wins. The arguments keep their contents. Ctrl-C returns what has been measured.

    size, args: as for a launch, with the arguments in a tuple or a dict. Each may be a function of the
        candidate, which it gets as a dict like `tries`. A size of None leaves the candidate out.
    tries: the values for each macro, and under "local" the group sizes.
    budget: seconds, builds included. It then searches, the most promising candidates first.
    tolerance: how much a float may differ, relative to its size. It is 1e-4 for `float32`.
    progress: gets each candidate when it has been tried; `print` will do.
    options: as for `load`. Candidates are timed as they would be loaded: checked, unless `checked=False`.
    """
    with given_for("clinch.tune", "source"):
        text = as_path(source)
        is_source = isinstance(source, str) and "{" in text and not os.path.exists(text)
    with given_for("clinch.tune", "kernel"):
        name = as_text(kernel)
    with given_for("clinch.tune", "progress"):
        if progress is not None and not callable(progress):
            raise Unsuitable(describe(progress), "give a function, such as `print`")
    with given_for("clinch.tune", "tries"):
        if not isinstance(tries, Mapping):
            raise Unsuitable(describe(tries), 'give a dict, such as {"TILE": [8, 16], "local": [64, 128]}')
        groups = listed(tries["local"], _group) if "local" in tries else None
        values = {
            as_text(macro): dict(listed(given, lambda value: (macro_text(value), value)))
            for macro, given in tries.items()
            if macro != "local"
        }
    defines = [(macro, list(texts)) for macro, texts in values.items()]
    limits = _amount("budget", budget), _amount("tolerance", tolerance)
    search = _Search(None if is_source else text, as_text(text), name, defines, groups, *limits)
    settings, device = native_options("clinch.tune", options), Device(device)
    # The trials' thread would not hear of this one's faults.
    device.finish()

    trials, tried, was_interrupted = _Trials(device, values, size, args), [], False
    tuner = _native.Tuner(device._handle, search, settings)
    try:
        threading.Thread(target=trials.run, args=(tuner, name), name="clinch.tune", daemon=True).start()
        while (result := trials.results.get()) is not None:
            if isinstance(result, BaseException):
                raise result
            tried.append(result)
            if progress is not None:
                progress(result)
    except KeyboardInterrupt:
        was_interrupted = True
    finally:
        trials.is_stopped = True
    tried.sort(key=lambda each: math.inf if each.seconds is None else each.seconds)
    return Tuning(tried, was_interrupted)
