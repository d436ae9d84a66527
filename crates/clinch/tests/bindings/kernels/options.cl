#include <atom.h>

#ifndef TILE
#define TILE 2
#endif
#ifndef COUNT
#define COUNT int
#endif

/// @clinch len(out) >= TILE
kernel void fill(global COUNT* out) {
    for (int i = 0; i < TILE; i++) out[i] = TILE;
}

kernel void weigh(Bond bond, Atoms all, global float* out, uint slot) {
    out[slot] = bond.ends[1].mass + all.atoms[0].position.z + bond.ends[1].kind;
}

#if __OPENCL_C_VERSION__ >= 200
typedef long Era;
#else
typedef char Era;
#endif
