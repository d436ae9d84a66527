#define TILE 4
/// @clinch len(x) >= n * TILE, aligned(x, 16), len(scratch) >= local_size(0)
kernel void sum(global const float* x, global float* partial, local float* scratch, uint n) {
    local int tile[TILE];
    const int i = get_global_id(0);
    if (i >= n) return;
    scratch[get_local_id(0)] = i < 3 ? x[2 * i + 1] : ((global const float4*)x)[i].y;
    for (int j = 0; j < TILE; j++) switch (j) { case 1: break; default: tile[j] = j; }
    if (get_local_id(0) == 0) partial[get_group_id(0)] = scratch[0];
}
