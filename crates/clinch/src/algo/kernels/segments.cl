// Sums of segments of an array of VALUE, with ADD. The segments are runs of equal KEYs, or lie
// between starts of type INDEX. `nothing` is what adding leaves alone.
//
// Each chunk stores the sums of the segments that end in it, as far as it has their values. What
// is left over is its tail, which it stores with the number of the segment that it belongs to.
// add_tails then adds those, and leaves tails of its own, until there is only one chunk. The very
// last tail belongs to no segment.
//
// This file has the first launch, which finds each chunk's first segment.

#ifdef KEY

#define ENDS_RUN(keys, i, n) ((i) + 1 == (n) || keys[i] != keys[(i) + 1])

/// @clinch len(keys) >= n, len(counts) >= num_groups
KERNEL count_runs(global const KEY* keys, ulong n, ulong chunk, global uint* counts) {
    RETURN_IF_SPARE;
    const ulong end = CHUNK_END(chunk, n), compared = min(end, n - 1);
    uint count = get_local_id(0) == 0 && end == n;
    for (ulong i = CHUNK_START(chunk) + get_local_id(0); i < compared; i += GROUP)
        count += keys[i] != keys[i + 1];
#if GROUP > 1
    local uint total;
    if (get_local_id(0) == 0) total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (count > 0) atomic_add(&total, count);
    barrier(CLK_LOCAL_MEM_FENCE);
    count = total;
#endif
    if (get_local_id(0) == 0) counts[get_group_id(0)] = count;
}

#elif defined INDEX

// A negative start becomes a huge one.
#define START(segment) ((ulong)(long)starts[segment])

// The work is a list of the values, with a mark after each segment. Chunks are equal parts of that
// list, so they take equally long whether the segments are huge, tiny or empty.
#define VALUES_BEFORE(listed, marks) min(START(0) + (listed) - (marks), START(segments))

#define FOR_GROUPS_SHARE(i, count)                                                                 \
    for (ulong share = ((count) + get_num_groups(0) - 1) / get_num_groups(0),                      \
               i = CHUNK_START(share) + get_local_id(0);                                           \
         i < CHUNK_END(share, count); i += GROUP)

/// Sets `is_invalid` if a start falls or passes `n`. Nothing else may then be used.
/// @clinch len(starts) > segments, len(firsts) > chunks, len(is_invalid) >= 1
KERNEL split_segments(global const INDEX* starts, ulong segments, ulong n, ulong chunk, ulong chunks,
                      global ulong* firsts, global uint* is_invalid) {
    RETURN_IF_SPARE;
    bool has_failed = START(segments) > n;
    FOR_GROUPS_SHARE(segment, segments) has_failed |= START(segment) > START(segment + 1);
    if (has_failed) atomic_or(is_invalid, 1);

    FOR_GROUPS_SHARE(i, chunks + 1) {
        ulong low = 0, high = segments;
        while (low < high) {
            const ulong middle = (low + high) / 2;
            if (START(middle + 1) - START(0) + middle < i * chunk) low = middle + 1;
            else high = middle;
        }
        firsts[i] = low;
    }
}

#endif
