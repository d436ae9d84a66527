#ifndef TILE
#define TILE 16
#endif

/// `c = a * b`, row by row, for `a` of `m` by `k` and `b` of `k` by `n`. A group makes one tile of `c`.
/// @clinch len(a) >= m * k, len(b) >= k * n, len(c) >= m * n
/// @clinch local_size(0) == TILE, local_size(1) == TILE
kernel void multiply(global const float* a, global const float* b, global float* c, uint m, uint k, uint n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    size_t column = get_global_id(0), row = get_global_id(1);
    size_t x = get_local_id(0), y = get_local_id(1);

    float sum = 0;
    for (size_t start = 0; start < k; start += TILE) {
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) c[row * n + column] = sum;
}
