// Velocity Verlet. A step is: half a kick, a drift, new forces, half a kick. Between two reports the host runs
//
//     begin_step, whole_step, ..., whole_step, end_step
//
// where `whole_step` ends one step and begins the next, so that its forces never leave the registers.
#include <clinch/group.h>
#include <clinch/random.h>

#include "forces.h"
#include "state.h"

/// Why the host has to step in. The greater wins.
typedef enum { CALM, LIST_IS_STALE, BLOWN_UP } Alarm;

typedef struct {
    real timestep;
    /// The square of how far an atom may be from its anchor before the list is stale.
    real leash_squared;
    /// The square of the longest move that is believable in one step.
    real longest_move_squared;
} Pace;

/// What a Langevin thermostat does to the velocities at the start of one step.
typedef struct {
    ulong seed;
    ulong step;
    /// The share of a velocity that friction leaves.
    real retained;
    /// The variance of the noise for an atom of unit mass.
    real variance;
} Bath;

/// Each atom has a random stream of its own, so its noise does not depend on its place or rank.
real4 thermostatted(real4 velocity, global const uint* id, Bath bath) {
    if (bath.retained == 1 && bath.variance == 0) return velocity;
    float4 normal = clinch_random_normal(bath.seed, *id, bath.step);
    real3 noise = (real3)(normal.x, normal.y, normal.z) * sqrt(bath.variance * velocity.w);
    return (real4)(velocity.xyz * bath.retained + noise, velocity.w);
}

real4 half_kicked(real4 velocity, real3 force, Pace pace) {
    return (real4)(velocity.xyz + force * (velocity.w * pace.timestep / 2), velocity.w);
}

bool too_fast(real4 velocity, Pace pace) {
    // Written so that NaN counts too.
    return !(squared(velocity.xyz * pace.timestep) <= pace.longest_move_squared);
}

/// Stores atom `i`'s velocity, moves the atom by it, and raises the alarm if it went too far.
void drift(uint i, real4 velocity, Atoms atoms, Neighbours list, Pace pace, global uint* alarm) {
    real4 position = atoms.positions[i] + (real4)(velocity.xyz * pace.timestep, 0);
    atoms.velocities[i] = velocity;
    atoms.next_positions[i] = position;

    float4 anchor = list.anchors[i];
    if (too_fast(velocity, pace)) {
        atomic_max(alarm, (uint)BLOWN_UP);
    } else if (squared(position.xyz - (real3)(anchor.x, anchor.y, anchor.z)) > pace.leash_squared) {
        atomic_max(alarm, (uint)LIST_IS_STALE);
    }
}

/// Half a kick with the stored forces, and a drift.
/// @clinch len(atoms.positions) >= atoms.n, len(atoms.next_positions) >= atoms.n
/// @clinch len(atoms.velocities) >= atoms.n, len(atoms.forces) >= atoms.n
/// @clinch len(list.anchors) >= atoms.n, len(atoms.ids) >= atoms.n, len(alarms) >= 1
kernel void begin_step(Atoms atoms, Neighbours list, Pace pace, Bath bath, global uint* alarms) {
    uint i = get_global_id(0);
    if (i >= atoms.n) return;
    real4 velocity = thermostatted(atoms.velocities[i], atoms.ids + i, bath);
    drift(i, half_kicked(velocity, atoms.forces[i].xyz, pace), atoms, list, pace, alarms);
}

/// New forces, both half kicks, and a drift. The host queues many turns without waiting; each has its own
/// alarm, and the turns after one that raised it do nothing.
/// @clinch len(atoms.positions) >= list.stride, len(atoms.next_positions) >= atoms.n, len(atoms.velocities) >= atoms.n
/// @clinch len(list.anchors) >= atoms.n, len(list.lengths) >= atoms.n
/// @clinch list.stride >= atoms.n, len(list.quads) >= list.rows * list.stride
/// @clinch len(pairs) >= KINDS * KINDS, len(atoms.ids) >= atoms.n, len(alarms) > turn
kernel void whole_step(Atoms atoms, Neighbours list, constant real8* pairs, Periods box, Pace pace,
                       Bath bath, global uint* alarms, uint turn) {
    uint i = get_global_id(0);
    if (i >= atoms.n) return;
    if (turn > 0 && alarms[turn - 1] != CALM) {
        if (i == 0) alarms[turn] = alarms[turn - 1];
        return;
    }
    real3 force = load_on(i, atoms.positions, list, pairs, box).force;
    real4 velocity = thermostatted(half_kicked(atoms.velocities[i], force, pace), atoms.ids + i, bath);
    drift(i, half_kicked(velocity, force, pace), atoms, list, pace, alarms + turn);
}

/// New forces, which it stores, and half a kick. Each work-group leaves its share of the kinetic energy,
/// the potential energy, the virial and the count of atoms that are too fast in `partial`.
/// @clinch len(atoms.positions) >= list.stride, len(atoms.velocities) >= atoms.n, len(atoms.forces) >= atoms.n
/// @clinch len(list.lengths) >= atoms.n, list.stride >= atoms.n, len(list.quads) >= list.rows * list.stride
/// @clinch len(pairs) >= KINDS * KINDS, len(partial) >= num_groups, len(scratch) >= local_size
kernel void end_step(Atoms atoms, Neighbours list, constant real8* pairs, Periods box, Pace pace,
                     global real4* partial, local real4* scratch) {
    uint i = get_global_id(0);
    real4 share = 0;
    if (i < atoms.n) {
        Load load = load_on(i, atoms.positions, list, pairs, box);
        real4 velocity = half_kicked(atoms.velocities[i], load.force, pace);
        atoms.velocities[i] = velocity;
        atoms.forces[i] = (real4)(load.force, 0);
        // Half of m v^2, and half of each pair.
        share.xyz = (real3)(squared(velocity.xyz) / velocity.w, load.energy, load.virial) / 2;
        share.w = too_fast(velocity, pace);
    }
    share = clinch_group_sum(share, scratch);
    if (get_local_id(0) == 0) partial[get_group_id(0)] = share;
}
