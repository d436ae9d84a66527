"""Timed runs of clinch-md."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Timing:
    """One timed run. Energies are per atom."""

    atom_steps_per_second: float
    first_potential: float
    last_total: float
    bytes_per_atom: float | None = None
    device: str = ""


def run_clinch(program: Path, options: list[str]) -> Any:
    """Runs clinch-md, and returns its JSON."""
    command = [str(program), "run", "--json", *options]
    # Khronos's loader cuts OCL_ICD_FILENAMES short in place. Python's copy of it is whole.
    done = subprocess.run(command, env=os.environ, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def time_clinch(program: Path, steps: int, options: list[str]) -> Timing:
    """Times the second half of a run, so that building and melting are left out."""
    run = run_clinch(program, ["--steps", str(2 * steps), "--report-every", str(steps), *options])
    first, middle, last = run["rows"]
    rate = run["atoms"] * steps / (last["seconds"] - middle["seconds"])
    return Timing(rate, first["potential"], last["total"], run["device_bytes"] / run["atoms"], run["device"])
