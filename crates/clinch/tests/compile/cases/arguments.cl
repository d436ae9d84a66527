typedef float real;

kernel void scale(global const real* input, float factor, global float* output) {
    output[get_global_id(0)] = factor * input[get_global_id(0)];
}

kernel void lengths(global const float3* points, ulong n, global float* output) {
    if (get_global_id(0) < n)
        output[get_global_id(0)] = points[get_global_id(0)].z;
}

kernel void texels(read_only image1d_buffer_t image, int n) {}
