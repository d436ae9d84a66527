// The later launches that segments.cl describes, shaped for GPUs. A chunk is one tile. It is staged
// in local memory, where each work-item gets neighbouring values. ITEMS is odd, and at most 31.

typedef struct {
    VALUE staged[TILE];
    // For each work-item, a bit for each of its values that ends a segment.
    uint ends[GROUP];
    // What is scanned across the group: how many segments end, and the sum after the last of them.
    uint counts[GROUP_SLOTS];
    VALUE tails[GROUP_SLOTS];
} Tile;

#define TILE_COUNT(tile) (tile).counts[GROUP_SLOTS - 1]
#define TILE_TAIL(tile) (tile).tails[GROUP_SLOTS - 1]

INLINE uint lowest_bit(uint bits) { return popcount(~bits & (bits - 1)); }

INLINE void clear_ends(local Tile* tile) {
    tile->ends[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

// A value's word of `ends`, and its bit. With `%`, LLVM makes an instruction that Oclgrind lacks.
INLINE uint2 end_of(uint at) {
    const uint word = at / ITEMS;
    return (uint2)(word, 1u << (at - word * ITEMS));
}

INLINE void mark_end(local Tile* tile, uint at) {
    const uint2 end = end_of(at);
    atomic_or(tile->ends + end.x, end.y);
}

INLINE void stage_values(local Tile* tile, global const VALUE* values, uint count, VALUE nothing) {
    VALUE loaded[ITEMS];
    UNROLL for (uint j = 0; j < ITEMS; j++) {
        const uint at = get_local_id(0) + j * GROUP;
        loaded[j] = nothing;
        if (at < count) loaded[j] = values[at];
    }
    UNROLL for (uint j = 0; j < ITEMS; j++) tile->staged[get_local_id(0) + j * GROUP] = loaded[j];
}

#define JOIN_SLOTS(tile, from, to)                                                                 \
    do {                                                                                           \
        const VALUE earlier = tile->tails[from], later = tile->tails[to];                          \
        const uint count = tile->counts[to];                                                       \
        tile->tails[to] = count > 0 ? later : ADD(earlier, later);                                 \
        tile->counts[to] = tile->counts[from] + count;                                             \
    } while (0)

// Replaces each value that ends a segment with the segment's sum within the tile. Gives how many
// segments end before this work-item's values. A barrier must come before the sums are read.
INLINE uint sum_tile(local Tile* tile, VALUE nothing) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint id = get_local_id(0);
    uint ends = tile->ends[id];
    VALUE own[ITEMS];
    UNROLL for (int j = 0; j < ITEMS; j++) own[j] = tile->staged[id * ITEMS + j];
    SCAN_IN_FOURS(ADD_UNLESS_ENDED, own, 0, 1, ITEMS);
    if (ends != 0) {
        UNROLL for (int j = 0; j < ITEMS; j++) tile->staged[id * ITEMS + j] = own[j];
    }
    tile->counts[SLOT(id)] = popcount(ends);
    tile->tails[SLOT(id)] = ends >> (ITEMS - 1) ? nothing : own[ITEMS - 1];
    SCAN_RUNS(JOIN_SLOTS, tile);

    uint ended = 0;
    VALUE carry = nothing;
    if (id >= RUN) {
        ended = tile->counts[SLOT(id - id % RUN - 1)];
        carry = tile->tails[SLOT(id - id % RUN - 1)];
    }
    if (id % RUN > 0) {
        const uint count = tile->counts[SLOT(id - 1)];
        const VALUE tail = tile->tails[SLOT(id - 1)];
        ended += count;
        carry = count > 0 ? tail : ADD(carry, tail);
    }
    if (ends != 0) {
        local VALUE* first_sum = tile->staged + id * ITEMS + lowest_bit(ends);
        *first_sum = ADD(carry, *first_sum);
    }
    return ended;
}

// Marks where a key differs from the next. `after` keys follow the tile's first.
#define MARK_CHANGES(tile, Key, keys, after)                                                       \
    do {                                                                                           \
        const uint compared = min((ulong)(after), (ulong)TILE);                                    \
        uint changes = 0;                                                                          \
        UNROLL for (uint j = 0; j < ITEMS; j++) {                                                  \
            const uint at = get_local_id(0) + j * GROUP;                                           \
            const Key key = (keys)[min(at, compared)], next = (keys)[min(at + 1, compared)];       \
            changes |= (uint)(key != next) << j;                                                   \
        }                                                                                          \
        for (; changes != 0; changes &= changes - 1)                                               \
            mark_end(tile, get_local_id(0) + lowest_bit(changes) * GROUP);                         \
    } while (0)

/// Takes the `count` tails from `first` on, and stores its own after them.
/// @clinch len(owners) >= first + count + num_groups, len(tails) >= first + count + num_groups
/// @clinch len(sums) >= room, chunk == TILE
KERNEL add_tails(global ulong* owners, global VALUE* tails, ulong first, ulong count, ulong chunk,
                 VALUE nothing, global VALUE* sums, ulong room) {
    local Tile tile;
    const uint id = get_local_id(0);
    const ulong start = first + CHUNK_START(TILE), left = first + count - start;
    clear_ends(&tile);
    stage_values(&tile, tails + start, min(left, (ulong)TILE), nothing);
    MARK_CHANGES(&tile, ulong, owners + start, left - 1);
    sum_tile(&tile, nothing);
    barrier(CLK_LOCAL_MEM_FENCE);

    // All the loads come before the stores, which they could not pass.
    ulong owned[ITEMS];
    VALUE added[ITEMS];
    UNROLL for (uint j = 0; j < ITEMS; j++) {
        const uint at = id + j * GROUP;
        const uint2 end = end_of(at);
        owned[j] = tile.ends[end.x] & end.y ? owners[start + at] : room;
        added[j] = owned[j] < room ? sums[owned[j]] : nothing;
    }
    UNROLL for (uint j = 0; j < ITEMS; j++)
        if (owned[j] < room) sums[owned[j]] = ADD(tile.staged[id + j * GROUP], added[j]);
    if (id == 0) {
        owners[first + count + get_group_id(0)] = owners[start + min(left - 1, (ulong)TILE)];
        tails[first + count + get_group_id(0)] = TILE_TAIL(tile);
    }
}

#ifdef KEY

/// @clinch len(keys) >= n, len(values) >= n, len(unique_keys) >= room, len(sums) >= room
/// @clinch len(owners) >= num_groups, len(tails) >= num_groups, len(runs) >= 1, chunk == TILE
/// @clinch len(firsts) >= num_groups
KERNEL sum_runs(global const KEY* keys, global const VALUE* values, ulong n, ulong chunk,
                VALUE nothing, global KEY* unique_keys, global VALUE* sums, ulong room,
                global ulong* owners, global VALUE* tails, global uint* runs,
                global const uint* firsts) {
    local Tile tile;
    local ushort places[TILE];
    const uint id = get_local_id(0), number = get_group_id(0);
    clear_ends(&tile);
    const ulong start = (ulong)number * TILE, left = n - start;
    keys += start;
    MARK_CHANGES(&tile, KEY, keys, left - 1);
    if (id == 0 && left <= TILE) mark_end(&tile, left - 1);
    stage_values(&tile, values + start, min(left, (ulong)TILE), nothing);
    uint ended = sum_tile(&tile, nothing);
    for (uint ends = tile.ends[id]; ends != 0; ends &= ends - 1)
        places[ended++] = id * ITEMS + lowest_bit(ends);
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint first = firsts[number];
    const uint count = TILE_COUNT(tile), stored = min((ulong)count, sub_sat(room, (ulong)first));
    for (uint run = id; run < stored; run += 4 * GROUP) {
        KEY own[4];
        UNROLL for (uint j = 0; j < 4; j++) own[j] = keys[places[min(run + j * GROUP, stored - 1)]];
        UNROLL for (uint j = 0; j < 4; j++) {
            const uint at = run + j * GROUP;
            if (at < stored) {
                unique_keys[first + at] = own[j];
                sums[first + at] = tile.staged[places[at]];
            }
        }
    }
    if (id == 0) {
        owners[number] = first + count;
        tails[number] = TILE_TAIL(tile);
        if (left <= TILE) *runs = first + count;
    }
}

#elif defined INDEX

/// @clinch len(starts) > segments, len(sums) >= segments, len(firsts) > num_groups, chunk == TILE
/// @clinch len(owners) >= num_groups, len(tails) >= num_groups, len(is_invalid) >= 1
KERNEL sum_segments(global const VALUE* values, global const INDEX* starts, ulong segments,
                    ulong chunk, VALUE nothing, global VALUE* sums, global ulong* owners,
                    global VALUE* tails, global const ulong* firsts, global const uint* is_invalid) {
    local Tile tile;
    const uint id = get_local_id(0);
    const size_t group = get_group_id(0);
    const bool is_valid = !*is_invalid;
    const ulong first = firsts[group], last = firsts[group + 1];
    const ulong from = VALUES_BEFORE(CHUNK_START(TILE), first);
    const uint count = is_valid ? VALUES_BEFORE(CHUNK_START(TILE) + TILE, last) - from : 0;
    const uint marks = is_valid ? last - first : 0;
    if (id == 0) owners[group] = is_valid ? last : 0;
    // A tile inside one segment needs no staging. PoCL 7 miscompiles this with an early return.
    if (count == TILE) {
        VALUE nodes[2 * ITEMS];
        UNROLL for (int j = 0; j < ITEMS; j++) nodes[ITEMS + j] = (values + from + id)[j * GROUP];
        FOLD(nodes, ITEMS);
        group_total(nodes[1], tile.tails);
    } else {
        clear_ends(&tile);
        stage_values(&tile, values + (is_valid ? from : 0), count, nothing);
        for (uint mark = id; mark < marks; mark += GROUP) {
            const uint end = START(first + mark + 1) - from;
            if (end > 0) mark_end(&tile, end - 1);
        }
        sum_tile(&tile, nothing);
        barrier(CLK_LOCAL_MEM_FENCE);

        for (uint mark = id; mark < marks; mark += GROUP) {
            const ulong end = START(first + mark + 1);
            VALUE sum = nothing;
            if (end > from) sum = tile.staged[end - from - 1];
            sums[first + mark] = end == START(first + mark) ? (VALUE)(0) : sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0) tails[group] = TILE_TAIL(tile);
}

#endif
