#!/usr/bin/env python3
"""Times programs with and without `clinch sanitize`, and CUDA twins with and without compute-sanitizer.

    bench/sanitize/overhead.py target/release/clinch [kernels] [launch] [programs]

Each pair takes turns, must print the same results, and must have every launch checked.
"""

import ctypes
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyopencl as cl
from twelve import NAMES

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE.parent.parent / "checks/programs"
MEMCHECK = ["compute-sanitizer", "--tool=memcheck", "--log-file=/dev/stderr", "--error-exitcode=1"]


def choose_device() -> cl.Device:
    """The first device of a platform, by preference a GPU."""
    wanted = os.environ.get("CLINCH_DEVICE", "gpu")
    kind = cl.device_type.CPU if wanted == "cpu" else cl.device_type.GPU
    firsts = [found[0] for each in cl.get_platforms() if (found := each.get_devices())]
    return max(firsts, key=lambda first: bool(first.type & kind))


def platform_number(name: str) -> int:
    """As the system's loader counts. PyOpenCL has its own, with another order."""
    loader, handles, count = ctypes.CDLL("libOpenCL.so.1"), (ctypes.c_void_p * 16)(), ctypes.c_uint()
    loader.clGetPlatformIDs(len(handles), handles, ctypes.byref(count))
    return [cl.Platform.from_int_ptr(handle).name for handle in handles[: count.value]].index(name)


def start(command: Sequence[str | Path]) -> subprocess.Popen[str]:
    return subprocess.Popen(command, env=os.environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask(worker: subprocess.Popen[str], case: str | None) -> list[str]:
    assert worker.stdin and worker.stdout
    if case:
        print(case, file=worker.stdin, flush=True)
    return worker.stdout.readline().split() or sys.exit(f"{worker.args!r} stopped")


def race(pair: list[subprocess.Popen[str]], cases: Sequence[str], rounds: int) -> list[list[float]]:
    """For each case, the median seconds of both workers, after a round that warms up."""
    medians = []
    for case in cases:
        times: list[list[float]] = [[], []]
        for turn in range(rounds + 1):
            answers = {index: ask(pair[index], case) for index in (turn % 2, 1 - turn % 2)}
            if answers[0][1] != answers[1][1]:
                sys.exit(f"`{case}` gave another result under the tool")
            for index, answer in answers.items():
                times[index].append(float(answer[0]))
        medians.append([statistics.median(each[1:]) for each in times])
    for worker in pair:
        worker.communicate()
        if worker.returncode:
            sys.exit(f"{worker.args!r} failed")
    return medians


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def judged(figure: float, unit: str, most: float | None) -> str:
    return f"{figure:.2f}{unit}" + (f" (at most {most}{': MISSED' * (figure > most)})" if most else "")


def kernels(tool: list[str], is_gpu: bool) -> None:
    program = [sys.executable, str(HERE / "twelve.py")]
    pairs = {"clinch sanitize": [start([*before, *program, "opencl"]) for before in ([], tool)]}
    if is_gpu and shutil.which("nvcc") and shutil.which(MEMCHECK[0]):
        pairs["memcheck, on CUDA twins"] = [start([*before, *program, "cuda"]) for before in ([], MEMCHECK)]
    else:
        print("compute-sanitizer is left out: it needs an NVIDIA GPU and the CUDA toolkit.")
    for worker in (worker for pair in pairs.values() for worker in pair):
        ask(worker, None)
    columns = [race(pair, NAMES, rounds) for pair, rounds in zip(pairs.values(), (9, 3), strict=False)]
    heading("Kernel", *pairs)
    for name, *times in zip(NAMES, *columns, strict=True):
        row(name, *(f"{under / plain:.2f}× of {plain * 1e6:,.0f} µs" for plain, under in times))
    means = [statistics.geometric_mean(under / plain for plain, under in column) for column in columns]
    row("geometric mean", *map(judged, means, "××", (1.2 if is_gpu else None, None)))


def launch(tool: list[str], is_gpu: bool, platform: int, folder: Path) -> None:
    subprocess.run(["cc", "-O2", "-g", HERE / "launch.c", "-lOpenCL", "-o", folder / "launch"], check=True)
    pair = [start([*before, folder / "launch", str(platform)]) for before in ([], tool)]
    for worker in pair:
        ask(worker, None)
    cases = ["proved", "checked", "proved+wait", "checked+wait"]
    times = race(pair, cases, 21)
    heading("A launch", "Without the tool", "Added")
    for case, (plain, under) in zip(cases, times, strict=True):
        row(case, f"{plain * 1e6:.2f} µs", judged((under - plain) * 1e6, " µs", 10 if is_gpu else None))


def run(command: list[str]) -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run(command, env=os.environ, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return time.perf_counter() - began, done.stdout


def programs(tool: list[str], is_gpu: bool, folder: Path) -> None:
    clblast = str(folder / "with_clblast")
    subprocess.run(["cc", "-O2", PROGRAMS / "with_clblast.c", "-lclblast", "-lOpenCL", "-o", clblast], check=True)
    openmm = [sys.executable, str(PROGRAMS / "with_openmm.py")]
    commands = {
        "OpenMM": [*openmm, *(("24", "2000") if is_gpu else ("6", "50"))],
        "CLBlast": [clblast, *(("2048", "100") if is_gpu else ("256", "10"))],
    }
    with ThreadPoolExecutor() as pool:
        cold = list(pool.map(run, [[*tool, *command] for command in commands.values()]))
    heading("Whole program", "Without the tool", "With it", "Its first run, with empty caches")
    for (name, command), first in zip(commands.items(), cold, strict=True):
        rounds = [[run([*before, *command]) for before in ([], tool)] for _ in range(3)]
        if len({printed for pair in rounds for _, printed in pair}) > 1:
            sys.exit(f"{name} gave another result under the tool: {rounds}")
        plain, under = (statistics.median(seconds for seconds, _ in column) for column in zip(*rounds, strict=True))
        row(name, f"{plain:.2f} s", judged(under / plain, "×", 1.5 if is_gpu else None), f"{first[0]:.1f} s")


def main(clinch: str, *parts: str) -> None:
    device = choose_device()
    platform = platform_number(device.platform.name)
    is_gpu, tool = bool(device.type & cl.device_type.GPU), [clinch, "sanitize", "--strict", "--"]
    print(f"On {device.name} ({device.platform.name}), with and without `clinch sanitize`")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PYOPENCL_CTX=f"{device.platform.name}:0", PLATFORM=str(platform))
        os.environ.update(CLINCH_CACHE_DIR=f"{folder}/cache")
        runs = {
            "kernels": lambda: kernels(tool, is_gpu),
            "launch": lambda: launch(tool, is_gpu, platform, Path(folder)),
            "programs": lambda: programs(tool, is_gpu, Path(folder)),
        }
        for part in parts or runs:
            runs[part]()


if __name__ == "__main__":
    main(*sys.argv[1:])
