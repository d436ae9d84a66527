"""Throws particles in the air, checks their heights against NumPy, and then makes two mistakes."""

from pathlib import Path

import numpy as np

import clinch

COUNT, STEPS, SECONDS = 100_000, 100, 0.01

physics = clinch.load(Path(__file__).with_name("particles.cl"))
print(f"{physics.fall!r}\non {physics.device}")

start = np.zeros(COUNT, physics.types.Particle)
start["id"] = np.arange(COUNT)
start["velocity"] = np.random.default_rng(1).normal(5, 2, (COUNT, 3))
particles, heights = clinch.array(start), clinch.zeros(COUNT, np.float32)
for _ in range(STEPS):
    physics.fall(COUNT, particles, SECONDS, heights)

drop = physics.constants.GRAVITY * SECONDS**2 * STEPS * (STEPS - 1) / 2
np.testing.assert_allclose(heights.numpy(), start["velocity"][:, 2] * STEPS * SECONDS + drop, atol=1e-3)
highest = particles[clinch.argmax(heights)]
print(f"Particle {highest['id']} is highest, at {highest['position'][2]:.2f} m.")

for ids in (np.array([0, 1]), np.array([0, COUNT + 7], np.int32)):
    try:
        physics.look_up(2, heights, ids, np.zeros(2, np.float32))
    except clinch.Error as error:
        print(f"\nA mistake of the kind `{error.kind}`, made on purpose:\n{error}")
    else:
        raise SystemExit("the mistake was missed")
