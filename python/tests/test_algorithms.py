"""The algorithms, against NumPy."""

from typing import Any

import numpy as np
import pytest
from support import KERNELS, floats, ints, refused, same

import clinch

random = np.random.default_rng(7)


def sample(*shape: int) -> Any:
    return random.integers(-1000, 1000, shape, np.int32)


@pytest.mark.parametrize("name", ["sum", "min", "max", "argmin", "argmax"])
def test_reductions(name: str) -> None:
    host, ours, theirs = sample(700, 3), getattr(clinch, name), getattr(np, name)
    device = clinch.array(host)
    assert ours(device) == theirs(host)
    assert ours(host.T) == theirs(host.T)
    same(ours(device[5:], axis=0), theirs(host[5:], axis=0))
    out = clinch.zeros(1, np.uint64 if "arg" in name else np.int32)
    assert ours(device, out=out) is out
    same(out, [theirs(host)])


def test_dot_and_empty_arrays() -> None:
    a, b = sample(2, 100)
    assert clinch.dot(a, b) == a @ b
    assert clinch.sum(a[:0]) == 0
    with refused("no elements"):
        clinch.min(a[:0])
    with refused("shape (100,)", parameter="b"):
        clinch.dot(a, b[1:])
    with refused("bool", "astype"):
        clinch.sum(a > 0)
    with refused("axis"):
        clinch.sum(sample(2, 2), axis=1)


def test_running_sums() -> None:
    host = sample(500, 2)
    same(clinch.inclusive_sum(host), host.cumsum().reshape(500, 2))
    same(clinch.exclusive_sum(host, axis=0), host.cumsum(axis=0) - host)
    device = clinch.array(host[:, 0])
    with refused("overlaps"):
        clinch.inclusive_sum(device[1:], device[:-1])
    clinch.inclusive_sum(device, device)
    same(device, host[:, 0].cumsum())


def test_sorts(k: clinch.Program) -> None:
    host = sample(2000)
    keys = clinch.array(host)
    clinch.sort(keys[10:])
    same(keys, [*host[:10], *np.sort(host[10:])])
    particles = np.zeros(2000, k.types.Particle)
    particles["id"] = np.arange(2000)
    for values in (np.arange(2000, dtype=np.float32), particles):
        moved, order = values.copy(), host.copy()
        clinch.sort_by_key(order, moved, bits=range(4))
        same(moved, values[np.argsort(host & 15, kind="stable")])
    with refused("overlap"):
        clinch.sort_by_key(keys, keys)
    with refused("range(0, 32)"):
        clinch.sort(keys, bits=range(33))
    with refused("1 dimension"):
        clinch.sort(sample(2, 2))


@pytest.mark.parametrize("shape", [(50,), (50, 8)])
def test_gather(shape: tuple[int, ...]) -> None:
    source, indices = sample(*shape), random.integers(0, 50, (4, 9), np.int32)
    same(clinch.gather(source, indices), source[indices])
    for stray in (50, -1):
        with refused(str(stray), kind="range"):
            clinch.gather(source, ints(0, stray))


def test_histogram() -> None:
    pixels = random.integers(0, 256, 5000, np.uint8)
    same(clinch.histogram(pixels, 4, (0, 256)), np.bincount(pixels // 64))
    same(clinch.histogram(floats(0, 0.4, 1, 2, np.nan), 2, (0, 1)), [2, 1])
    with refused("does not fit"):
        clinch.histogram(pixels, 4, (0, 257))
    with refused("greater end"):
        clinch.histogram(pixels, 4, (3, 3))


def test_sums_of_segments() -> None:
    keys, values = np.sort(sample(900) // 50), sample(900, 2)
    unique, starts = np.unique(keys, return_index=True)
    expected = np.add.reduceat(values, starts)
    found, sums = clinch.sum_by_key(keys, values)
    same(found, unique)
    same(sums, expected)
    room = np.zeros(60, np.int32), clinch.zeros(60, np.int32)
    same(clinch.sum_by_key(keys, values[:, 0], *room)[1], expected[:, 0])
    same(room[0][: len(unique)], unique)
    with refused("room for 3", kind="range"):
        clinch.sum_by_key(keys, values[:, 0], room[0][:3], room[1][:3])
    same(clinch.segmented_sum(values, [*starts, 900, 900]), [*expected, [0, 0]])
    with refused(kind="range"):
        clinch.segmented_sum(values[:, 0], [0, 901])


def test_random_numbers_match_the_published_answers() -> None:
    stream = clinch.Random(0)
    same(stream.bits(1), [0x6627E8D5])
    same(stream.bits(np.zeros(3, np.uint32)), [0xE169C58D, 0xBC57AC4C, 0x9B00DBD8])
    assert clinch.Random(0, stream=1).bits(1)[0] != 0x6627E8D5
    uniform, normal = stream.uniform((200, 100)).numpy(), stream.normal(clinch.zeros(20_000)).numpy()
    np.testing.assert_allclose([uniform.mean(), normal.mean(), normal.std()], [0.5, 0, 1], atol=0.03)
    with refused("float32, float64"):
        stream.uniform(3, np.int32)
    with refused(parameter="seed"):
        clinch.Random(-1)


def test_map(k: clinch.Program) -> None:
    x, y = sample(3, 5), clinch.full((3, 5), 1, np.float32)
    clinch.map("a * b + c + i // a comment", 0.5, x, y, out=y)
    same(y, x * 0.5 + 1 + np.arange(15).reshape(3, 5))
    particles = np.array([(1, (3, 0, 4))], k.types.Particle)
    speed = clinch.map(
        "length(a.velocity)", particles, dtype=np.float32, definitions=KERNELS.read_text().split("\n")[4]
    )
    np.testing.assert_allclose(speed, [5], rtol=1e-6)
    same(clinch.map("a.yx", ints(1, 2, 3, 4).reshape(2, 2), vectors=True), [[2, 1], [4, 3]])
    with refused("shape (3, 5)", parameter="b"):
        clinch.map("a + b", x, x[1:])
    with refused("nonsense", kind="build"):
        clinch.map("nonsense(a)", x)


def test_an_expression_cannot_leave_its_memory() -> None:
    with refused(kind="fault", parameter="table", index=2**28):
        clinch.map("table[a]", ints(1, 2**28), definitions="constant int table[] = {1, 2};").numpy()


@pytest.mark.parametrize("size", [0, 1, 16, 17, 5000])
def test_operators(size: int) -> None:
    host = sample(size)
    assert clinch.map_reduce("a", host) == host.sum()
    assert clinch.map_reduce("a", host, operator="a ^ b", identity=0) == np.bitwise_xor.reduce(host)
    sparse = np.where(host > 900, host, 0)
    filled = sparse[np.maximum.accumulate(np.where(sparse, np.arange(size), 0))]
    same(clinch.inclusive_scan(sparse, "b ? b : a", 0), filled)
    clinch.exclusive_scan(sparse, "b ? b : a", 0, out=sparse)
    same(sparse, [0, *filled][:size])
    same(clinch.select("a > b", host, 500), host[host > 500])
    same(clinch.select_indices("a > b", host, 500), np.flatnonzero(host > 500))
