typedef struct { global const uint* ids; global float* values; uint n; } Lists;

kernel void scale(Lists lists, float factor) {
    uint i = get_global_id(0);
    if (i < lists.n) lists.values[lists.ids[i]] *= factor;
}

kernel void twice(global const int* input, global int* output) {
    output[get_global_id(0)] = 2 * input[get_global_id(0)];
}

kernel void apart(global const int* restrict input, global int* restrict output) {
    output[get_global_id(0)] = input[get_global_id(0)];
}
