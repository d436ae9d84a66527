// The start of one pass of a radix sort that never waits for another group: count_digits fills a
// table by digit and then by chunk, the host scans it, and scatter_chunks moves the keys.
//
// A KEY is an unsigned integer. With each goes a value of WORDS (perhaps none) of type WORD.

#define DIGITS 256

// `pass` holds the digit's position, its mask, and the bits to flip in it for keys whose top bit
// is clear and set. The flips put signed integers and floats in order.
INLINE uint digit_of(KEY key, uint4 pass) {
    const uint flip = key >> (8 * sizeof(KEY) - 1) ? pass.w : pass.z;
    return ((uint)(key >> pass.x) ^ flip) & pass.y;
}

INLINE size_t table_entry(uint digit) { return digit * get_num_groups(0) + get_group_id(0); }

INLINE void move_value(global const WORD* from, ulong i, global WORD* to, ulong place) {
    for (int w = 0; w < WORDS; w++) to[place * WORDS + w] = from[i * WORDS + w];
}

/// @clinch len(keys) >= n, len(table) >= DIGITS * num_groups
KERNEL count_digits(global const KEY* keys, ulong n, ulong chunk, uint4 pass, global uint* table) {
    local uint counts[DIGITS];
    const uint id = get_local_id(0);
    const ulong end = CHUNK_END(chunk, n);
    for (uint digit = id; digit < DIGITS; digit += GROUP) counts[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (ulong i = CHUNK_START(chunk) + id; i < end; i += GROUP) {
        if (GROUP > 1) atomic_inc(counts + digit_of(keys[i], pass));
        else counts[digit_of(keys[i], pass)]++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint digit = id; digit < DIGITS; digit += GROUP) table[table_entry(digit)] = counts[digit];
}
