"""Sharing with PyOpenCL."""

import gc
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pyopencl.tools
import pytest
from support import KERNELS, floats, ints, refused, same

import clinch


@pytest.fixture(scope="module")
def queue() -> Any:
    return cl.CommandQueue(cl.Context([clinch.to_pyopencl(clinch.Device()).device]))


@pytest.fixture(scope="module")
def shared(queue: Any) -> clinch.Program:
    return clinch.load(KERNELS, device=queue)


def test_their_memory_is_used_in_place_and_in_order(queue: Any, shared: clinch.Program) -> None:
    theirs = cl_array.to_device(queue, np.zeros(100_000, np.float32))
    for step in range(20):
        shared.add(theirs.size - 3, theirs[3:], 1, theirs[3:])
        cl.enqueue_copy(queue, theirs.data, theirs.data, byte_count=4, src_offset=4 * 99_999, dst_offset=0)
        assert theirs[0].get() == step + 1
    shared.add(2, theirs.data, 1, theirs.data)
    same(theirs.get()[:4], [21, 1, 0, 20])
    assert clinch.max(theirs) == 21
    assert clinch.to_pyopencl(clinch.from_pyopencl(theirs)).data.int_ptr == theirs.data.int_ptr
    assert clinch.to_pyopencl(clinch.from_pyopencl(queue)) is queue


def test_our_memory_is_used_in_place_and_outlives_us(k: clinch.Program) -> None:
    ours = clinch.array(floats(1, 2, 3))
    theirs = clinch.to_pyopencl(ours[1:])
    theirs.set(floats(7, 8))
    k.add(3, ours, 1, ours)
    with refused("restrict"):
        k.exclusive(2, ours, theirs)
    del ours
    clinch.full(3, -1, np.float32)
    same(theirs.get(), [8, 9])


def test_sub_buffers_are_known_to_overlap_their_parent(queue: Any, shared: clinch.Program) -> None:
    whole = cl_array.to_device(queue, np.arange(4096, dtype=np.float32))
    tail = whole.data.get_sub_region(4096, 8)
    same(clinch.from_pyopencl(tail, np.float32), [1024, 1025])
    with refused("restrict"):
        shared.exclusive(2, whole, tail)


def test_pooled_and_host_memory_stay_alive(queue: Any, shared: clinch.Program) -> None:
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    ours = clinch.from_pyopencl(cl_array.to_device(queue, floats(1, 2), allocator=pool))
    cl_array.to_device(queue, floats(9, 9), allocator=pool)
    same(ours, [1, 2])
    out, flags = clinch.zeros(10**6, device=queue), cl.mem_flags.USE_HOST_PTR | cl.mem_flags.READ_ONLY
    shared.add(out.size, cl.Buffer(queue.context, flags, hostbuf=np.ones(out.size, np.float32)), 1, out)
    gc.collect()
    same(out, np.full(out.size, 2))


def test_an_array_of_another_queue_is_waited_for(queue: Any, shared: clinch.Program) -> None:
    other = cl_array.to_device(cl.CommandQueue(queue.context), np.ones(10**6, np.float32), async_=True)
    shared.add(other.size, other, 1, other)
    same(other.get(), np.full(other.size, 2))


def test_their_vector_types_are_ours(queue: Any, shared: clinch.Program) -> None:
    triples = cl_array.to_device(queue, np.array([(1, 2, 3, 0)], cl.cltypes.float3))
    shared.rows(1, triples, clinch.zeros((1, 2), device=queue), [1])
    assert triples.get()["x"][0] == 3


def test_mistakes(queue: Any, shared: clinch.Program, k: clinch.Program) -> None:
    theirs = cl_array.to_device(queue, floats(1, 2, 3, 4))
    with refused("another context", "device=queue"):
        k.add(4, theirs, 1, theirs)
    with refused("copy(device)", parameter="in"):
        shared.add(4, clinch.zeros(4), 1, theirs)
    shared.add(4, clinch.full(4, 5, np.float32).copy(queue), 1, theirs)
    same(theirs.get(), [6, 6, 6, 6])
    with refused("strided"):
        shared.add(2, theirs[::2], 1, theirs)
    with refused("int32"):
        shared.add(1, cl_array.to_device(queue, ints(1)), 1, theirs)
    with refused("read-only"):
        shared.add(1, theirs, 1, cl.Buffer(queue.context, cl.mem_flags.READ_ONLY, 4))
    with refused(kind="contract", length=4):
        shared.add(5, clinch.zeros(5, device=queue), 1, theirs.data)


def test_a_queue_that_runs_out_of_order_is_refused(queue: Any) -> None:
    out_of_order = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    if not queue.device.queue_properties & out_of_order:
        pytest.skip("the device has no such queues")
    with refused("out of order"):
        clinch.Device(cl.CommandQueue(queue.context, properties=out_of_order))
