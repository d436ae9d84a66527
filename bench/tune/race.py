#!/usr/bin/env python3
"""`clinch tune` on a tiled matrix product: every candidate, and then a search in a quarter of that time.

Usage: race.py CLINCH [SIDE]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

TRIED = ["X=8,16,32", "Y=8,16", "COLUMNS=2,4,8", "ROWS=2,4,8"]


def tune(clinch: str, folder: str, side: int, *options: str) -> Any:
    """The report of one run, which starts with every cache empty."""
    command = [clinch, "tune", str(Path(__file__).with_name("product.cl")), "product", "--json", *options]
    command += [f"--try={values}" for values in TRIED]
    command += ["-DDEPTH=16", f"--global={side}/COLUMNS,{side}/ROWS", f"n={side}", f"c=zeros:{side * side}"]
    command += [f"{name}=@{folder}/{name}.npy" for name in "ab"]
    with tempfile.TemporaryDirectory() as cache:
        caches = dict.fromkeys(["CLINCH_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"], cache)
        done = subprocess.run(command, env=os.environ | caches, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def main() -> None:
    """Prints both results. The search's choice is judged by the exhaustive run's time for it."""
    clinch, side = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 2048
    with tempfile.TemporaryDirectory() as folder:
        for name in "ab":
            np.save(f"{folder}/{name}.npy", np.random.default_rng().standard_normal((side, side), np.float32))
        every = tune(clinch, folder, side)
        search = tune(clinch, folder, side, f"--budget={every['seconds'] / 4}")

    timed = [each for each in every["candidates"] if each["seconds"]]
    fastest = timed[0]["seconds"]
    close = sum(each["seconds"] <= 1.05 * fastest for each in timed)
    print(f"{side} by {side} on {every['device']}: {len(timed)} candidates run, {close} within 5% of the best")
    for name, report in ("exhaustive", every), ("search", search):
        choice = report["best"]["defines"]
        ratio = next(each["seconds"] for each in timed if each["defines"] == choice) / fastest
        print(
            f"{name}: {len(report['candidates'])} tried in {report['seconds']:.1f} s, chose",
            *(f"{macro}={value}" for macro, value in choice.items()),
            f"at {ratio * fastest * 1e3:.3f} ms, {ratio:.3f}×{' MISSED' * (ratio > 1.05)}",
        )


if __name__ == "__main__":
    main()
