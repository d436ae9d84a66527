#include "atom.h"

#ifndef TILE
#define TILE 16
#endif

/// @clinch len(tile) >= TILE
kernel void spread(Atom atom, REAL scale, global REAL* tile) {
    for (int i = 0; i < TILE; i++) tile[i] = atom.position.z * scale;
}
