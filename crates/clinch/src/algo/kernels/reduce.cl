// Reduces ITEM(0) to ITEM(n - 1), of type T, with COMBINE, and stores FINISH of that as a RESULT.
// The order of the operations depends only on n, so floats give the same bits on every run.

#if NVIDIA
#define GROUP_TOTAL total_by_warps
#define SCRATCH WARPS
#else
#define GROUP_TOTAL group_total
#define SCRATCH GROUP_SLOTS
#endif

INLINE T total_of_partials(global const T* partials, uint count, T identity, local T* scratch) {
    Cascade own;
    cascade_start(&own, identity);
    for (uint i = get_local_id(0); i < count; i += GROUP) cascade_add(&own, partials[i], identity);
    return GROUP_TOTAL(cascade_total(&own), scratch);
}

/// For an input so short that a launch's every argument and instruction shows.
/// @clinch n <= TILE, len(result) >= 1, num_groups == 1
KERNEL reduce_tile(INPUTS, uint n, T identity, global RESULT* result) {
    local T scratch[SCRATCH];
    RETURN_IF_SPARE;
    const uint id = get_local_id(0);
    TOTAL_OF_REST(total, 0ul, n, identity)
    total = GROUP_TOTAL(total, scratch);
    if (id == 0) *result = FINISH(total);
}

/// Reduces each chunk to one partial, or to the result if there is only one chunk.
/// @clinch len(partials) >= num_groups, len(result) >= 1, len(finished) >= 1
KERNEL reduce_chunks(INPUTS, ulong n, ulong chunk, T identity, global T* partials,
                     global RESULT* result, global uint* finished) {
    local T scratch[SCRATCH];
    RETURN_IF_SPARE;
    const uint id = get_local_id(0), groups = get_num_groups(0);
    const ulong end = CHUNK_END(chunk, n);

    Cascade own;
    cascade_start(&own, identity);
    ulong tile = CHUNK_START(chunk);
    TOTAL_OF_TILES(own, tile, end, identity)
    TOTAL_OF_REST(total, tile, (uint)(end - tile), identity)
    total = GROUP_TOTAL(COMBINE(cascade_total(&own), total), scratch);

    if (id == 0 && groups == 1) *result = FINISH(total);
    if (id == 0 && groups > 1) partials[get_group_id(0)] = total;
#if NVIDIA
    // The last group to finish does the work of reduce_partials, which saves a launch.
    local uint is_last;
    if (groups > 1 && is_last_to_finish(finished, &is_last)) {
        total = total_of_partials(partials, groups, identity, scratch);
        if (id == 0) *result = FINISH(total);
    }
#endif
}

/// @clinch len(partials) >= count, len(result) >= 1, num_groups == 1
KERNEL reduce_partials(global const T* partials, uint count, T identity, global RESULT* result) {
    local T scratch[SCRATCH];
    RETURN_IF_SPARE;
    const T total = total_of_partials(partials, count, identity, scratch);
    if (get_local_id(0) == 0) *result = FINISH(total);
}
