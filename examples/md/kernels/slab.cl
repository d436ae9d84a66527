// What a rank needs beside the rest when it has only a slab of the box.
#include "state.h"

/// Where an atom belongs, in the order that the host sorts them into.
typedef enum { INTERIOR, BORDER, FOREIGN } Zone;

/// Finds each atom's zone. The interior, from `low` to `high` in z, is the
/// part of the slab that no other rank can see.
/// @clinch len(positions) >= n, len(ids) >= n, len(zones) >= n
kernel void classify(global const real4* positions, global const uint* ids, global uint* zones,
                     real low, real high, uint n) {
    uint i = get_global_id(0);
    if (i >= n) return;
    real z = positions[i].z;
    zones[i] = ids[i] == GHOST ? FOREIGN : (low < z && z < high) ? INTERIOR : BORDER;
}

/// Turns "where each atom came from" into "where each atom went".
/// @clinch len(order) >= n, len(slots) >= n
kernel void invert(global const uint* order, global uint* slots, uint n) {
    uint i = get_global_id(0);
    if (i < n) slots[order[i]] = i;
}

/// Puts the positions that other ranks sent in their ghosts' slots.
/// @clinch len(received) >= n, len(slots) >= n
kernel void place_ghosts(global const real4* received, global const uint* slots, global real4* positions, uint n) {
    uint i = get_global_id(0);
    if (i < n) positions[slots[i]] = received[i];
}
