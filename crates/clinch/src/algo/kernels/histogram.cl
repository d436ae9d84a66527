// Counts the values of type T from `first` to `last` in equal bins.

#if IS_FLOAT
#define SCALE T
INLINE uint bin_of(T value, T first, T scale, uint bins) {
    return min(convert_uint_sat((value - first) * scale), bins - 1);
}
#else
// The bins per unit, in fixed point: a whole part, then 128 bits of fraction, rounded up. That is
// exact for every 64-bit distance, and much faster than dividing.
#define SCALE ulong4
INLINE uint bin_of(T value, T first, ulong4 scale, uint bins) {
    const ulong distance = (UNSIGNED)((UNSIGNED)value - (UNSIGNED)first);
    const ulong fraction = distance * scale.y;
    const bool carries = fraction + mul_hi(distance, scale.z) < fraction;
    return distance * scale.x + mul_hi(distance, scale.y) + carries;
}
#endif

/// Adds to `counts`, by way of local memory if the bins fit there.
/// @clinch len(values) >= n, len(counts) >= bins, bins >= 1
KERNEL count_chunks(global const T* values, ulong n, ulong chunk, T first, T last,
                    uint includes_last, SCALE scale, global uint* counts, uint bins) {
    local uint near[LOCAL_BINS];
    const uint id = get_local_id(0), near_bins = bins <= LOCAL_BINS ? bins : 0;
    const ulong end = CHUNK_END(chunk, n);
    for (uint bin = id; bin < near_bins; bin += GROUP) near[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (ulong i = CHUNK_START(chunk) + id; i < end; i += GROUP) {
        const T value = values[i];
        if (value >= first && (value < last || (includes_last && value == last))) {
            const uint bin = bin_of(value, first, scale, bins);
            if (near_bins == 0) atomic_inc(counts + bin);
            else if (GROUP > 1) atomic_inc(near + bin);
            else near[bin]++;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = id; bin < near_bins; bin += GROUP) {
        if (near[bin] > 0) atomic_add(counts + bin, near[bin]);
    }
}
