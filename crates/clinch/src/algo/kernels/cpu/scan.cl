// The outer two launches of the scan that scan_totals.cl describes, with one work-item a chunk.

/// @clinch len(totals) >= num_groups
KERNEL total_chunks(INPUTS, ulong n, ulong chunk, T identity, global T* totals) {
    const ulong end = CHUNK_END(chunk, n);
    T total = identity;
    for (ulong i = CHUNK_START(chunk); i < end; i++) total = COMBINE(total, ITEM(i));
    totals[get_group_id(0)] = total;
}

/// @clinch len(totals) >= num_groups - 1
KERNEL scan_chunks(INPUTS, ulong n, ulong chunk, T identity, global const T* totals, OUTPUTS) {
    const ulong end = CHUNK_END(chunk, n);
    // Each chunk counts from the identity, so that a float's rounding does not pile up.
    T carry = identity, so_far = identity;
    if (get_group_id(0) > 0) carry = totals[get_group_id(0) - 1];
    T before = carry;
    for (ulong i = CHUNK_START(chunk); i < end; i++) {
        so_far = COMBINE(so_far, ITEM(i));
        const T through = COMBINE(carry, so_far);
        EMIT(i, before, through);
        before = through;
    }
}
