// Reduces ITEM(0) to ITEM(n - 1), of type T, with COMBINE, and stores FINISH of that as a RESULT.
// The order of the operations depends only on n, so floats give the same bits on every run.

#if NVIDIA
#define GROUP_TOTAL total_by_warps
#define SCRATCH WARPS
#else
CLINCH_GROUP_OPERATOR(by_group, T, COMBINE)
#define GROUP_TOTAL by_group_reduce
#define SCRATCH GROUP
#endif

// Each 32 work-items read one unbroken part of a tile, a row at a time.
#define ROW (GROUP < 32 ? GROUP : 32)

INLINE T total_of_partials(global const T* partials, uint count, T identity, local T* scratch) {
    T total = identity;
    for (uint i = get_local_id(0); i < count; i += GROUP) total = COMBINE(total, partials[i]);
    return GROUP_TOTAL(total, scratch);
}

/// Reduces each chunk to one partial, or to the result if there is only one chunk.
/// @clinch len(partials) >= num_groups, len(result) >= 1, len(finished) >= 1
KERNEL reduce_chunks(INPUTS, ulong n, ulong chunk, T identity, global T* partials,
                     global RESULT* result, global uint* finished) {
    local T scratch[SCRATCH];
    const uint id = get_local_id(0), groups = get_num_groups(0);
    const ulong end = CHUNK_END(chunk, n);

    // Independent totals let a CPU's compiler use its vector registers.
    T totals[TOTALS];
    UNROLL for (int j = 0; j < TOTALS; j++) totals[j] = identity;
    const uint first = id / ROW * ROW * ITEMS + id % ROW;
    ulong tile = CHUNK_START(chunk);
    for (; tile + TILE <= end; tile += TILE) {
        T items[ITEMS];
        UNROLL for (int j = 0; j < ITEMS; j++) items[j] = ITEM(tile + first + j * ROW);
        UNROLL for (int j = 0; j < ITEMS; j++)
            totals[j % TOTALS] = COMBINE(totals[j % TOTALS], items[j]);
    }
    T total = totals[0];
    UNROLL for (int j = 1; j < TOTALS; j++) total = COMBINE(total, totals[j]);
    for (ulong i = tile + id; i < end; i += GROUP) total = COMBINE(total, ITEM(i));
#if GROUP > 1
    total = GROUP_TOTAL(total, scratch);
#endif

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
    const T total = total_of_partials(partials, count, identity, scratch);
    if (get_local_id(0) == 0) *result = FINISH(total);
}
