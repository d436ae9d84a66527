#ifndef WIDTH
#define WIDTH 4
#endif

kernel void subtract(global const int* src, const int value, global float* result) {
    int i = get_global_id(0);
    result[i] = src[i] - value;
}

kernel void number(global int* out, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    out[i] = i;
}

kernel void sums(global const int* x, global int* partial, local int* scratch) {
    size_t lid = get_local_id(0);
    scratch[lid] = x[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < step) scratch[lid] += scratch[lid + step];
    }
    if (lid == 0) partial[get_group_id(0)] = scratch[0];
}

/// @clinch len(table) >= global_size * WIDTH
kernel void row_sums(global const int* table, global int* out) {
    int sum = 0;
    for (int j = 0; j < WIDTH; j++) sum += table[get_global_id(0) * WIDTH + j];
    out[get_global_id(0)] = sum;
}

typedef struct { global const uint* ids; global int* values; uint n; uint range; } Lists;

/// @clinch len(lists.values) >= lists.range
kernel void mark(Lists lists) {
    size_t i = get_global_id(0);
    if (i < lists.n) lists.values[lists.ids[i] % lists.range] = 1;
}

kernel void clear(global const Lists* lists) {
    lists->values[get_global_id(0)] = 0;
}

kernel void fill_quads(global float* p) {
    ((global float4*)p)[get_global_id(0)] = 1.0f;
}
