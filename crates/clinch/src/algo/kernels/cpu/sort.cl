// The end of the pass that sort_count.cl describes, with one work-item a chunk.

/// @clinch len(keys) >= n, len(sorted_keys) >= n, len(table) >= DIGITS * num_groups
/// @clinch len(values) >= n * WORDS, len(sorted_values) >= n * WORDS
KERNEL scatter_chunks(global const KEY* keys, global KEY* sorted_keys, global const WORD* values,
                      global WORD* sorted_values, ulong n, ulong chunk, uint4 pass,
                      global const uint* table) {
    uint next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) next[digit] = table[table_entry(digit)];
    const ulong end = CHUNK_END(chunk, n);
    for (ulong i = CHUNK_START(chunk); i < end; i++) {
        const KEY key = keys[i];
        const uint place = next[digit_of(key, pass)]++;
        sorted_keys[place] = key;
        move_value(values, i, sorted_values, place);
    }
}
