"""NumPy's arrays as people have them, and clinch's own."""

import array
import copy
import gc
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from support import floats, ints, refused, same

import clinch

FORMS: dict[str, Callable[[Any], Any]] = {
    "matrix": lambda a: a,
    "strided": lambda a: a[::2, 1::3],
    "reversed": lambda a: a[::-1, ::-1],
    "transposed": lambda a: a.T,
    "column": lambda a: a[:, 2],
    "no dimensions": lambda a: a[1, 1, ...],
    "empty": lambda a: a[:0],
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": lambda a: np.frombuffer(bytearray(b"x" + a.tobytes()), a.dtype, offset=1),
    "field": lambda a: np.rec.fromarrays([a, a.astype("u1")])["f0"],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_layout_is_read_and_written_back(k: clinch.Program, form: Callable[[Any], Any]) -> None:
    src = form(np.arange(24, dtype=np.int32).reshape(4, 6))
    parent = np.full((4, 6), 100, np.float32)
    out = form(parent)
    k.subtract(src.size, src, 1, out)
    same(out, src - 1)
    assert np.count_nonzero(parent != 100) == (out.size if np.shares_memory(out, parent) else 0)
    same(clinch.array(src), src)


def test_what_cannot_be_written_is_taken_only_as_const(k: clinch.Program) -> None:
    frozen, out = floats(1, 1), floats(0, 0)
    frozen.flags.writeable = False
    for value, words in (
        (frozen, "read-only"),
        (np.broadcast_to(np.float32(1), 2), "broadcast"),
        ([1, 1], "list"),
    ):
        k.add(2, value, 1, out)
        same(out, [2, 2])
        with refused(words, "`const`", parameter="out"):
            k.add(2, out, 1, value)


def test_other_buffers_are_written_in_place(k: clinch.Program) -> None:
    out = array.array("f", [0, 0])
    k.subtract(2, memoryview(ints(5, 6)), 1, out)
    assert list(out) == [4, 5]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (np.arange(2), "an array of int64"),
        (np.ones(2, np.uint32), "astype(np.int32)"),
        (np.array([1, None]), "object"),
        (np.array(["a", "b"]), "<U1"),
        (np.zeros(2, "M8[s]"), "datetime64"),
        (np.ma.masked_equal(ints(1, 2), 1), "filled"),  # type: ignore[no-untyped-call, unused-ignore]
        ([1.5, 2], "integers"),
        ([2**40, 1], "list"),
        ([[1], [1, 2]], "list"),
        ("ab", "str"),
        (np.int32(1), "the int32 1"),
    ],
)
def test_a_wrong_dtype_is_named(k: clinch.Program, value: Any, words: str) -> None:
    with refused(words, "`global const int*`", parameter="src", kind="argument"):
        k.subtract(2, value, 1, clinch.zeros(2))


def test_a_device_array_of_a_wrong_dtype_is_refused_after_a_right_one(k: clinch.Program) -> None:
    src = clinch.array(ints(1))
    k.subtract(1, src, 1, clinch.zeros(1))
    with refused("an array of int32", "np.float32", parameter="result"):
        k.subtract(1, src, 1, clinch.zeros(1, np.int32))


def test_overlapping_host_arrays(k: clinch.Program) -> None:
    x = floats(1, 2, 3, 4)
    k.add(4, x, 1, x.reshape(2, 2))
    k.add(2, x[::2], 10, x[1::2])
    same(x, [2, 12, 4, 14])
    with refused("overlaps `in`", "copy()"):
        k.add(3, x[:-1], 1, x[1:])
    with refused("restrict"):
        k.exclusive(4, x, x)


def test_a_structs_fields_go_by_name(k: clinch.Program) -> None:
    packed = np.array([((1, 2, 3), 9, 7)] * 3, [("velocity", "f4", 3), ("spare", "u1"), ("id", ">i4")])
    k.fall(2, packed[::2])
    same(packed["velocity"][:, 2], [10, 3, 10])
    same(packed["spare"], [9, 9, 9])
    with refused("types.Particle", parameter="particles"):
        k.fall(1, clinch.array(packed))
    on_device = clinch.array(packed, k.types.Particle)
    k.fall(1, on_device[1:])
    assert on_device[1]["velocity"][2] == 10
    wide = np.zeros(
        1, {"names": ["id", "velocity"], "formats": ["f4", "3f4"], "offsets": [0, 16], "itemsize": 32}
    )
    with refused("`id`", "`float`", "`int`"):
        k.fall(1, wide)


def test_rows_are_vectors(k: clinch.Program) -> None:
    triples, pairs = np.arange(6, dtype=np.float32).reshape(2, 3), np.array([1 + 2j, 3 + 4j], np.complex64)
    k.rows(2, triples, pairs, np.array([False, True]))
    same(triples, [[0, 1, 2], [5, 4, 3]])
    same(pairs, [1 + 2j, 4 + 3j])
    padded = clinch.array(triples, k.types.float3)
    k.rows(2, padded, clinch.zeros((2, 2)), b"\1\0")
    same(padded.numpy()[:, :3], [[2, 1, 0], [5, 4, 3]])
    with refused("(n, 4)", parameter="triples"):
        k.rows(2, clinch.array(triples), pairs, b"\1\0")


KEYS = [
    1,
    -1,
    slice(1, 3),
    slice(-9, 9),
    slice(3, 1),
    (1, 2),
    (1, 2, 3),
    (2, slice(1, None)),
    (slice(2, 3), 1),
    ...,
    (),
]


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_indexing_agrees_with_numpy(key: Any) -> None:
    host = np.arange(60, dtype=np.int16).reshape(4, 3, 5)
    device = clinch.array(host)
    same(device[key], host[key])
    for value in (0, 7, host[key] * 2, np.arange(5) if np.ndim(host[key]) else 1):
        device[key] = host[key] = value
        same(device, host)


@pytest.mark.parametrize(
    "key", [4, (0, 3), (0, 0, 0), slice(None, None, 2), (slice(None), 1), [0, 1], 1.0, None, True], ids=str
)
def test_an_index_that_gives_no_view_is_refused(key: Any) -> None:
    with refused(kind="range"):
        clinch.zeros((4, 3))[key]


def test_views_share_memory_and_keep_it_alive() -> None:
    device = clinch.Device()
    gc.collect()
    before = device.memory_in_use()
    whole = clinch.array(np.arange(6, dtype=np.int32))
    whole[1:5] = whole[:4]
    view = whole.reshape(-1, 2)[1:].view(np.uint32)
    del whole
    clinch.full(6, -1, np.int32)
    same(view, [[1, 2], [3, 5]])
    del view
    assert device.memory_in_use() == before


def test_copies() -> None:
    original = clinch.array(floats(1, 2))
    copies = [
        original.copy(),
        copy.deepcopy(original),
        pickle.loads(pickle.dumps(original)),
        original.astype("i8"),
    ]
    original.fill(0)
    for each in copies:
        same(each, [1, 2])
    out = np.ones(4, np.float32)
    original.numpy(out[::2])
    same(out, [0, 1, 0, 1])
    with refused("`out`", "shape (2,)"):
        original.numpy(out)


def test_a_shape_that_cannot_be_is_refused() -> None:
    for shape in (-1, 1.5, None, (2, -1), 2**64):
        with refused("whole number"):
            clinch.zeros(shape)  # type: ignore[arg-type]
    for huge in (2**50, (2**40, 2**40)):
        with refused(kind="out_of_memory"):
            clinch.zeros(huge)
    with refused("give a dtype"):
        clinch.zeros(1, "float4")
    with refused("product"):
        clinch.zeros(5).reshape(2, -1)
