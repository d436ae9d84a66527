// A scan in one pass over memory. Each group scans one tile in registers, and looks back for the
// combination of the tiles before it.
//
// A warp takes ROWS rows, and in each a lane has a pack of PACK neighbours: 16 bytes, if T allows.

#define ROWS (ITEMS / PACK)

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
    local T of_warps[WARPS], of_levels[POST_LEVELS + 1];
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
    const T through = warp_inclusive_scan(LANE < WARPS ? of_warps[LANE] : identity);
    const T total = value_from_lane(through, WARPS - 1), below = value_from_lane(through, WARP - 1);
    T before = look_back(posts, tile, epoch, total, identity, of_levels);
    if (WARP > 0) before = COMBINE(before, below);
    UNROLL for (int k = 0; k < ITEMS; k++) items[k] = COMBINE(before, items[k]);
    if (moves_in_packs((ulong)output, count)) {
        UNROLL for (int k = 0; k < ITEMS; k += PACK) store_pack(to + STEP(k), items + k);
    } else {
        UNROLL for (int k = 0; k < ITEMS; k++)
            if (first + STEP(k) < count) to[STEP(k)] = items[k];
    }
}
