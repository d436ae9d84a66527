// A scan in one pass over memory, by decoupled look-back (Merrill and Garland, 2016). Each group
// scans one tile in registers, posts the tile's total, and combines what the tiles before it have
// posted, back to the nearest one that has posted the combination of everything through itself.
//
// A warp takes ROWS rows, and in each a lane has a pack of PACK neighbours: 16 bytes, if T allows.

#define ROWS (ITEMS / PACK)
#define MOST_LOOKED_BACK 256

// A tile's post is one 64-bit word for each 32 bits of T, and every word carries the whole tag.
// A reader that finds equal tags has a whole value, with no fence. The tag holds the launch's
// `epoch`, so that the posts need no clearing between launches.
#define TOTAL_TAG(epoch) (2 * (epoch))
#define THROUGH_TAG(epoch) (2 * (epoch) + 1)

INLINE void post_value(volatile global ulong* posts, uint tile, uint tag, T value) {
    const ValueWords split = words_of(value);
    UNROLL for (int w = 0; w < T_WORDS; w++)
        posts[(ulong)tile * POST_STRIDE + w] = (ulong)tag << 32 | split.words[w];
}

// Gives the tag, or zero if the post is half written.
INLINE uint read_post(volatile global ulong* posts, uint tile, T* value) {
    ValueWords split;
    uint tag = 0;
    UNROLL for (int w = 0; w < T_WORDS; w++) {
        const ulong word = posts[(ulong)tile * POST_STRIDE + w];
        split.words[w] = word;
        tag = w == 0 || tag == word >> 32 ? word >> 32 : 0;
    }
    *value = split.value;
    return tag;
}

// One warp finds the combination of all tiles before `tile`, reading 32 posts at a time.
INLINE T look_back(volatile global ulong* posts, uint tile, uint epoch, T identity, local T* seen) {
    uint depth = 0, polls = 0, through = 0;
    while (through == 0) {
        T value = identity;
        uint tag = THROUGH_TAG(epoch);
        if (depth + LANE < tile) tag = read_post(posts, tile - 1 - depth - LANE, &value);
        through = warp_ballot(tag == THROUGH_TAG(epoch));
        const uint needed = through ^ (through - 1);
        const bool is_missing = (warp_ballot(tag / 2 != epoch) & needed) != 0;
        if (is_missing || (through == 0 && depth + 32 == MOST_LOOKED_BACK)) {
            through = 0;
            count_poll(&polls);
        } else {
            seen[depth + LANE] = value;
            depth += popcount(needed);
        }
    }
    warp_barrier();
    // From left to right, as each tile's own result was made. So floats give the same bits
    // wherever the look-back happened to stop.
    T before = seen[depth - 1];
    _Pragma("unroll 8") for (int d = depth - 2; d >= 0; d--) before = COMBINE(before, seen[d]);
    return before;
}

typedef union {
    T items[PACK];
    uint words[4];
} PackWords;

// A view may start at any element, so a pack moves as one only where it is aligned.
INLINE bool moves_in_packs(ulong address, uint count) {
    return PACK > 1 && count == TILE && address % 16 == 0;
}

INLINE void load_pack(global const T* from, T* items) {
    PackWords pack;
    __asm__ volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(pack.words[0]), "=r"(pack.words[1]), "=r"(pack.words[2]),
                       "=r"(pack.words[3])
                     : "l"((ulong)from));
    UNROLL for (int j = 0; j < PACK; j++) items[j] = pack.items[j];
}

INLINE void store_pack(global T* to, const T* items) {
    PackWords pack;
    UNROLL for (int j = 0; j < PACK; j++) pack.items[j] = items[j];
    __asm__ volatile("st.global.v4.u32 [%4], {%0, %1, %2, %3};"
                     :
                     : "r"(pack.words[0]), "r"(pack.words[1]), "r"(pack.words[2]),
                       "r"(pack.words[3]), "l"((ulong)to));
}

// Scans a warp's items in place, and gives their total.
INLINE T scan_rows(T* items, T identity, bool inclusive) {
    T carry = identity;
    UNROLL for (int row = 0; row < ROWS; row++) {
        T* pack = items + row * PACK;
        T total = pack[0];
        UNROLL for (int j = 1; j < PACK; j++) total = COMBINE(total, pack[j]);
        total = COMBINE(carry, warp_inclusive_scan(total));
        T before = value_from_below(total, 1);
        if (LANE == 0) before = carry;
        carry = value_from_lane(total, 31);
        UNROLL for (int j = 0; j < PACK; j++) {
            const T through = COMBINE(before, pack[j]);
            pack[j] = inclusive ? through : before;
            before = through;
        }
    }
    return carry;
}

// How far a lane's item `k` is from its first.
#define STEP(k) ((k) / PACK * 32 * PACK + (k) % PACK)

/// @clinch len(input) >= n, len(output) >= n, len(posts) >= POST_STRIDE * num_groups
/// @clinch len(tickets) >= 1, epoch >= 1, num_groups == (n + TILE - 1) / TILE
KERNEL scan_tiles(global const T* input, global T* output, ulong n, T identity, uint inclusive,
                  global ulong* posts, uint epoch, global uint* tickets, uint tiles_ahead) {
    local T of_warps[WARPS], seen[MOST_LOOKED_BACK];
    local uint ticket;
    if (get_local_id(0) == 0) ticket = take_ticket(tickets);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint tile = ticket, first = WARP * 32 * ITEMS + LANE * PACK;
    const ulong start = (ulong)tile * TILE;
    const uint count = min(n - start, (ulong)TILE);
    global const T* from = input + start + first;
    global T* to = output + start + first;

    T items[ITEMS];
    if (moves_in_packs((ulong)input, count)) {
        UNROLL for (int k = 0; k < ITEMS; k += PACK) load_pack(from + STEP(k), items + k);
    } else {
        UNROLL for (int k = 0; k < ITEMS; k++)
            items[k] = first + STEP(k) < count ? from[STEP(k)] : identity;
    }
    // Memory stays busy with a later tile while this one waits.
    const ulong ahead = start + (ulong)tiles_ahead * TILE;
    if (tiles_ahead > 0 && ahead + TILE <= n)
        group_prefetch((ulong)(input + ahead), TILE * sizeof(T));

    const T of_warp = scan_rows(items, identity, inclusive);
    if (LANE == 0) of_warps[WARP] = of_warp;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (WARP == 0) {
        const T through = warp_inclusive_scan(LANE < WARPS ? of_warps[LANE] : identity);
        const T total = value_from_lane(through, WARPS - 1), below = value_from_below(through, 1);
        if (LANE == 0) post_value(posts, tile, TOTAL_TAG(epoch), total);
        const T before = look_back(posts, tile, epoch, identity, seen);
        if (LANE == 0) post_value(posts, tile, THROUGH_TAG(epoch), COMBINE(before, total));
        if (LANE < WARPS) of_warps[LANE] = LANE == 0 ? before : COMBINE(before, below);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const T before = of_warps[WARP];
    UNROLL for (int k = 0; k < ITEMS; k++) items[k] = COMBINE(before, items[k]);
    if (moves_in_packs((ulong)output, count)) {
        UNROLL for (int k = 0; k < ITEMS; k += PACK) store_pack(to + STEP(k), items + k);
    } else {
        UNROLL for (int k = 0; k < ITEMS; k++)
            if (first + STEP(k) < count) to[STEP(k)] = items[k];
    }
}
