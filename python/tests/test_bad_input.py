"""Whatever is put in place of one argument, a call works or raises a `clinch.Error`."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from support import KERNELS, floats, ints

import clinch
from clinch._options import Options


def strange_values() -> list[Any]:
    endless: list[Any] = []
    endless.append(endless)
    closed = memoryview(b"ab")
    closed.release()
    plain = [None, True, -1, 0, 2**64, 10**5000, 1.5, float("nan"), 1j, "", "a\0b", "\ud800"]
    holders: list[Any] = [
        (),
        (None,),
        (0, 2**70),
        [],
        [[]],
        ["a"],
        {},
        {1: 2},
        {1},
        range(0),
        range(2**70),
        endless,
    ]
    objects = [object(), object, ..., slice(None), iter([1]), closed, np.float32, np.dtype("O"), np.dtype([])]
    scalars = [np.void(b"a"), np.str_("a"), np.datetime64(1, "s"), np.timedelta64(1, "s"), np.longdouble(1)]
    shapes: list[tuple[int, ...]] = [(), (0,), (0, 3), (2, 0), (1,) * 40]
    hosts = [
        np.zeros(2, dtype) for dtype in ("O", "U1", "S2", "V3", "g", "G", [], [("a", "O")], [("a", "i4", 0)])
    ]
    hosts += [np.zeros(shape, np.int32) for shape in shapes if len(shape) <= 32 or np.__version__ >= "2"]
    devices = [clinch.zeros(shape, np.int32) for shape in shapes[:4]]
    own = [clinch.Local(2**63), clinch.Launch(0), clinch.Device()]
    return [*plain, *holders, *objects, *scalars, *hosts, *devices, *own]


def calls(k: clinch.Program) -> list[tuple[Callable[..., object], dict[str, Any]]]:
    x, y, out, ids = ints(0, 1), ints(1, 1), clinch.zeros(2, np.int32), clinch.array(ints(0, 1))
    reals, pixels = floats(0, 1, 2, 3, 4), np.zeros((2, 2), np.float32)
    record = {"id": 1, "velocity": (1, 2, 3)}
    lists = {"weights": reals[:2], "values": reals[2:], "n": 1}

    def by_position(
        function: Callable[..., object], *args: Any
    ) -> tuple[Callable[..., object], dict[str, Any]]:
        return lambda **named: function(*named.values()), {
            f"{function}#{i}": each for i, each in enumerate(args)
        }

    listed: list[tuple[Callable[..., object], dict[str, Any]]] = [
        by_position(k.subtract, 2, x, 1, reals),
        by_position(k.values, 1, (1, 2, 3), record, {"real": 1}, 0, reals),
        by_position(k.fall, 1, np.zeros(1, k.types.Particle)),
        by_position(k.weigh, 1, lists),
        by_position(k.outer, 1, ([lists, lists], None)),
        by_position(k.ids, 1, x, clinch.Local()),
        by_position(clinch.Launch, 4, 2, 0),
        by_position(clinch.Launch.covering, 4, 2),
        by_position(clinch.Launch.groups, 4, 2),
        by_position(clinch.Local, 1),
        by_position(clinch.Device, 0),
        by_position(clinch.array, x, np.int32),
        by_position(clinch.array, x),
        by_position(clinch.full, (2, 0), 1, np.int32),
        by_position(clinch.full, 2, 1),
        by_position(clinch.from_pyopencl, None),
        by_position(clinch.to_pyopencl, None),
        by_position(clinch.Random, 1, 1, None),
        by_position(clinch.Random(1).uniform, 0, np.float32),
        by_position(out.__setitem__, 0, 1),
        by_position(clinch.zeros(2, k.types.Particle).fill, 0),
        *(
            by_position(method, None)
            for method in (out.__getitem__, out.reshape, out.view, out.astype, out.numpy)
        ),
        *(by_position(names.__getitem__, None) for names in (k, k.types, k.constants)),
        by_position(clinch.sum, x, None, None),
        by_position(clinch.argmax, x, 0, None),
        by_position(clinch.dot, x, y),
        by_position(clinch.inclusive_sum, x, out),
        by_position(clinch.gather, x, ids, None),
        by_position(clinch.histogram, x, 2, (0, 2), out),
        by_position(clinch.sum_by_key, x, y, None, None),
        by_position(clinch.segmented_sum, x, ids, None),
        (lambda **named: clinch.inclusive_scan(x, "sum", **named), {"identity": 0, "out": None}),
        (clinch.sort_by_key, {"keys": x, "values": y, "bits": None}),
        (lambda **named: clinch.map("a", x, **named), {"out": None, "vectors": False}),
        (lambda **named: clinch.map_reduce("a", x, **named), {"identity": 0, "out": None}),
        (clinch.load, {"path": KERNELS.with_name("none.cl")} | dict.fromkeys(Options.__annotations__)),
    ]
    if clinch.Device().has_images:
        listed += [
            (clinch.Image, {"pixels": pixels, "kind": "2d", "normalized": False}),
            (clinch.Sampler, {"filter": "linear", "addressing": "clamp", "normalized": False}),
            by_position(clinch.Image(pixels).write, pixels),
        ]
    return listed


def test_every_failure_is_a_clinch_error(k: clinch.Program) -> None:
    escaped, refusals, values = [], 0, strange_values()
    for function, usual in calls(k):
        for name in usual:
            for place, value in enumerate(values):
                try:
                    with warnings.catch_warnings(action="ignore"):
                        function(**usual | {name: value})
                except clinch.Error:
                    refusals += 1
                except Exception as error:  # noqa: BLE001
                    escaped.append(f"{name}, value {place} ({type(value).__name__}): {error!r:.100}")
    assert not escaped, "\n".join(escaped[:20])
    assert refusals > 3000
