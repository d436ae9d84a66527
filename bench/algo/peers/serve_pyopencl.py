"""PyOpenCL, on the device that the first argument names. src/peer.rs describes the protocol."""

import importlib
import sys
import time
from collections.abc import Callable
from typing import Any

# Loaded by name, so that checking this file needs neither package.
np, cl, arrays, algorithm, clrandom, scan, tools = map(
    importlib.import_module,
    [
        "numpy",
        "pyopencl",
        "pyopencl.array",
        "pyopencl.algorithm",
        "pyopencl.clrandom",
        "pyopencl.scan",
        "pyopencl.tools",
    ],
)


def digest(array: Any) -> int:
    """Sums each element times its position, counted from one, in 64 bits.

    Floats give three times their mean square.
    """
    if array.dtype == np.float32:
        return round(3 * float(np.square(array.get()).mean(dtype=np.float64)))
    host = array.get().reshape(-1).astype(np.uint64)
    return int(np.dot(host, np.arange(1, host.size + 1, dtype=np.uint64)))


def jobs_for(queue: Any, path: str) -> dict[str, Callable[[], list[Any]]]:
    """Each job gives its results: arrays on the device, or numbers."""
    host = np.fromfile(path, np.uint32)
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    keys, output, numbers, doubles = (
        arrays.to_device(queue, each, allocator=pool)
        for each in (
            host,
            host,
            np.arange(host.size, dtype=np.uint32),
            (host >> 8).astype(np.float64),
        )
    )
    running = scan.ExclusiveScanKernel(queue.context, np.uint32, "a + b", "0")
    sort = algorithm.RadixSort(queue.context, "uint *k", "k[i]", ["k"])
    pairs = algorithm.RadixSort(queue.context, "uint *k, uint *v", "k[i]", ["k", "v"])
    generator = clrandom.PhiloxGenerator(queue.context)
    floats = output.view(np.float32)

    def drawn(fill: Callable[[Any], None]) -> list[Any]:
        fill(floats)
        return [floats]

    return {
        "uniform": lambda: drawn(generator.fill_uniform),
        "normal": lambda: drawn(generator.fill_normal),
        "sum": lambda: [int(arrays.sum(keys).get())],
        "sum_into": lambda: [arrays.sum(keys)],
        "sum_f64": lambda: [int(arrays.sum(doubles).get())],
        "scan": lambda: [running(keys, output, allocator=pool)],
        "sort": lambda: sort(keys, allocator=pool)[0],
        "sort_by_key": lambda: pairs(keys, numbers, allocator=pool)[0],
    }


def main() -> None:
    """Answers commands until the input ends."""
    devices = (d for platform in cl.get_platforms() for d in platform.get_devices())
    queue = cl.CommandQueue(
        cl.Context([next(d for d in devices if sys.argv[1] in d.name)])
    )
    jobs: dict[str, Callable[[], list[Any]]] = {}
    results: list[Any] = []
    print("ready", flush=True)
    for line in sys.stdin:
        command, operand = line.strip().split(" ", 1)
        if command == "load":
            jobs = jobs_for(queue, operand)
            print(len(jobs), flush=True)
        elif command == "time":
            results = []
            start = time.perf_counter()
            results = jobs[operand]()
            queue.finish()
            print(time.perf_counter() - start, flush=True)
        else:
            total = 0
            for result in results:
                total ^= result if isinstance(result, int) else digest(result)
            print(total, flush=True)


if __name__ == "__main__":
    main()
