// Sorts a tile by one digit in local memory, stably, with no warp operations.
//
// The work-items form rows of 16. A row takes an unbroken part of the tile, 16 keys a round, and
// has a counter for each digit. Each work-item adds one to the low half of its key's counter, and a
// bit of its own to the high half. The change then shows which others had the same digit.

#define ROW (GROUP < 16 ? GROUP : 16)
#define ROWS (GROUP / ROW)

// Where in the tile a work-item's key `j` comes from.
#define OWN(j) ((uint)get_local_id(0) / ROW * ROW * ITEMS + (uint)get_local_id(0) % ROW + (j) * ROW)

// Each work-item looks after this many neighbouring digits, or none.
#define SHARE ((DIGITS + GROUP - 1) / GROUP)
#define FOR_OWN_DIGITS(k, digit)                                                                   \
    for (uint k = 0, digit = get_local_id(0) * SHARE; k < SHARE; k++, digit++)                     \
        if (GROUP <= DIGITS || digit < DIGITS)

typedef struct {
    union {
        uint counters[ROWS * DIGITS];
        KEY keys[TILE];
    } stage;
    ushort origins[WORDS > 0 ? TILE : 2];
    // By digit: what turns a place in the sorted tile into a place in the output.
    uint offsets[DIGITS];
    uint scratch[GROUP_SLOTS];
} Tile;

// Replaces each counter with the first place for its row and digit, and advances `next`.
INLINE void place_digits(local Tile* tile, uint* next) {
    READ_ONCE local uint* counters = tile->stage.counters;
    uint total = 0;
    FOR_OWN_DIGITS(k, digit) {
        UNROLL for (uint row = 0; row < ROWS; row++) total += counters[row * DIGITS + digit];
    }
    uint place = group_exclusive_scan(total & 0xffff, 0, tile->scratch);
    FOR_OWN_DIGITS(k, digit) {
        const uint start = place;
        UNROLL for (uint row = 0; row < ROWS; row++) {
            const uint count = counters[row * DIGITS + digit] & 0xffff;
            counters[row * DIGITS + digit] = place;
            place += count;
        }
        tile->offsets[digit] = next[k] - start;
        next[k] += place - start;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Stages `keys` in order, and `origins` beside them. `next` has the output's next place for each
// of the work-item's own digits. A barrier must come before `tile` is used again.
INLINE void sort_tile(local Tile* tile, const KEY* keys, const uint* origins, uint4 pass,
                      uint* next) {
    const uint id = get_local_id(0), own_bit = 0x10000u << id % ROW;
    UNROLL for (uint j = 0; j < DIGITS / ROW; j++) tile->stage.counters[id + j * GROUP] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    READ_ONCE local uint* row = tile->stage.counters + id / ROW * DIGITS;
    uint places[ITEMS];
    UNROLL for (uint j = 0; j < ITEMS; j++) {
        READ_ONCE local uint* counter = row + digit_of(keys[j], pass);
        const uint before = *counter;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(counter, own_bit + 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        places[j] = (before & 0xffff) + popcount((*counter - before) & (own_bit - 0x10000u));
    }
    place_digits(tile, next);
    UNROLL for (uint j = 0; j < ITEMS; j++) places[j] += row[digit_of(keys[j], pass)];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint j = 0; j < ITEMS; j++) {
        tile->stage.keys[places[j]] = keys[j];
        if (WORDS > 0) tile->origins[places[j]] = origins[j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
