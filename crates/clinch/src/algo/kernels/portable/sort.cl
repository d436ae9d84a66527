// The end of the pass that sort_count.cl describes, shaped for GPUs. A tile is first sorted in
// local memory, four bits at a time, so that it leaves in runs of neighbouring addresses.
//
// READ_ONCE marks memory that changes while a value read from it is still in use. It is `volatile`
// for a compiler that would read it again after a barrier, and otherwise empty.

#define NIBBLES 16

// Sorts the first `count` staged keys, stably, by the four bits of their digits from `bit` on.
// `origins` follows them. Each work-item counts its own keys in its own column of `counts`.
INLINE void sort_by_nibble(READ_ONCE local KEY* staged, READ_ONCE local ushort* origins, uint count,
                           uint4 pass, uint bit, local ushort* counts, local uint* scratch) {
    const uint id = get_local_id(0);
    KEY keys[ITEMS];
    uint sources[ITEMS], counters[ITEMS];
    UNROLL for (int nibble = 0; nibble < NIBBLES; nibble++) counts[nibble * GROUP + id] = 0;
    UNROLL for (uint j = 0; j < ITEMS; j++) {
        const uint at = id * ITEMS + j;
        keys[j] = staged[at];
        if (WORDS > 0) sources[j] = bit == 0 ? at : origins[at];
        const uint nibble = at < count ? digit_of(keys[j], pass) >> bit & 15 : 15;
        counters[j] = nibble * GROUP + id;
        counts[counters[j]]++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    READ_ONCE local ushort* share = counts + id * NIBBLES;
    uint own[NIBBLES], total = 0;
    UNROLL for (int j = 0; j < NIBBLES; j++) {
        own[j] = total;
        total += share[j];
    }
    const uint before = group_exclusive_scan(total, 0, scratch);
    UNROLL for (int j = 0; j < NIBBLES; j++) share[j] = before + own[j];
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL for (int j = 0; j < ITEMS; j++) {
        const uint place = counts[counters[j]]++;
        staged[place] = keys[j];
        if (WORDS > 0) origins[place] = sources[j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/// @clinch len(keys) >= n, len(sorted_keys) >= n, len(table) >= DIGITS * num_groups
/// @clinch len(values) >= n * WORDS, len(sorted_values) >= n * WORDS, (num_groups - 1) * chunk < n
KERNEL scatter_chunks(global const KEY* keys, global KEY* sorted_keys, global const WORD* values,
                      global WORD* sorted_values, ulong n, ulong chunk, uint4 pass,
                      global const uint* table) {
    local KEY staged[TILE];
    local ushort origins[WORDS > 0 ? TILE : 1], counts[NIBBLES * GROUP];
    local uint scratch[GROUP_SLOTS], next[DIGITS];
    const uint id = get_local_id(0);
    const ulong end = CHUNK_END(chunk, n);
    for (uint digit = id; digit < DIGITS; digit += GROUP) next[digit] = table[table_entry(digit)];

    // No chunk is empty. PoCL 7 miscompiles this loop if it could make no round.
    ulong tile = CHUNK_START(chunk);
    do {
        const uint count = min(end - tile, (ulong)TILE);
        UNROLL for (uint j = 0; j < ITEMS; j++) {
            const uint at = id + j * GROUP;
            staged[at] = at < count ? keys[tile + at] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        sort_by_nibble(staged, origins, count, pass, 0, counts, scratch);
        sort_by_nibble(staged, origins, count, pass, 4, counts, scratch);

        // While a run is written, `next` holds its destination less its start in the tile.
        for (uint at = id; at < count; at += GROUP) {
            const uint digit = digit_of(staged[at], pass);
            if (at > 0 && digit != digit_of(staged[at - 1], pass)) next[digit] -= at;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint at = id; at < count; at += GROUP) {
            const uint place = next[digit_of(staged[at], pass)] + at;
            sorted_keys[place] = staged[at];
            if (WORDS > 0) move_value(values, tile + origins[at], sorted_values, place);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint at = id; at < count; at += GROUP) {
            const uint digit = digit_of(staged[at], pass);
            if (at + 1 == count || digit != digit_of(staged[at + 1], pass)) next[digit] += at + 1;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        tile += TILE;
    } while (tile < end);
}
