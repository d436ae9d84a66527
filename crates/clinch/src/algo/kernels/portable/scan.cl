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

INLINE T total_of_own(local const T* own) {
    T total = own[0];
    UNROLL for (int j = 1; j < ITEMS; j++) total = COMBINE(total, own[j]);
    return total;
}

/// @clinch len(totals) >= num_groups
KERNEL total_chunks(INPUTS, ulong n, ulong chunk, T identity, global T* totals) {
    local T staged[TILE], scratch[GROUP];
    const uint id = get_local_id(0);
    const ulong end = CHUNK_END(chunk, n);
    T total = identity;
    for (ulong tile = CHUNK_START(chunk); tile < end; tile += TILE) {
        STAGE_TILE(staged, tile, end, identity);
        total = COMBINE(total, by_group_reduce(total_of_own(staged + id * ITEMS), scratch));
    }
    if (id == 0) totals[get_group_id(0)] = total;
}

/// @clinch len(totals) >= num_groups - 1
KERNEL scan_chunks(INPUTS, ulong n, ulong chunk, T identity, global const T* totals, OUTPUTS) {
    local T staged[TILE], scratch[GROUP];
    const uint id = get_local_id(0);
    const ulong end = CHUNK_END(chunk, n);
    local T* own = staged + id * ITEMS;
    T carry = identity;
    if (get_group_id(0) > 0) carry = totals[get_group_id(0) - 1];
    for (ulong tile = CHUNK_START(chunk); tile < end; tile += TILE) {
        STAGE_TILE(staged, tile, end, identity);
        T so_far = COMBINE(carry, by_group_exclusive_scan(total_of_own(own), identity, scratch));
        UNROLL for (int j = 0; j < ITEMS; j++) {
            so_far = COMBINE(so_far, own[j]);
            own[j] = so_far;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (uint j = 0; j < ITEMS; j++) {
            const uint at = id + j * GROUP;
            T before = carry, through = staged[at];
            if (at > 0) before = staged[at - 1];
            if (tile + at < end) EMIT(tile + at, before, through);
        }
        carry = staged[TILE - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
