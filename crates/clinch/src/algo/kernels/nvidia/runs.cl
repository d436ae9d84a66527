// The sums of runs that segments.cl describes, in one pass over memory. A tile is summed in
// registers, and looks back for the number of runs before it. T is uint, and COMBINE adds.
//
// A warp takes ROWS rows, and in each a lane has a pack of PACK neighbours.

#define ROWS (ITEMS / PACK)

// How far a lane's item `k` is from its first.
#define STEP(k) ((k) / PACK * 32 * PACK + (k) % PACK)

#define PACK_OF(Item)                                                                              \
    struct __attribute__((aligned(PACK * sizeof(Item) < 16 ? PACK * sizeof(Item) : 16))) {         \
        Item items[PACK];                                                                          \
    }

typedef PACK_OF(KEY) KeyPack;
typedef PACK_OF(VALUE) ValuePack;

typedef union {
    VALUE sum;
    uint words[(sizeof(VALUE) + 3) / 4];
} SumWords;

INLINE VALUE sum_from_lane(VALUE sum, uint lane) {
    SumWords split = {.words = {0}};
    split.sum = sum;
    UNROLL for (int w = 0; w < sizeof split / 4; w++)
        split.words[w] = word_from_lane(split.words[w], lane);
    return split.sum;
}

// Adds to each lane's `tail` those below it, back to the nearest lane in which a run ends.
INLINE VALUE join_tails(VALUE tail, uint ending_lanes) {
    const uint reach = min(clz(ending_lanes << (31 - LANE)), LANE);
    UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
        const VALUE below = sum_from_lane(tail, LANE - distance);
        if (distance <= reach) tail = ADD(below, tail);
    }
    return tail;
}

/// @clinch len(keys) >= n, len(values) >= n, len(unique_keys) >= room, len(sums) >= room
/// @clinch len(owners) >= num_groups, len(tails) >= num_groups, len(runs) >= 1, chunk == TILE
/// @clinch len(posts) >= POST_STRIDE * num_groups, len(tickets) >= 1, epoch >= 1
/// @clinch num_groups == (n + TILE - 1) / TILE
KERNEL sum_runs(global const KEY* keys, global const VALUE* values, ulong n, ulong chunk,
                VALUE nothing, global KEY* unique_keys, global VALUE* sums, ulong room,
                global ulong* owners, global VALUE* tails, global uint* runs, global ulong* posts,
                uint epoch, global uint* tickets, uint tiles_ahead) {
    local KEY staged_keys[TILE];
    local VALUE staged_sums[TILE], tails_of_warps[WARPS];
    local uint ticket, counts_of_warps[WARPS], of_levels[POST_LEVELS + 1];
    if (get_local_id(0) == 0) ticket = take_ticket(tickets);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint tile = ticket, stage = WARP * 32 * ITEMS, first = stage + LANE * PACK;
    const ulong start = (ulong)tile * TILE, left = n - start;
    keys += start;
    values += start;

    KeyPack own_keys[ROWS];
    ValuePack own[ROWS];
    KEY next[ROWS];
    // A view may start at any element, so a pack moves as one only where it is aligned.
    if (left > TILE && (ulong)keys % 16 == 0 && (ulong)values % 16 == 0) {
        UNROLL for (int row = 0; row < ROWS; row++) {
            own_keys[row] = *(global const KeyPack*)(keys + first + STEP(row * PACK));
            own[row] = *(global const ValuePack*)(values + first + STEP(row * PACK));
        }
        UNROLL for (int row = 0; row < ROWS; row++)
            next[row] = (keys + first)[STEP(row * PACK) + PACK];
    } else {
        // Past the end come keys that differ from the last one, and so end its run.
        const uint count = min(left, (ulong)TILE + 1);
        const KEY other = ~keys[count - 1];
        UNROLL for (int k = 0; k < ITEMS; k++) {
            const uint at = first + STEP(k);
            own_keys[k / PACK].items[k % PACK] = at < count ? keys[at] : other;
            own[k / PACK].items[k % PACK] = at < count ? values[at] : nothing;
            if (k % PACK == PACK - 1) next[k / PACK] = at + 1 < count ? keys[at + 1] : other;
        }
    }
    // Memory stays busy with a later tile while this one waits.
    const uint ahead = tiles_ahead * TILE;
    if (ahead > 0 && ahead + TILE <= left) {
        group_prefetch((ulong)(keys + ahead), TILE * sizeof(KEY));
        group_prefetch((ulong)(values + ahead), TILE * sizeof(VALUE));
    }

    // Each warp stages the runs that end in its rows.
    uint count = 0;
    VALUE carry = nothing;
    UNROLL for (int row = 0; row < ROWS; row++) {
        const KEY* pack_keys = own_keys[row].items;
        VALUE* pack = own[row].items;
        uint ends = 0;
        UNROLL for (int j = 0; j < PACK; j++)
            ends |= (uint)(pack_keys[j] != (j + 1 < PACK ? pack_keys[j + 1] : next[row])) << j;
        SCAN_IN_FOURS(ADD_UNLESS_ENDED, pack, 0, 1, PACK);
        const uint ending_lanes = warp_ballot(ends != 0);
        VALUE tail = join_tails(ends >> (PACK - 1) ? nothing : pack[PACK - 1], ending_lanes);
        if (ending_lanes << (31 - LANE) == 0) tail = ADD(carry, tail);
        if (ending_lanes != 0) {
            VALUE before = sum_from_lane(tail, LANE - 1);
            if (LANE == 0) before = carry;
            const uint through = count + warp_inclusive_scan(popcount(ends));
            uint place = stage + through - popcount(ends);
            UNROLL for (int j = 0; j < PACK; j++) {
                if (ends >> j & 1) {
                    staged_keys[place] = pack_keys[j];
                    staged_sums[place++] = ADD(before, pack[j]);
                    before = nothing;
                }
            }
            count = word_from_lane(through, 31);
        }
        carry = sum_from_lane(tail, 31);
    }
    if (LANE == 0) {
        counts_of_warps[WARP] = count;
        tails_of_warps[WARP] = carry;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint of_warp = LANE < WARPS ? counts_of_warps[LANE] : 0;
    const uint through = warp_inclusive_scan(of_warp), total = word_from_lane(through, WARPS - 1);
    const VALUE tail = join_tails(tails_of_warps[LANE % WARPS], warp_ballot(of_warp != 0));
    carry = sum_from_lane(tail, WARP - 1);
    if (LANE == 0 && WARP > 0 && count > 0) staged_sums[stage] = ADD(carry, staged_sums[stage]);
    const uint before = look_back(posts, tile, epoch, total, 0, of_levels);
    const uint place = before + word_from_lane(through, WARP) - count;
    const uint stored = min((ulong)count, sub_sat(room, (ulong)place));
    for (uint run = LANE; run < stored; run += 32) {
        unique_keys[place + run] = staged_keys[stage + run];
        sums[place + run] = staged_sums[stage + run];
    }
    if (get_local_id(0) == WARPS - 1) {
        owners[tile] = before + total;
        tails[tile] = tail;
        if (left <= TILE) *runs = before + total;
    }
}
