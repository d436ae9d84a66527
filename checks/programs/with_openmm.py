#!/usr/bin/env python3
"""with_openmm.py [SIDE STEPS]: charged dimers in a periodic box, with PME, on OpenMM's OpenCL platform."""

import itertools
import os
import sys

import openmm

side, steps = map(int, sys.argv[1:] or (4, 5))
SPACING = 0.6
system, bonds, pairs = openmm.System(), openmm.HarmonicBondForce(), openmm.NonbondedForce()
system.setDefaultPeriodicBoxVectors(*[[side * SPACING * (i == j) for j in range(3)] for i in range(3)])
pairs.setNonbondedMethod(pairs.PME)
pairs.setCutoffDistance(1.0)
positions = []
for x, y, z in itertools.product(range(side), repeat=3):
    for charge, shift in ((0.3, 0.0), (-0.3, 0.15)):
        atom = system.addParticle(16)
        pairs.addParticle(charge, 0.3, 0.5)
        positions.append((x * SPACING + shift, y * SPACING + 0.01 * (x % 3), z * SPACING))
    bonds.addBond(atom - 1, atom, 0.15, 1e5)
    pairs.addException(atom - 1, atom, 0, 1, 0)
system.addForce(bonds)
system.addForce(pairs)
integrator = openmm.VerletIntegrator(0.001)
place = {"OpenCLPlatformIndex": os.environ.get("PLATFORM", "0"), "DeviceIndex": "0"}
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"), place)
context.setPositions(positions)
integrator.step(steps)
energy = context.getState(getEnergy=True).getPotentialEnergy()
# The order of its floating-point sums varies from run to run.
print(f"{energy.value_in_unit(energy.unit):.3g}")
