// Both kernels add to `total`, so a launch that went missing changes the result.

/// @clinch n <= global_size, len(b) == len(a)
kernel void five(global uint* total, global const uint* a, global const uint* b, uint p, uint n) {
    size_t i = get_global_id(0);
    if (i < n)
        total[i] += a[i] * p + b[i];
}

/// @clinch n <= global_size, len(b) == len(a)
kernel void eighteen(global uint* total, global const uint* a, global const uint* b,
                     global const uint* c, global const uint* d, global const uint* e,
                     global const uint* f, global const uint* g, global const uint* h,
                     uint p, uint q, uint r, uint s, uint t, uint u, uint v, uint w, uint n) {
    size_t i = get_global_id(0);
    if (i < n)
        total[i] += a[i] * p + b[i] * q + c[i] * r + d[i] * s + e[i] * t + f[i] * u + g[i] * v + h[i] * w;
}
