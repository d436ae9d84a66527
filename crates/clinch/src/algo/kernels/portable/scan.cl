// The outer two launches of the scan that scan_totals.cl describes, shaped for GPUs. A tile is
// staged in local memory, so that global accesses are coalesced and yet each work-item gets
// neighbouring items. ITEMS is odd, which keeps the work-items on different banks.

#define STAGE_TILE(staged, tile, end, identity)                                                    \
    UNROLL for (uint j = 0; j < ITEMS; j++) {                                                      \
        const uint at = get_local_id(0) + j * GROUP;                                               \
        T item = identity;                                                                         \
        if (tile + at < end) item = ITEM(tile + at);                                               \
        staged[at] = item;                                                                         \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE)

INLINE void scan_own(READ_ONCE local const T* staged, T* own) {
    UNROLL for (int j = 0; j < ITEMS; j++) own[j] = staged[get_local_id(0) * ITEMS + j];
    SCAN_IN_FOURS(COMBINE_INTO, own, 0, 1, ITEMS);
}

/// @clinch len(totals) >= num_groups
KERNEL total_chunks(INPUTS, ulong n, ulong chunk, T identity, global T* totals) {
    local T staged[TILE], scratch[GROUP_SLOTS];
    const ulong end = CHUNK_END(chunk, n);
    Cascade total;
    cascade_start(&total, identity);
    for (ulong tile = CHUNK_START(chunk); tile < end; tile += TILE) {
        STAGE_TILE(staged, tile, end, identity);
        T own[ITEMS];
        scan_own(staged, own);
        cascade_add(&total, group_total(own[ITEMS - 1], scratch), identity);
    }
    if (get_local_id(0) == 0) totals[get_group_id(0)] = cascade_total(&total);
}

/// @clinch len(totals) >= num_groups - 1
KERNEL scan_chunks(INPUTS, ulong n, ulong chunk, T identity, global const T* totals, OUTPUTS) {
    local T staged[TILE], scratch[GROUP_SLOTS];
    const uint id = get_local_id(0);
    const ulong end = CHUNK_END(chunk, n);
    T before_chunk = identity;
    if (get_group_id(0) > 0) before_chunk = totals[get_group_id(0) - 1];
    Cascade tiles;
    cascade_start(&tiles, identity);
    for (ulong tile = CHUNK_START(chunk); tile < end; tile += TILE) {
        STAGE_TILE(staged, tile, end, identity);
        T own[ITEMS];
        scan_own(staged, own);
        const T in_tile = group_exclusive_scan(own[ITEMS - 1], identity, scratch);
        const T before_tile = COMBINE(before_chunk, cascade_total(&tiles));
        const T before_own = COMBINE(before_tile, in_tile);
        UNROLL for (int j = 0; j < ITEMS; j++) staged[id * ITEMS + j] = COMBINE(before_own, own[j]);
        cascade_add(&tiles, scratch[GROUP_SLOTS - 1], identity);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (uint j = 0; j < ITEMS; j++) {
            const uint at = id + j * GROUP;
            T before = before_tile, through = staged[at];
            if (at > 0) before = staged[at - 1];
            if (tile + at < end) EMIT(tile + at, before, through);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
