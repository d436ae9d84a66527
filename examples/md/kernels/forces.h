// The Lennard-Jones force on one atom from its neighbours.
#pragma once
#include "state.h"

// The table has one real8 for each pair of kinds.
#define CUTOFF_SQUARED s0
#define FORCE_12 s1   // 48 epsilon sigma^12
#define FORCE_6 s2    // 24 epsilon sigma^6
#define ENERGY_12 s3  // 4 epsilon sigma^12
#define ENERGY_6 s4   // 4 epsilon sigma^6
#define SHIFT s5      // taken off the energy of every pair inside the cutoff

/// What acts on one atom. The compiler drops the sums that a kernel does not use.
typedef struct {
    real3 force;
    real energy;
    real virial;
} Load;

/// One member of each of four things.
#define EACH(things, member) (real4)(things[0].member, things[1].member, things[2].member, things[3].member)

/// The nearest images of four distances along a periodic side.
real4 nearest(real4 distance, real side, real inverse_side) {
    // Adding this leaves no bits for a fraction. It does what rint does, which is slow on many devices.
    const real rounder = sizeof(real) == 8 ? 0x1.8p52f : 0x1.8p23f;
    return distance - side * ((distance * inverse_side + rounder) - rounder);
}

#ifdef __NV_CL_C_VERSION
/// NVIDIA's division in double has a branch for special cases, and its conversions are slow. An estimate
/// in float, moved by its bits, and one cubic refinement have neither, and are right to rounding.
real reciprocal(real x) {
    if (sizeof(real) != 8) return 1 / x;
    ulong bits = as_ulong((double)x);
    float mantissa = as_float(0x3f800000u | ((uint)(bits >> 29) & 0x7fffffu));
    uint exponent = (uint)(bits >> 32) & 0x7ff00000u;
    uint high = (as_uint(native_recip(mantissa)) >> 3) + ((2 * 1023u - 127u) << 20) - exponent;
    double estimate = as_double((ulong)high << 32);
    double error = fma(-(double)x, estimate, 1.0);
    return fma(estimate, fma(error, error, error), estimate);
}
#endif

real4 reciprocals(real4 a) {
#ifdef __NV_CL_C_VERSION
    return (real4)(reciprocal(a.x), reciprocal(a.y), reciprocal(a.z), reciprocal(a.w));
#else
    return 1 / a;
#endif
}

/// Where two atoms' parameters are in the table.
uint pair_of(real4 a, real4 b) {
    return KINDS == 1 ? 0 : min((uint)a.w * KINDS + (uint)b.w, KINDS * KINDS - 1u);
}

/// The load on atom `i`. Both atoms of a pair compute it, which is cheaper than adding to each other's sums.
/// Neighbours go four at a time, one in each lane: a GPU overlaps their loads, and a CPU uses its vector unit.
Load load_on(uint i, global const real4* positions, Neighbours list, constant real8* pairs, Periods box) {
    const real4 me = positions[i];
    Load load = {(real3)0, 0, 0};
    // No `min` here changes a value. They let a launch prove the indices, which is cheaper than checking them.
    const uint rows = min(list.lengths[i], list.rows), last = list.stride - 1;
    for (uint row = 0; row < rows; row++) {
        uint4 j = list.quads[(size_t)row * list.stride + i];
        real4 others[4] = {positions[min(j.x, last)], positions[min(j.y, last)],
                           positions[min(j.z, last)], positions[min(j.w, last)]};
        real8 pair[4] = {pairs[pair_of(me, others[0])], pairs[pair_of(me, others[1])],
                         pairs[pair_of(me, others[2])], pairs[pair_of(me, others[3])]};
        real4 dx = nearest(me.x - EACH(others, x), box.sides.x, box.inverse_sides.x);
        real4 dy = nearest(me.y - EACH(others, y), box.sides.y, box.inverse_sides.y);
        real4 dz = nearest(me.z - EACH(others, z), box.sides.z, box.inverse_sides.z);
        real4 r2 = dx * dx + dy * dy + dz * dz;

        // The atom itself, which fills up the list, is at distance 0.
        real4 inverse2 = r2 > 0 && r2 < EACH(pair, CUTOFF_SQUARED) ? reciprocals(r2) : 0;
        real4 inverse6 = inverse2 * inverse2 * inverse2;
        real4 virial = inverse6 * (EACH(pair, FORCE_12) * inverse6 - EACH(pair, FORCE_6));
        real4 energy = inverse6 * (EACH(pair, ENERGY_12) * inverse6 - EACH(pair, ENERGY_6));
        real4 pull = virial * inverse2;
        load.force += (real3)(dot(dx, pull), dot(dy, pull), dot(dz, pull));
        load.virial += dot(virial, (real4)1);
        load.energy += dot(inverse2 > 0 ? energy - EACH(pair, SHIFT) : 0, (real4)1);
    }
    return load;
}
