// Stores ITEM(i), of type T, for each i.

/// @clinch len(output) >= n
KERNEL map_chunks(INPUTS, ulong n, ulong chunk, global T* output) {
    RETURN_IF_SPARE;
    const uint id = get_local_id(0);
    const ulong end = CHUNK_END(chunk, n);
    ulong tile = CHUNK_START(chunk);
    for (; tile + TILE <= end; tile += TILE) {
        // The output may be an input too, so a load could not move ahead of an earlier store.
        T items[ITEMS];
        UNROLL for (int j = 0; j < ITEMS; j++) items[j] = ITEM(tile + id + j * GROUP);
        UNROLL for (int j = 0; j < ITEMS; j++) output[tile + id + j * GROUP] = items[j];
    }
    for (ulong i = tile + id; i < end; i += GROUP) output[i] = ITEM(i);
}
