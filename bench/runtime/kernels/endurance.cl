kernel void add(global uint* total, global const uint* step) {
    size_t i = get_global_id(0);
    total[i] += step[i];
}

/// Every bit of the index counts, so an id that was cut to 32 bits gives another byte.
kernel void stamp(global uchar* bytes) {
    size_t i = get_global_id(0);
    bytes[i] = (uchar)(i % 251);
}

/// @clinch len(bytes) >= global_size, width == global_size(0)
kernel void stamp_rows(global uchar* bytes, uint width) {
    size_t i = get_global_id(1) * width + get_global_id(0);
    bytes[i] = (uchar)(i % 251);
}
