typedef struct { global const int* ids; global float* values; int n; } Lists;

kernel void gather(global const float* table, global const int* ids, global float* out) {
    out[get_global_id(0)] = table[ids[get_global_id(0)]];
}

kernel void scale(Lists lists, float factor) {
    int i = get_global_id(0);
    if (i < lists.n) lists.values[lists.ids[i]] *= factor;
}

kernel void pick(read_only image2d_t image, sampler_t sampler, global const int2* at, global float* out) {
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
}

kernel void shuffle_group(global const int* ids, global int* out, local int* scratch) {
    scratch[get_local_id(0)] = 10 * get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = scratch[ids[get_global_id(0)]];
}
