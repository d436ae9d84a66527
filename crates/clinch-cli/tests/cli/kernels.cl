typedef float real;
typedef enum { IDLE, BUSY = 5 } State;
typedef struct { int id; float3 position; } Point;
typedef struct { uchar tag; Point points[2]; short grid[2][2]; bool on; State state; } Nest;
typedef struct __attribute__((packed)) { char c; union { uchar low; uint word; }; } Odd;
typedef struct { global const uint* ids; global float* values; uint n; } Lists;

/// Subtracts `value` from each element.
kernel void subtract(global const int* src, const int value, global real* result) {
    int i = get_global_id(0);
    result[i] = src[i] - value;
}

// With no body, a kernel gives back what it was given.
kernel void integers(global char* c, global ushort* us, global int* i, global long* l, global ulong* ul) {}
kernel void floats(global half* h, global float* f) {}
kernel void bytes(global void* raw) {}

kernel void add(global float3* x, float3 step) { x[get_global_id(0)] += step; }

kernel void rows(global int (*row)[3]) { row[get_global_id(0)][2] += row[get_global_id(0)][0]; }

kernel void nests(global Nest* nest) {
    nest->points[1].position.z += nest->grid[1][0] + nest->tag;
    nest->state = nest->on ? BUSY : IDLE;
}

kernel void by_value(global long* out, Point point, State state, ulong big, global Odd* odd) {
    out[0] = point.id + (long)point.position.z;
    out[1] = state;
    out[2] = big - 1;
    odd->word += odd->c;
}

kernel void scale(Lists lists, float factor) {
    size_t i = get_global_id(0);
    if (i < lists.n)
        lists.values[lists.ids[i]] *= factor;
}

/// @clinch len(x) >= n
kernel void sums(constant int* x, global int* partial, local int* scratch, uint n) {
    size_t i = get_global_id(0);
    scratch[get_local_id(0)] = i < n ? x[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (size_t j = 0; j < get_local_size(0); j++)
        sum += scratch[j];
    if (get_local_id(0) == 0)
        partial[get_group_id(0)] = sum;
}
