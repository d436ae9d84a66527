"""Random numbers on the device."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._array import zeros
from ._device import DeviceLike
from ._errors import Unsuitable, describe, given_for
from ._operands import FLOATS, Operands


class Random:
    """A stream of Philox4x32-10, with `seed` as its key. Each call continues it, with no wait.

    Streams of one seed do not overlap, so give each rank or thread its own. Bits and uniform values
    are the same on every device. Each method fills an array, or given a shape makes one on `device`.
    """

    __module__ = "clinch"

    def __init__(self, seed: int, stream: int = 0, device: DeviceLike = None) -> None:
        for name, value in (("seed", seed), ("stream", stream)):
            with given_for("clinch.Random", name):
                if not isinstance(value, (int, np.integer)) or not 0 <= int(value) < 2**64:
                    raise Unsuitable(describe(value), "give an integer from 0 up to 2**64")
        self._handle, self._device = _native.Random(int(seed), int(stream)), device

    def _draw(self, distribution: str, out: Any, dtype: DTypeLike, dtypes: tuple[str, ...]) -> Any:
        if isinstance(out, (int, np.integer, tuple)):
            out = zeros(out, dtype, self._device)
        call = Operands(f"Random.{distribution}", out)
        self._handle.draw(distribution, call.array("out", out, dtypes, is_written=True))
        call.finish()
        return out

    def uniform(self, out: Any, dtype: DTypeLike = np.float32) -> Any:
        """Values from 0 up to, but not including, 1."""
        return self._draw("uniform", out, dtype, FLOATS)

    def normal(self, out: Any, dtype: DTypeLike = np.float32) -> Any:
        """Normally distributed values of mean 0 and variance 1."""
        return self._draw("normal", out, dtype, FLOATS)

    def bits(self, out: Any) -> Any:
        """The generator's words, as `uint32`."""
        return self._draw("bits", out, np.uint32, ("uint32",))
