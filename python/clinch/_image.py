"""Images and samplers."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._device import Device, DeviceLike
from ._dtypes import DType, checked_dtype, type_of
from ._errors import Unsuitable, describe, given_for, quoted, refusal
from ._host import Host, as_host, bytes_of, converted
from ._plain import as_flag, as_text

SIDES = {"1d": 1, "1d_array": 2, "2d": 2, "2d_array": 3, "3d": 3}
_CHANNELS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "float16", "float32")


def checked_pixels(host: Host, kind: str, normalized: bool) -> Host:
    """It raises `Unsuitable`."""
    sides = SIDES[kind]
    if host.dtype.name not in _CHANNELS or (normalized and host.dtype.name not in _CHANNELS[:4]):
        allowed = _CHANNELS[:4] if normalized else _CHANNELS
        raise Unsuitable(describe(host), f"convert it to one of {', '.join(allowed)}")
    if host.ndim < sides or host.shape[sides:] not in ((), (1,), (2,), (4,)):
        fix = f"give a {kind} image {sides} sides with x last, then any 1, 2 or 4 channels"
        raise Unsuitable(describe(host), f"{fix}; pad RGB to RGBA")
    return converted(host, checked_dtype(host.dtype))


class Image:
    """A copy of `pixels` on the device, for an `image2d_t` or its kin.

    The shape is that of NumPy's images, such as (height, width), then any 1, 2 or 4 channels. If it
    is `normalized`, kernels see its integers as floats from 0 to 1, or from -1 if they are signed.
    """

    __module__ = "clinch"

    shape: tuple[int, ...]
    dtype: DType
    device: Device

    def __init__(
        self,
        pixels: ArrayLike,
        kind: Literal["1d", "1d_array", "2d", "2d_array", "3d"] = "2d",
        *,
        normalized: bool = False,
        device: DeviceLike = None,
    ) -> None:
        with given_for("clinch.Image", "kind"):
            if not isinstance(kind, str) or kind not in SIDES:
                raise Unsuitable(describe(kind), f"give one of {quoted(SIDES)}")
        with given_for("clinch.Image", "normalized"):
            normalized = as_flag(normalized)
        with given_for("clinch.Image", "pixels"):
            host = checked_pixels(as_host(pixels), kind, normalized)
        self.shape, self.dtype, self.device = host.shape, host.dtype, Device(device)
        size, channels = host.shape[: SIDES[kind]], (*host.shape, 1)[SIDES[kind]]
        pixel = type_of(host.dtype), channels, normalized
        self._handle = _native.Image(self.device._handle, kind, pixel, size[::-1], bytes_of(host))

    def numpy(self) -> Host:
        """A copy of its pixels on the host."""
        host = np.empty(self.shape, self.dtype)
        self._handle.read(bytes_of(host))
        return host

    def write(self, pixels: ArrayLike) -> None:
        """Replaces its pixels with those of the same shape and dtype."""
        with given_for("Image.write", "pixels"):
            host = as_host(pixels, self.dtype)
            if (host.shape, host.dtype.name) != (self.shape, self.dtype.name):
                raise Unsuitable(describe(host), f"give {describe(self)}")
        self._handle.write(bytes_of(converted(host, self.dtype)))

    def __repr__(self) -> str:
        return f"<clinch.Image of {self.dtype} with the shape {self.shape}, on {self.device}>"


class Sampler:
    """How a kernel reads an image. With `normalized`, coordinates run from 0 to 1."""

    __module__ = "clinch"

    def __init__(
        self,
        filter: Literal["nearest", "linear"] = "nearest",
        addressing: Literal["clamp_to_edge", "clamp", "repeat", "mirrored_repeat", "none"] = "clamp_to_edge",
        *,
        normalized: bool = False,
        device: DeviceLike = None,
    ) -> None:
        with given_for("clinch.Sampler", "filter"):
            blend = as_text(filter)
        with given_for("clinch.Sampler", "addressing"):
            edges = as_text(addressing)
        with given_for("clinch.Sampler", "normalized"):
            normalized = as_flag(normalized)
        if edges in ("repeat", "mirrored_repeat") and not normalized:
            problem = f"the addressing `{addressing}` is undefined for coordinates in pixels"
            raise refusal(problem, "pass `normalized=True`")
        on = Device(device)._handle
        self._handle = _native.Sampler(on, blend, edges, normalized)
