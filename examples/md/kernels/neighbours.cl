// Making the neighbour list: bin the atoms, sort them by cell (clinch::algo does that), then search nearby cells.
#include "state.h"

float3 cells_per_length(Grid grid) {
    return convert_float3(grid.cells) / grid.sides;
}

float4 anchor_of(real4 position) {
    return (float4)(convert_float3(position.xyz), 0.0f);
}

/// Brings each atom back into the box, finds its cell, and counts the atoms of each cell.
/// @clinch len(positions) >= n, len(cell_of) >= n
/// @clinch len(populations) >= grid.cells.x * grid.cells.y * grid.cells.z
kernel void bin(global real4* positions, global uint* cell_of, global uint* populations, Periods box, Grid grid, uint n) {
    uint i = get_global_id(0);
    if (i >= n) return;
    real4 position = positions[i];
    position.xyz -= box.sides * floor(position.xyz * box.inverse_sides);
    positions[i] = position;

    int3 cell = convert_int3_sat(anchor_of(position).xyz * cells_per_length(grid));
    cell = clamp(cell, (int3)0, grid.cells - 1);
    uint index = (cell.z * grid.cells.y + cell.y) * grid.cells.x + cell.x;
    cell_of[i] = index;
    atomic_inc(&populations[index]);
}

/// Numbers the atoms, so that sorting can carry the numbers along.
/// @clinch len(order) >= n
kernel void number(global uint* order, uint n) {
    uint i = get_global_id(0);
    if (i < n) order[i] = i;
}

/// Copies the atom at `order[i]` to `i`.
/// @clinch len(order) >= n, len(positions) >= n, len(velocities) >= n, len(ids) >= n
/// @clinch len(new_positions) >= n, len(new_velocities) >= n, len(new_ids) >= n
kernel void reorder(global const uint* order, global const real4* positions, global real4* new_positions,
                    global const real4* velocities, global real4* new_velocities,
                    global const uint* ids, global uint* new_ids, uint n) {
    uint i = get_global_id(0);
    if (i >= n) return;
    uint from = order[i];
    new_positions[i] = positions[from];
    new_velocities[i] = velocities[from];
    new_ids[i] = ids[from];
}

/// Notes where the atoms are.
/// @clinch len(positions) >= n, len(anchors) >= n
kernel void drop_anchors(global const real4* positions, global float4* anchors, uint n) {
    uint i = get_global_id(0);
    if (i < n) anchors[i] = anchor_of(positions[i]);
}

/// The cells `x` up to `y` along one axis that lie within `reach` of `at`, each once.
/// Numbers from `cells` on have wrapped around.
int2 cells_near(float at, float reach, float per_length, int cells) {
    int first = (int)floor((at - reach) * per_length);
    int end = (int)floor((at + reach) * per_length) + 1;
    if (end - first >= cells) return (int2)(0, cells);
    return (int2)(first, end) + (first < 0 ? cells : 0);
}

int wrapped(int cell, int cells) {
    return cell < cells ? cell : cell - cells;
}

/// The distance between the nearest images of two coordinates in the box.
float apart(float a, float b, float side) {
    float direct = fabs(a - b);
    return min(direct, side - direct);
}

/// The distance from a coordinate to the nearest image of a cell.
float gap_to_cell(float at, int cell, float width, float side) {
    return max(apart(at, (cell + 0.5f) * width, side) - 0.5f * width, 0.0f);
}

/// A bit for each of `count` atoms, at most 32, that is within reach of `me`. Testing a batch before
/// storing any keeps the branches out of the innermost loop.
uint within_reach(float4 me, global const float4* others, uint count, Grid grid) {
    uint bits = 0;
    for (uint k = 0; k < count; k++) {
        float4 other = others[k];
        float dx = apart(me.x, other.x, grid.sides.x);
        float dy = apart(me.y, other.y, grid.sides.y);
        float dz = apart(me.z, other.z, grid.sides.z);
        bits |= (uint)(dx * dx + dy * dy + dz * dz < grid.reach * grid.reach) << k;
    }
    return bits;
}

/// One atom's part of the list: `rows` fours, of which the first is at `first` and the others `stride` apart.
typedef struct {
    uint first;
    uint stride;
    uint rows;
} Column;

/// An atom's neighbours so far: how many, and the latest four.
typedef struct {
    uint4 quad;
    uint count;
} Found;

/// Adds a neighbour, or only counts it if the column is full.
void append(Found* found, uint j, global uint4* quads, Column column) {
    found->quad = (uint4)(found->quad.yzw, j);
    uint row = found->count++ / 4;
    if (found->count % 4 == 0 && row < column.rows) quads[(size_t)row * column.stride + column.first] = found->quad;
}

/// Adds those of the atoms `first` up to `end` that are within reach of `me`.
void append_near(Found* found, float4 me, global const float4* anchors, uint first, uint end, Grid grid,
                 global uint4* quads, Column column) {
    for (; first < end; first += 32) {
        uint bits = within_reach(me, anchors + first, min(end - first, 32u), grid);
        for (; bits != 0; bits &= bits - 1) append(found, first + 31 - clz(bits & -bits), quads, column);
    }
}

/// Lists each atom's neighbours. The atoms are sorted by cell, and cell c's begin at `starts[c]`.
/// `lengths` gets the fours that an atom needs, even where `rows` are too few to hold them.
/// @clinch len(anchors) >= n, len(ids) >= n, len(lengths) >= n
/// @clinch len(starts) > grid.cells.x * grid.cells.y * grid.cells.z
/// @clinch stride >= n, len(quads) >= rows * stride
kernel void search(global const float4* restrict anchors, global const uint* restrict ids,
                   global const uint* restrict starts, global uint4* restrict quads,
                   global uint* restrict lengths, Grid grid, uint stride, uint rows, uint n) {
    uint i = get_global_id(0);
    if (i >= n) return;
    if (ids[i] == GHOST) {
        lengths[i] = 0;
        return;
    }
    const float4 me = anchors[i];
    const float3 per_length = cells_per_length(grid);
    const float3 width = 1.0f / per_length;
    const int2 ys = cells_near(me.y, grid.reach, per_length.y, grid.cells.y);
    const int2 zs = cells_near(me.z, grid.reach, per_length.z, grid.cells.z);

    const Column column = {i, stride, rows};
    Found found = {(uint4)i, 0};
    for (int unwrapped_z = zs.x; unwrapped_z < zs.y; unwrapped_z++) {
        int z = wrapped(unwrapped_z, grid.cells.z);
        float gap_z = gap_to_cell(me.z, z, width.z, grid.sides.z);
        for (int unwrapped_y = ys.x; unwrapped_y < ys.y; unwrapped_y++) {
            int y = wrapped(unwrapped_y, grid.cells.y);
            float gap_y = gap_to_cell(me.y, y, width.y, grid.sides.y);
            float along_squared = grid.reach * grid.reach - gap_y * gap_y - gap_z * gap_z;
            if (along_squared < 0) continue;

            // A row's atoms are contiguous, so those in reach are one run, or two where it wraps around.
            global const uint* row = starts + (z * grid.cells.y + y) * grid.cells.x;
            int2 xs = cells_near(me.x, sqrt(along_squared), per_length.x, grid.cells.x);
            for (; xs.y > 0; xs -= grid.cells.x) {
                // No cell ends past `n`. Saying so lets a launch prove every index in the innermost loop.
                uint end = min(row[min(xs.y, grid.cells.x)], n);
                append_near(&found, me, anchors, row[max(xs.x, 0)], end, grid, quads, column);
            }
        }
    }
    while (found.count % 4 != 0) append(&found, i, quads, column);
    lengths[i] = found.count / 4;
}
