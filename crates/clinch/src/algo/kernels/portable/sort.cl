// The end of the pass that sort_count.cl describes, shaped for GPUs. A tile is first sorted in
// local memory, so that it leaves in runs of neighbouring addresses.

/// @clinch len(keys) >= n, len(sorted_keys) >= n, len(table) >= DIGITS * num_groups
/// @clinch len(values) >= n * WORDS, len(sorted_values) >= n * WORDS, (num_groups - 1) * chunk < n
KERNEL scatter_chunks(global const KEY* keys, global KEY* sorted_keys, global const WORD* values,
                      global WORD* sorted_values, ulong n, ulong chunk, uint4 pass,
                      global const uint* table) {
    local Tile tile;
    const ulong end = CHUNK_END(chunk, n);
    // It has the highest digit, so it stays at the end of the last tile.
    const KEY padding = (KEY)(~pass.z & pass.y) << pass.x;
    uint next[SHARE] = {0};
    FOR_OWN_DIGITS(k, digit) next[k] = table[table_entry(digit)];

    // No chunk is empty. PoCL 7 miscompiles this loop if it could make no round.
    ulong start = CHUNK_START(chunk);
    do {
        const uint count = min(end - start, (ulong)TILE);
        KEY own[ITEMS];
        uint origins[ITEMS];
        UNROLL for (uint j = 0; j < ITEMS; j++) {
            origins[j] = OWN(j);
            own[j] = OWN(j) < count ? (keys + start + OWN(0))[j * ROW] : padding;
        }
        sort_tile(&tile, own, origins, pass, next);
        _Pragma("unroll 4") for (uint at = get_local_id(0); at < count; at += GROUP) {
            const KEY key = tile.stage.keys[at];
            const uint place = tile.offsets[digit_of(key, pass)] + at;
            sorted_keys[place] = key;
            if (WORDS > 0) move_value(values, start + tile.origins[at], sorted_values, place);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        start += TILE;
    } while (start < end);
}
