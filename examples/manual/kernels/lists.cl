typedef struct { global const float* weights; global float* values; uint n; } Lists;

kernel void weigh(Lists lists) {
    size_t i = get_global_id(0);
    if (i < lists.n) lists.values[i] *= lists.weights[i];
}
