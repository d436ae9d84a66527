#!/usr/bin/env python3
"""Times clinch-md under `load_checked` and under `load`, in turns, on the same melt.

cargo build --release -p clinch-md --features unchecked
bench/md/checks.py target/release/clinch-md
"""

import argparse
import statistics
import sys
from pathlib import Path

from runs import Timing, time_clinch

TARGET = 1.08


def race(program: Path, steps: int, rounds: int, options: list[str], tolerance: float) -> list[tuple[Timing, Timing]]:
    """Each round's checked and unchecked run. They change places, and must agree on the energy."""
    pairs = []
    for turn in range(rounds):
        order = [[], ["--unchecked"]][:: -1 if turn % 2 else 1]
        timed = {bool(flag): time_clinch(program, steps, [*options, "--seed", str(turn), *flag]) for flag in order}
        checked, plain = timed[False], timed[True]
        if not abs(checked.last_total - plain.last_total) < tolerance:
            sys.exit(f"the runs disagree:\n  load_checked {checked}\n  load         {plain}")
        pairs.append((checked, plain))
    return pairs


def main() -> None:
    """Runs the comparison."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=lambda path: Path(path).resolve(), help="the clinch-md binary")
    parser.add_argument("--cells", type=int, default=63, help="fcc cells a side; 63 make 1,000,188 atoms")
    parser.add_argument("--steps", type=int, default=200, help="timed steps in a run")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--precision", choices=["double", "single"], default="double")
    args = parser.parse_args()

    options = ["--lattice", str(args.cells), "--precision", args.precision]
    pairs = race(args.program, args.steps, args.rounds, options, 1e-6 if args.precision == "double" else 1e-3)
    checked, plain = (statistics.median(run.atom_steps_per_second for run in runs) / 1e6 for runs in zip(*pairs))
    ratios = [plain.atom_steps_per_second / checked.atom_steps_per_second for checked, plain in pairs]
    ratio = statistics.median(ratios)
    print(f"{4 * args.cells**3} atoms in {args.precision} precision on {pairs[0][0].device}")
    print(f"Million atom-steps/s: `load_checked` {checked:.1f}, `load` {plain:.1f}")
    verdict = "met" if ratio <= TARGET else "MISSED"
    print(f"Time with checks: {ratio:.3f}× ({min(ratios):.3f} to {max(ratios):.3f}); at most {TARGET}×: {verdict}\n")


if __name__ == "__main__":
    main()
