kernel void scale(global uint* out, global const uint* in, uint factor) {
    size_t i = get_global_id(0);
    out[i] = in[i] * factor;
}

/// @clinch len(out) >= global_size, len(in) >= global_size
/// @clinch width == global_size(0), height == global_size(1)
kernel void scale_grid(global uint* out, global const uint* in, uint factor, uint width, uint height) {
    size_t i = (get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0);
    out[i] = in[i] * factor;
}
