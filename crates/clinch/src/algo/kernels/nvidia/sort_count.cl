// The first launch of a one-sweep radix sort (Adinets and Merrill, 2022): one reading of the keys
// finds where each digit of each pass will start.
//
// A KEY is an unsigned integer. Keys of its own type sort as they are; others have FLIP flipped,
// and FLIP_NEGATIVE too if their top bit is set. T is uint, and COMBINE adds.

#define DIGITS 256
#define PASSES sizeof(KEY)
#define TOP_BIT(key) ((key) >> (8 * sizeof(KEY) - 1))

INLINE KEY to_ordered(KEY key) { return key ^ FLIP ^ (TOP_BIT(key) ? FLIP_NEGATIVE : 0); }

INLINE KEY from_ordered(KEY key) { return key ^ FLIP ^ (TOP_BIT(key) ? 0 : FLIP_NEGATIVE); }

// A digit has 32 counters, one in each bank, shared out among the passes. The lanes of a warp take
// the passes in different orders, so that no two ever meet in a bank.
#define COPIES (32 / PASSES)

INLINE void count_key(KEY key, uint first_bit, KEY mask, local uint* counts) {
    const KEY bits = to_ordered(key) >> first_bit & mask;
    UNROLL for (uint step = 0; step < PASSES; step++) {
        const uint column = (LANE + step * COPIES) % 32;
        atomic_add(counts + (uchar)(bits >> column / COPIES * 8) * 32 + column, 1);
    }
}

/// Fills `starts`, by pass and then by digit, and clears `posts`. `totals` is zero before and after.
/// @clinch len(keys) >= n, len(totals) >= 8 * DIGITS, len(starts) >= 8 * DIGITS
/// @clinch len(posts) >= post_count, len(finished) >= 1
KERNEL count_digits(global const KEY* keys, ulong n, ulong chunk, uint first_bit, ulong mask,
                    global uint* totals, global uint* starts, global POST* posts, uint post_count,
                    global uint* finished) {
    local uint counts[DIGITS * 32], is_last;
    const uint id = get_local_id(0);
    for (uint i = id; i < DIGITS * 32; i += GROUP) counts[i] = 0;
    for (uint i = get_global_id(0); i < post_count; i += get_global_size(0)) posts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const ulong end = CHUNK_END(chunk, n);
    ulong tile = CHUNK_START(chunk);
    for (; tile + TILE <= end; tile += TILE) {
        KEY own[ITEMS];
        UNROLL for (int j = 0; j < ITEMS; j++) own[j] = keys[tile + id + j * GROUP];
        UNROLL for (int j = 0; j < ITEMS; j++) count_key(own[j], first_bit, mask, counts);
    }
    _Pragma("unroll 4") for (ulong i = tile + id; i < end; i += GROUP)
        count_key(keys[i], first_bit, mask, counts);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = id; i < DIGITS * PASSES; i += GROUP) {
        uint total = 0;
        UNROLL for (uint j = 0; j < COPIES; j++)
            total += counts[i * COPIES + (j + id / PASSES) % COPIES];
        if (total > 0) atomic_add(totals + i, total);
    }
    if (!is_last_to_finish(finished, &is_last) || WARP >= PASSES) return;

    uint own[DIGITS / 32], carry = 0;
    UNROLL for (uint row = 0; row < DIGITS / 32; row++)
        own[row] = atomic_xchg(totals + (row * 32 + LANE) * PASSES + WARP, 0);
    UNROLL for (uint row = 0; row < DIGITS / 32; row++) {
        const uint through = carry + warp_inclusive_scan(own[row]);
        starts[WARP * DIGITS + row * 32 + LANE] = through - own[row];
        carry = word_from_lane(through, 31);
    }
}
