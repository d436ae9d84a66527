// How a tile learns the combination of all the tiles before it, within one launch.
//
// Each tile posts one value: its own total or, if it is the last of 32, 32 * 32, ... tiles, the
// total of those. The digits of a tile's number in base 32 then say which posts cover the tiles
// before it. No wait is chained through more than a few tiles, and floats are added in one fixed
// tree.

#define POST_LEVELS 7

// A post is one 64-bit word for each 32 bits of T, and every word carries the launch's `epoch`. So
// a reader needs no fence, and the posts need no clearing between launches.
INLINE void post_value(volatile global ulong* posts, uint tile, uint epoch, T value) {
    const ValueWords split = words_of(value);
    UNROLL for (int w = 0; w < T_WORDS; w++)
        posts[(ulong)tile * POST_STRIDE + w] = (ulong)epoch << 32 | split.words[w];
}

INLINE T await_post(volatile global ulong* posts, uint tile, uint epoch) {
    ValueWords split;
    uint polls = 0;
    for (bool is_whole = false; !is_whole; count_poll(&polls)) {
        is_whole = true;
        UNROLL for (int w = 0; w < T_WORDS; w++) {
            const ulong word = posts[(ulong)tile * POST_STRIDE + w];
            split.words[w] = word;
            is_whole &= word >> 32 == epoch;
        }
    }
    return split.value;
}

// One warp combines the posts that digit `level` of `tile` counts.
INLINE T total_of_level(volatile global ulong* posts, uint tile, uint level, uint epoch,
                        T identity) {
    const uint span = tile >> 5 * level, digit = span % 32;
    T value = identity;
    if (digit == 0) return value;
    if (LANE < digit) value = await_post(posts, ((span - digit + LANE + 1) << 5 * level) - 1, epoch);
    return value_from_lane(warp_inclusive_scan(value), 31);
}

// The whole group calls this. `total` is the tile's own, which only the first warp needs to know.
// `of_levels` has POST_LEVELS + 1 elements.
INLINE T look_back(volatile global ulong* posts, uint tile, uint epoch, T total, T identity,
                   local T* of_levels) {
    const uint own_level = popcount(tile & ~(tile + 1)) / 5;
    if (WARP == 0) {
        T below = identity;
        _Pragma("unroll 1") for (uint level = 0; level < own_level; level++)
            below = COMBINE(total_of_level(posts, tile, level, epoch, identity), below);
        if (LANE == 0) {
            post_value(posts, tile, epoch, COMBINE(below, total));
            of_levels[0] = below;
        }
    } else {
        _Pragma("unroll 1") for (uint level = WARP - 1; level < POST_LEVELS; level += WARPS - 1) {
            T value = identity;
            if (level >= own_level) value = total_of_level(posts, tile, level, epoch, identity);
            if (LANE == 0) of_levels[level + 1] = value;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    T before = of_levels[0];
    UNROLL for (int level = 1; level <= POST_LEVELS; level++)
        before = COMBINE(of_levels[level], before);
    return before;
}
