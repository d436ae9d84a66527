// The outer two launches of the scan that scan_totals.cl describes, with one work-item a chunk.

/// Only the last chunk can end within a tile, and its total is not used.
/// @clinch len(totals) >= num_groups
KERNEL total_chunks(INPUTS, ulong n, ulong chunk, T identity, global T* totals) {
    RETURN_IF_SPARE;
    const ulong end = CHUNK_END(chunk, n);
    Cascade total;
    cascade_start(&total, identity);
    for (ulong tile = CHUNK_START(chunk); tile + TILE <= end; tile += TILE) {
        T nodes[2 * ITEMS];
        UNROLL for (int j = 0; j < ITEMS; j++) nodes[ITEMS + j] = ITEM(tile + j);
        FOLD(nodes, ITEMS);
        cascade_add(&total, nodes[1], identity);
    }
    totals[get_group_id(0)] = cascade_total(&total);
}

/// @clinch len(totals) >= num_groups - 1
KERNEL scan_chunks(INPUTS, ulong n, ulong chunk, T identity, global const T* totals, OUTPUTS) {
    RETURN_IF_SPARE;
    const ulong end = CHUNK_END(chunk, n);
    T before_chunk = identity;
    if (get_group_id(0) > 0) before_chunk = totals[get_group_id(0) - 1];
    T before_tile = before_chunk, before = before_chunk;
    Cascade tiles;
    cascade_start(&tiles, identity);
    ulong tile = CHUNK_START(chunk);
    for (; tile + TILE <= end; tile += TILE) {
        T in_tile = identity;
        UNROLL for (int j = 0; j < ITEMS; j++) {
            in_tile = j == 0 ? ITEM(tile) : COMBINE(in_tile, ITEM(tile + j));
            const T through = COMBINE(before_tile, in_tile);
            EMIT(tile + j, before, through);
            before = through;
        }
        cascade_add(&tiles, in_tile, identity);
        before_tile = COMBINE(before_chunk, cascade_total(&tiles));
    }
    T in_tile = identity;
    for (ulong i = tile; i < end; i++) {
        in_tile = COMBINE(in_tile, ITEM(i));
        const T through = COMBINE(before_tile, in_tile);
        EMIT(i, before, through);
        before = through;
    }
}
