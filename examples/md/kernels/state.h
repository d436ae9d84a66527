// The types that the kernels share with the host. clinch generates their Rust side.
#pragma once

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE(a, b) a##b
#define VECTOR(type, width) PASTE(type, width)
typedef REAL real;
typedef VECTOR(REAL, 3) real3;
typedef VECTOR(REAL, 4) real4;
typedef VECTOR(REAL, 8) real8;

/// The id of a copy of an atom that another rank moves.
#define GHOST 0xffffffffu

/// The periodic box, with a corner at the origin.
typedef struct {
    real3 sides;
    real3 inverse_sides;
} Periods;

/// The cells that atoms are sorted into, numbered along x first. Searching needs no more than float.
typedef struct {
    float3 sides;
    int3 cells;
    /// Atoms nearer than this are neighbours: the cutoff, the skin, and room for rounding.
    float reach;
} Grid;

/// Where the atoms are and how they move. A step reads `positions` while it writes `next_positions`.
typedef struct {
    /// `w` is the atom's kind.
    global const real4* positions;
    global real4* next_positions;
    /// `w` is one over the atom's mass.
    global real4* velocities;
    global real4* forces;
    global const uint* ids;
    uint n;
} Atoms;

/// Each atom's neighbours, in fours, filled up with the atom's own index, which stands for
/// nothing. Atom i's k-th four is `quads[k * stride + i]`, so adjacent work-items read adjacent memory.
typedef struct {
    global const uint4* quads;
    /// How many fours each atom has; at most `rows`.
    global const uint* lengths;
    /// Where the atoms were when the list was made.
    global const float4* anchors;
    uint stride;
    uint rows;
} Neighbours;

real squared(real3 d) {
    return d.x * d.x + d.y * d.y + d.z * d.z;
}
