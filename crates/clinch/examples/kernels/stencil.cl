/// One step of the heat equation. Launch it over the interior: the border keeps its temperature.
/// @clinch len(now) >= width * height, len(next) >= width * height
/// @clinch global_offset(0) >= 1, global_offset(0) + global_size(0) < width
/// @clinch global_offset(1) >= 1, global_offset(1) + global_size(1) < height
kernel void diffuse(global const float* now, global float* next, uint width, uint height, float rate) {
    size_t i = get_global_id(1) * width + get_global_id(0);
    float around = now[i - 1] + now[i + 1] + now[i - width] + now[i + width];
    next[i] = now[i] + rate * (around - 4 * now[i]);
}
