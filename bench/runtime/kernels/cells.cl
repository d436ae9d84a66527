// Each adds `a` to the first w * h * d cells of `total`.

kernel void line(global uint* total, global const uint* a, uint w, uint h, uint d) {
    size_t x = get_global_id(0);
    if (x < w)
        total[x] += a[x];
}

kernel void plane(global uint* total, global const uint* a, uint w, uint h, uint d) {
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h)
        total[y * w + x] += a[y * w + x];
}

kernel void volume(global uint* total, global const uint* a, uint w, uint h, uint d) {
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < w && y < h && z < d)
        total[(z * h + y) * w + x] += a[(z * h + y) * w + x];
}

// Its second index comes from memory, so no launch proves it. `d` is 1.
kernel void lookup(global uint* total, global const uint* a, uint w, uint h, uint d) {
    size_t x = get_global_id(0);
    if (x < w)
        total[x] += a[x + a[x] * (d - 1)];
}
