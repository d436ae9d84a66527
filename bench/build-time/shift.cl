kernel void subtract(global const int* src, const int value, global float* result) {
    int i = get_global_id(0);
    result[i] = src[i] - value;
}
