#!/usr/bin/env python3
"""twelve.py opencl|cuda: for each kernel named on standard input, prints its seconds and a checksum.

It is an ordinary program that knows nothing of clinch. The CUDA twins are made from the same text.
"""

import ctypes
import functools
import math
import os
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

SOURCE = (Path(__file__).parent.parent / "checked/kernels/twelve.cl").read_text()
NAMES = re.findall(r"kernel void (\w+)", SOURCE)
TILE_BYTES = 256 * 16


@dataclass
class Job:
    """A launch. An argument is an array, a scalar, or `None` for n_body's tile."""

    items: tuple[int, ...]
    arguments: list[Any]
    output: int

    @property
    def group(self) -> tuple[int, ...]:
        return (256,) if len(self.items) == 1 else (16, 16)


@functools.cache
def floats(length: int, seed: int = 0) -> Any:
    return np.random.default_rng(seed).random(length, np.float32)


def job(name: str, n: int, side: int) -> Job:
    """Random inputs, for arrays of `n` elements and matrices of `side` by `side`."""
    random, number = np.random.default_rng(2), np.int32

    def below(length: int, end: int) -> Any:
        return random.integers(0, end, length, np.int32)

    def near(places: Any, length: int) -> Any:
        return (places + below(len(places), 1024) - 512) & (length - 1)

    def zeros(length: int) -> Any:
        return np.zeros(length, np.float32)

    width, bodies, rows, atoms = math.isqrt(n), max(side * side // 64, side * 8), n // 16, n // 64
    match name:
        case "saxpy":
            return Job((n,), [floats(n), zeros(n), np.float32(1.5), number(n)], 1)
        case "stencil" | "blur":
            return Job((width, width), [floats(n), zeros(n), number(width), number(width)], 1)
        case "product_naive" | "product_tiled" | "product_blocked":
            items = side // 4 if name == "product_blocked" else side
            return Job((items, items), [floats(side**2), floats(side**2, 1), zeros(side**2), number(side)], 2)
        case "n_body":
            return Job((bodies,), [floats(4 * bodies), zeros(4 * bodies), None, number(bodies)], 1)
        case "gather":
            return Job((n,), [floats(rows), below(n, rows), zeros(n), number(n)], 2)
        case "sparse":
            starts = 16 * np.arange(rows + 1, dtype=np.int32)
            starts[1:-1] += below(rows - 1, 16)
            columns = near(np.arange(n, dtype=np.int32) >> 4, rows)
            return Job((rows,), [starts, columns, floats(n), floats(rows), zeros(rows), number(rows)], 4)
        case "histogram":
            return Job((atoms,), [below(n, 256), zeros(256), number(n)], 1)
        case "lennard_jones":
            neighbours, counts = near(np.arange(n, dtype=np.int32), atoms), 48 + below(atoms, 17)
            return Job((atoms,), [floats(4 * atoms), counts, neighbours, zeros(4 * atoms), number(atoms)], 3)
        case _:
            ordered, keys = 8 * np.arange(rows, dtype=np.int32) + below(rows, 8), n // 4
            return Job((keys,), [ordered, below(keys, 8 * rows), zeros(keys), number(rows), number(keys)], 2)


# Makes so many launches and waits; and reads the output.
Prepared = tuple[Callable[[int], None], Callable[[], Any]]


class OpenCl:
    def __init__(self) -> None:
        import pyopencl

        self.cl = pyopencl
        self.context = pyopencl.create_some_context(interactive=False)
        self.queue = pyopencl.CommandQueue(self.context)
        self.program = pyopencl.Program(self.context, SOURCE).build()
        self.is_gpu = bool(self.queue.device.type & pyopencl.device_type.GPU)

    def prepare(self, name: str, work: Job) -> Prepared:
        cl = self.cl

        def argument(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=value)
            return cl.LocalMemory(TILE_BYTES) if value is None else value

        kernel, arguments = cl.Kernel(self.program, name), [argument(value) for value in work.arguments]
        kernel.set_args(*arguments)

        def launch(count: int) -> None:
            for _ in range(count):
                cl.enqueue_nd_range_kernel(self.queue, kernel, work.items, work.group)
            self.queue.finish()

        def read() -> Any:
            result = np.empty_like(work.arguments[work.output])
            cl.enqueue_copy(self.queue, result, arguments[work.output])
            return result

        return launch, read


AS_CUDA = """
typedef unsigned uint;
#define kernel extern "C" __global__
#define get_local_id(d) (d ? threadIdx.y : threadIdx.x)
#define get_group_id(d) (d ? blockIdx.y : blockIdx.x)
#define get_local_size(d) (d ? blockDim.y : blockDim.x)
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#define get_global_size(d) (gridDim.x * blockDim.x)
#define barrier(flags) __syncthreads()
#define clamp(x, low, high) min(max(x, low), high)
#define atomic_inc(p) atomicAdd(p, 1)
#define atomic_add atomicAdd
extern __shared__ float4 tile[];
"""


class Cuda:
    is_gpu = True

    def __init__(self) -> None:
        text = SOURCE.replace("local float4* tile, ", "")
        for word, meaning in (("global", ""), ("local", "__shared__"), ("constant", "__constant__")):
            text = re.sub(rf"\b{word}\b", meaning, text)
        self.driver, self.module = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuCtxCreate_v2", ctypes.byref(ctypes.c_void_p()), 0, 0)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "twins.cu").write_text(AS_CUDA + text)
            subprocess.run(["nvcc", "-cubin", "-arch=native", "-lineinfo", "twins.cu"], cwd=folder, check=True)
            self.call("cuModuleLoad", ctypes.byref(self.module), os.fsencode(f"{folder}/twins.cubin"))

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.driver, name)(*arguments):
            sys.exit(f"{name} failed with {status}")

    def prepare(self, name: str, work: Job) -> Prepared:
        def argument(value: Any) -> Any:
            if not isinstance(value, np.ndarray):
                return ctypes.create_string_buffer(value.tobytes())
            address, size = ctypes.c_uint64(), ctypes.c_size_t(value.nbytes)
            self.call("cuMemAlloc_v2", ctypes.byref(address), size)
            self.call("cuMemcpyHtoD_v2", address, ctypes.c_void_p(value.ctypes.data), size)
            return address

        arguments = [argument(value) for value in work.arguments if value is not None]
        places = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        function, shared = ctypes.c_void_p(), TILE_BYTES * (name == "n_body")
        self.call("cuModuleGetFunction", ctypes.byref(function), self.module, name.encode())
        groups = [items // size for items, size in zip(work.items, work.group, strict=True)]
        shape = (*groups, 1, 1)[:3] + (*work.group, 1, 1)[:3]

        def launch(count: int) -> None:
            for _ in range(count):
                self.call("cuLaunchKernel", function, *shape, shared, None, places, None)
            self.call("cuCtxSynchronize")

        def read() -> Any:
            result = np.empty_like(work.arguments[work.output])
            host, size = ctypes.c_void_p(result.ctypes.data), ctypes.c_size_t(result.nbytes)
            self.call("cuMemcpyDtoH_v2", host, arguments[work.output], size)
            return result

        return launch, read


def seconds(launch: Callable[[int], None], count: int) -> float:
    start = time.perf_counter()
    launch(count)
    return (time.perf_counter() - start) / count


def main(api: str) -> None:
    device = Cuda() if api == "cuda" else OpenCl()
    sizes = (1 << 26, 2048) if device.is_gpu else (1 << 22, 256)
    ready = {}
    for name in NAMES:
        launch, read = device.prepare(name, job(name, *sizes))
        launch(1)
        ready[name] = launch, read, zlib.crc32(read())
    print("ready", flush=True)
    # Enough launches to take about 10 ms, so that the wait does not count.
    batch = functools.cache(lambda name: max(1, min(50, int(0.01 / seconds(ready[name][0], 1)))))
    for name in map(str.strip, sys.stdin):
        launch, _, checksum = ready[name]
        print(seconds(launch, batch(name)), checksum, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
