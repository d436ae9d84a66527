#!/usr/bin/env python3
"""Times clinch-md beside OpenMM's OpenCL platform on the same Lennard-Jones liquid.

    pip install openmm numpy
    cargo build --release -p clinch-md
    bench/md/compare.py target/release/clinch-md

Both programs start from one file of positions and velocities, take turns, and must agree on its energy.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import openmm
from runs import Timing, run_clinch, time_clinch

CUTOFF = 2.5
TIMESTEP = 0.005
SETTLING_STEPS = 200


def write_liquid(program: Path, cells: int, precision: str, path: Path) -> str:
    """Melts a lattice and saves the last frame. Returns the name of the device that clinch-md chose."""
    options = ["--lattice", str(cells), "--steps", str(SETTLING_STEPS), "--precision", precision]
    return str(run_clinch(program, [*options, "--save", str(path)])["device"])


class OpenMm:
    """The same system in OpenMM, whose nm, ps, amu and kJ/mol are consistent and so serve as reduced units."""

    def __init__(self, liquid: Path, precision: str, device: str) -> None:
        with liquid.open() as file:
            self.atoms = int(file.readline())
            lattice = np.array(file.readline().split('"')[1].split(), dtype=float).reshape(3, 3)
            columns = np.loadtxt(file, usecols=range(1, 8))
        self.positions = np.ascontiguousarray(columns[:, 0:3])
        self.velocities = columns[:, 4:7] / columns[:, 3:4]

        # With no charges, NonbondedForce leaves the Coulomb term out.
        force = openmm.NonbondedForce()
        force.setNonbondedMethod(openmm.NonbondedForce.CutoffPeriodic)
        force.setCutoffDistance(CUTOFF)
        force.setUseDispersionCorrection(False)
        system = openmm.System()
        system.setDefaultPeriodicBoxVectors(*lattice)
        for _ in range(self.atoms):
            system.addParticle(1.0)
            force.addParticle(0.0, 1.0, 1.0)
        system.addForce(force)
        self.integrator = openmm.VerletIntegrator(TIMESTEP)
        platform = openmm.Platform.getPlatformByName("OpenCL")
        # Left to itself OpenMM may take a CPU beside the GPU.
        same = [dict(found) for found in platform.getDevices() if found["DeviceName"].strip() == device]
        if not same:
            sys.exit(f"OpenMM does not see {device}; check which drivers its OpenCL loader finds")
        where = {name: same[0][name] for name in ("OpenCLPlatformIndex", "DeviceIndex")}
        self.context = openmm.Context(system, self.integrator, platform, {"Precision": precision, **where})

    def energies(self) -> tuple[float, float]:
        """The potential and kinetic energy per atom. It waits for the device."""
        state = self.context.getState(getEnergy=True)
        unit = openmm.unit.kilojoule_per_mole
        return (
            state.getPotentialEnergy().value_in_unit(unit) / self.atoms,
            state.getKineticEnergy().value_in_unit(unit) / self.atoms,
        )

    def time(self, steps: int) -> Timing:
        """Times the second half of a run, as for clinch-md."""
        self.context.setPositions(self.positions)
        self.context.setVelocities(self.velocities)
        first_potential, _ = self.energies()
        self.integrator.step(steps)
        self.energies()
        start = time.perf_counter()
        self.integrator.step(steps)
        last_total = sum(self.energies())
        return Timing(self.atoms * steps / (time.perf_counter() - start), first_potential, last_total)


def check_agreement(ours: Timing, theirs: Timing, precision: str) -> None:
    """Stops unless both simulated the same thing. The trajectories diverge, so the last energy is only near."""
    tolerance = 1e-8 if precision == "double" else 1e-4
    first = abs(ours.first_potential - theirs.first_potential)
    last = abs(ours.last_total - theirs.last_total)
    if not (first < tolerance and last < 1e-2):
        sys.exit(f"the programs disagree:\n  clinch-md {ours}\n  OpenMM    {theirs}")


def print_table(timings: dict[str, list[Timing]]) -> None:
    """Prints each contender's median and range."""
    peer = statistics.median(timing.atom_steps_per_second for timing in timings["OpenMM"])
    print("| Program | Million atom-steps/s | Range | Times OpenMM | Device bytes an atom |\n|---|---|---|---|---|")
    for name, runs in timings.items():
        rates = [run.atom_steps_per_second / 1e6 for run in runs]
        rate = statistics.median(rates)
        memory = f"{runs[0].bytes_per_atom:.0f}" if runs[0].bytes_per_atom else ""
        print(f"| {name} | {rate:.1f} | {min(rates):.1f}-{max(rates):.1f} | {rate * 1e6 / peer:.1f} | {memory} |")


def main() -> None:
    """Runs the comparison."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=lambda path: Path(path).resolve(), help="the clinch-md binary")
    parser.add_argument("--cells", type=int, default=63, help="fcc cells a side; 63 make 1,000,188 atoms")
    parser.add_argument("--large-cells", type=int, default=136, help="for one run of clinch-md alone; 0 leaves it out")
    parser.add_argument("--steps", type=int, default=200, help="timed steps in a run")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--precision", choices=["double", "single"], default="double")
    args = parser.parse_args()

    schedules = {"rebuild when stale": [], "rebuild every 20": ["--rebuild-every", "20"]}
    timings: dict[str, list[Timing]] = {}

    def record(name: str, timing: Timing) -> None:
        print(f"{name}: {timing.atom_steps_per_second / 1e6:.1f} million atom-steps/s", file=sys.stderr)
        timings.setdefault(name, []).append(timing)

    with tempfile.TemporaryDirectory() as folder:
        liquid = Path(folder) / "liquid.xyz"
        device = write_liquid(args.program, args.cells, args.precision, liquid)
        peer = OpenMm(liquid, args.precision, device)
        print(f"{peer.atoms} atoms in {args.precision} precision on {device}; OpenMM {openmm.__version__}")
        for turn in range(args.rounds):
            theirs = peer.time(args.steps)
            record("OpenMM", theirs)
            for name, schedule in schedules.items():
                options = ["--precision", args.precision, *schedule]
                ours = time_clinch(args.program, args.steps, [str(liquid), *options])
                check_agreement(ours, theirs, args.precision)
                record(f"clinch-md, {name}", ours)
                if args.large_cells and turn == 0:
                    large = time_clinch(args.program, args.steps, ["--lattice", str(args.large_cells), *options])
                    record(f"clinch-md, {name}, {4 * args.large_cells**3} atoms", large)
    print_table(timings)


if __name__ == "__main__":
    main()
