#!/usr/bin/env python3
"""Times clinch's Python package beside PyOpenCL at its fastest: launches, transfers and expressions."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import clinch
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl.algorithm import copy_if
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import InclusiveScanKernel

SOURCE = (Path(__file__).parent.parent / "runtime/kernels/launch.cl").read_text()
ITEMS, GROUP, BATCH = 256, 64, 250
random = np.random.default_rng(1)


def race(contestants: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Median seconds. They take turns in a rotating order, after a round that warms up."""
    names = list(contestants)
    times: dict[str, list[float]] = {name: [] for name in names}
    for turn in range(rounds + 1):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            start = time.perf_counter()
            kept = contestants[name]()
            times[name].append(time.perf_counter() - start)
            del kept
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def heading(title: str) -> None:
    print(f"\n### {title}, on {clinch.Device()} with {os.cpu_count()} host cores\n")
    print("| Case | PyOpenCL | clinch | Ratio | Target |\n|---|---|---|---|---|")


def verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else 'MISSED'}"


def launches(queue: cl.CommandQueue, rounds: int) -> None:
    a, b = random.integers(0, 1000, (2, ITEMS), np.uint32)
    # One is proved at the launch. The other's index comes from memory, so the device checks it.
    indirect = SOURCE.replace("+ b[i];", "+ b[a[i] / 1000 + i];")
    ours = [clinch.zeros(ITEMS, np.uint32), clinch.array(a), clinch.array(b)]
    theirs = [cl_array.to_device(queue, host) for host in (np.zeros_like(a), a, b)]
    shape, device = clinch.Launch(ITEMS, local=GROUP), clinch.Device()
    sums, launched = [0, 0], [0, 0]

    def with_clinch(five: Any, by_name: bool, count: int) -> Callable[[], None]:
        total, x, y = ours

        def run() -> None:
            if by_name:
                for p in range(count):
                    five(shape, total=total, a=x, b=y, p=p, n=ITEMS)
            else:
                for p in range(count):
                    five(shape, total, x, y, p, ITEMS)
            total.numpy() if count == 1 else device.finish()
            sums[0] += count * (count - 1) // 2
            launched[0] += count

        return run

    def with_pyopencl(five: Any, count: int) -> Callable[[], None]:
        (total, x, y), size, group = (each.data for each in theirs), (ITEMS,), (GROUP,)

        def run() -> None:
            for p in range(count):
                five(queue, size, group, total, x, y, p, ITEMS)
            cl.enqueue_copy(queue, np.empty_like(a), total) if count == 1 else queue.finish()
            sums[1] += count * (count - 1) // 2
            launched[1] += count

        return run

    heading("A launch with five arguments")
    for case, source, by_name, count in [
        ("checked, proved at the launch", SOURCE, False, BATCH),
        ("checked on the device", indirect, False, BATCH),
        ("by name", SOURCE, True, BATCH),
        ("one launch, then a read of its result", SOURCE, False, 1),
    ]:
        peer = cl.Kernel(cl.Program(queue.context, source).build(), "five")
        peer.set_scalar_arg_dtypes([None, None, None, np.uint32, np.uint32])
        own = with_clinch(clinch.build(source).five, by_name, count)
        seconds = race({"clinch": own, "peer": with_pyopencl(peer, count)}, rounds)
        ratio = seconds["clinch"] / seconds["peer"]
        target = verdict("≤ 0.85×", ratio <= 0.85) if count > 1 and not by_name else ""
        figures = " | ".join(f"{seconds[name] / count * 1e6:.2f} µs" for name in ("peer", "clinch"))
        print(f"| {case} | {figures} | {ratio:.2f}× | {target} |")
    for result, total, count in zip((ours[0].numpy(), theirs[0].get()), sums, launched):
        expected = a.astype(np.uint64) * total + b.astype(np.uint64) * count
        np.testing.assert_array_equal(result, expected.astype(np.uint32))


def transfers(queue: cl.CommandQueue, size: int, rounds: int) -> None:
    host = random.integers(0, 2**63, size // 8, np.uint64).view(np.uint32)
    ours, theirs = (
        clinch.zeros(host.shape, host.dtype),
        cl_array.empty(queue, host.shape, host.dtype),
    )
    back, their_back = np.ones_like(host), np.ones_like(host)

    def upload() -> None:
        ours[:] = host
        ours.device.finish()

    def upload_new() -> clinch.Array:
        made = clinch.array(host)
        made.device.finish()
        return made

    cases: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "upload": (lambda: cl.enqueue_copy(queue, theirs.data, host).wait(), upload),
        "upload to a new array": (lambda: cl_array.to_device(queue, host), upload_new),
        "download": (
            lambda: cl.enqueue_copy(queue, their_back, theirs.data),
            lambda: ours.numpy(back),
        ),
        "download to a new array": (theirs.get, ours.numpy),
    }
    heading(f"{size / 2**30:g} GiB to and from a NumPy array")
    for case, (peer, own) in cases.items():
        seconds = race({"clinch": own, "peer": peer}, rounds)
        ratio = seconds["peer"] / seconds["clinch"]
        figures = " | ".join(f"{size / seconds[name] / 1e9:.1f} GB/s" for name in ("peer", "clinch"))
        target = verdict("≥ 3×", ratio >= 3) if ours.device.kind == "gpu" else ""
        print(f"| {case} | {figures} | {ratio:.2f}× | {target} |")
    if not all(np.array_equal(each, host) for each in (back, their_back, upload_new().numpy())):
        raise SystemExit("a transfer changed the data")
    buffer = cl.Buffer(queue.context, cl.mem_flags.ALLOC_HOST_PTR, host.nbytes)
    pinned, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.WRITE, 0, host.shape, host.dtype)
    limit = race({"pinned": lambda: cl.enqueue_copy(queue, pinned, theirs.data)}, rounds)["pinned"]
    print(f"\nThe bus carries {size / limit / 1e9:.1f} GB/s down into pinned memory.")


def expressions(queue: cl.CommandQueue, size: int, rounds: int) -> None:
    host, context = random.integers(0, 2**32, size // 4, np.uint32), queue.context
    ours, theirs = clinch.array(host), cl_array.to_device(queue, host)
    out, their_out = ours.copy(), theirs.copy()
    mapped = ElementwiseKernel(context, "uint* a, uint* out", "out[i] = a[i] * 3 + 1")
    reduced = ReductionKernel(context, np.uint32, "0", "a + b", "x[i] * x[i]", "uint* x")
    scanned = InclusiveScanKernel(context, np.uint32, "a ^ b", "0")

    def finished(call: Callable[[], Any]) -> None:
        call()
        ours.device.finish()

    def their_map() -> Any:
        mapped(theirs, their_out).wait()
        return their_out

    def their_scan() -> Any:
        scanned(theirs, their_out)
        queue.finish()
        return their_out

    def their_select() -> Any:
        chosen, count, _ = copy_if(theirs, "ary[i] & 1")
        return chosen[: int(count.get())]

    cases: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "`map`": (their_map, lambda: clinch.map("a * 3 + 1", ours, out=out)),
        "`map_reduce`": (
            lambda: reduced(theirs).get(),
            lambda: clinch.map_reduce("a * a", ours),
        ),
        "`inclusive_scan`": (
            their_scan,
            lambda: clinch.inclusive_scan(ours, "a ^ b", 0, out),
        ),
        "`select`": (their_select, lambda: clinch.select("a & 1", ours)),
    }
    heading(f"Checked expressions of {host.size:,} `uint32`")
    for case, (peer, own) in cases.items():
        seconds = race({"clinch": partial(finished, own), "peer": peer}, rounds)
        figures = " | ".join(f"{seconds[name] * 1e3:.2f} ms" for name in ("peer", "clinch"))
        print(f"| {case} | {figures} | {seconds['clinch'] / seconds['peer']:.2f}× | |")
        expected = peer()
        if not np.array_equal(own(), expected.get() if isinstance(expected, cl_array.Array) else expected):
            raise SystemExit(f"{case} gave another result than PyOpenCL")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bytes", type=int, default=2**30, help="of each transfer")
    parser.add_argument(
        "--rounds",
        type=int,
        default=5,
        help="of transfers; launches get 40 times as many",
    )
    args = parser.parse_args()
    # The peer gets a context of its own on the same device.
    everything = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    same = next(device for device in everything if device.name.strip() == clinch.Device().name)
    queue = cl.CommandQueue(cl.Context([same]))
    print(f"PyOpenCL {cl.VERSION_TEXT}, NumPy {np.__version__}")
    launches(queue, 40 * args.rounds)
    transfers(queue, args.bytes, args.rounds)
    expressions(queue, args.bytes, args.rounds)


if __name__ == "__main__":
    main()
