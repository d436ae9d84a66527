// One pass of the one-sweep radix sort. Each group sorts one tile by a digit in local memory, and
// learns by look-back, digit by digit, how many keys the tiles before it hold.
//
// With each key goes a value of WORDS (perhaps none) of type WORD. STAGED is the wider of KEY and
// WORD. GROUP is DIGITS, and each work-item looks after one digit.

// A POST is a count under a two-bit tag. Odd and even passes use different tags, so that what the
// previous pass left reads as not yet posted, as do the zeros before the first.
#define TAG_SHIFT (8 * sizeof(POST) - 2)
#define TOTAL_TAG(pass) ((pass) % 2 ? 3 : 1)
#define THROUGH_TAG(pass) ((pass) % 2 ? 0 : 2)
#define TAGGED(tag, count) ((POST)(tag) << TAG_SHIFT | (count))

// Where this tile's first key with the digit goes. `post` is the tile's own post for that digit.
INLINE uint look_back(volatile global POST* post, uint pass) {
    uint before = 0, polls = 0;
    for (post -= DIGITS;;) {
        const POST word = *post;
        const uint tag = word >> TAG_SHIFT, count = word << 2 >> 2;
        if (tag == THROUGH_TAG(pass)) return before + count;
        if (tag == TOTAL_TAG(pass)) {
            before += count;
            post -= DIGITS;
        }
        count_poll(&polls);
    }
}

// The lanes that have this lane's digit. Eight ballots are faster than `match.any`.
INLINE uint lanes_with(uint digit) {
    uint peers = ~0u;
    UNROLL for (int bit = 0; bit < 8; bit++) {
        uint agreeing;
        __asm__ volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                         "vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                         : "=r"(agreeing)
                         : "r"(digit), "r"(1 << bit));
        peers &= agreeing;
    }
    return peers;
}

// Gives each lane the next place for its digit, in the order of the lanes.
INLINE uint claim_place(local uint* next, uint digit) {
    const uint peers = lanes_with(digit);
    const uint place = next[digit] + popcount(peers & ((1u << LANE) - 1));
    warp_barrier();
    if (peers >> LANE == 1) next[digit] = place + 1;
    warp_barrier();
    return place;
}

// Packs `field` into `word`. In plain C the compiler would undo the packing.
INLINE uint with_bits(uint word, uint field, uint bit, uint bits) {
    __asm__("bfi.b32 %0, %1, %0, %2, %3;" : "+r"(word) : "r"(field), "r"(bit), "r"(bits));
    return word;
}

typedef struct {
    STAGED staged[TILE];
    // By warp and digit: first a count, then the next place in the sorted tile.
    uint next[WARPS * DIGITS];
    // By digit: what turns a place in the sorted tile into a place in the output.
    uint offsets[DIGITS];
    uint of_warps[DIGITS / 32];
    uint tile;
    // Reading the shift again stops the compiler from keeping every digit in a register.
    uint shift;
    // Whether some digit's keys would not fit in RUN_ROWS.
    uint has_long_run;
} Shared;

// A digit's keys are a run in the output, of about ITEMS if the digits are random. Where one warp
// writes a whole run, in rows that start on a sector, an H100 sorts a tenth faster. That does not hold
// for narrow keys, and a long run is better shared out, so those tiles are written by position.
#define MAY_WRITE_RUNS (sizeof(KEY) >= 4 && sizeof(KEY) == sizeof(STAGED))
#define RUN_ROWS (ITEMS / 32 + 2)
#define SKEW(place) ((place) % 8)

// Does `write` for each key of this warp's 32 digits: `at` in the sorted tile, and `place` in the output.
#define FOR_EACH_IN_RUNS(write)                                                                    \
    _Pragma("unroll 8") for (uint digit = 0; digit < 32; digit++) {                                \
        const uint run = word_from_lane(start | total << 16, digit);                               \
        const uint first_place = word_from_lane(before, digit);                                    \
        UNROLL for (uint row = 0; row < RUN_ROWS; row++) {                                         \
            const uint i = row * 32 + LANE - SKEW(first_place);                                    \
            const uint at = (ushort)run + i, place = first_place + i;                              \
            if (i < run >> 16) write;                                                              \
        }                                                                                          \
    }

// Turns the counts into places, and posts the tile's totals. Gives the digit's first place.
INLINE uint place_digits(local Shared* shared, volatile global POST* post, uint pass, uint* total) {
    const uint id = get_local_id(0);
    uint in_earlier_warps[WARPS];
    *total = 0;
    UNROLL for (int warp = 0; warp < WARPS; warp++) {
        in_earlier_warps[warp] = *total;
        *total += shared->next[warp * DIGITS + id];
    }
    if (shared->tile > 0) *post = TAGGED(TOTAL_TAG(pass), *total);
    uint start = warp_inclusive_scan(*total);
    if (LANE == 31) shared->of_warps[WARP] = start;
    start -= *total;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint warp = 0; warp < WARPS - 1; warp++)
        if (warp < WARP) start += shared->of_warps[warp];
    UNROLL for (int warp = 0; warp < WARPS; warp++)
        shared->next[warp * DIGITS + id] = start + in_earlier_warps[warp];
    barrier(CLK_LOCAL_MEM_FENCE);
    return start;
}

#define DIGIT(key) ((uint)((key) >> shift) & mask)
#define IS_REAL(at) (is_full || (at) < count)

// The last tile is padded with keys that sort last, and no tile reads its posts.
INLINE void sort_tile(bool is_full, uint count, global const KEY* keys, global KEY* sorted_keys,
                      global const WORD* values, global WORD* sorted_values, uint pass, uint shift,
                      uint mask, global const uint* starts, volatile global POST* post,
                      local Shared* shared) {
    const uint id = get_local_id(0), first = WARP * 32 * ITEMS + LANE;
    local uint* next = shared->next + WARP * DIGITS;
    local KEY* staged_keys = (local KEY*)shared->staged;
    KEY own[ITEMS];
    keys += first;
    UNROLL for (int j = 0; j < ITEMS; j++)
        own[j] = IS_REAL(first + j * 32) ? to_ordered(keys[j * 32]) : ~(KEY)0;
    UNROLL for (int j = 0; j < ITEMS; j++) atomic_add(next + DIGIT(own[j]), 1);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint total;
    const uint start = place_digits(shared, post, pass, &total);
    // The values need the places and digits again. They are packed, to save registers.
    uint places[(ITEMS + 1) / 2] = {0}, digits[(ITEMS + 3) / 4] = {0};
    shift = shared->shift;
    UNROLL for (int j = 0; j < ITEMS; j++) {
        const uint place = claim_place(next, DIGIT(own[j]));
        staged_keys[place] = own[j];
        places[j / 2] = with_bits(places[j / 2], place, j % 2 * 16, 16);
    }
    if (WORDS > 0) group_prefetch((ulong)values, count * WORDS * sizeof(WORD));
    const uint before = shared->tile > 0 ? look_back(post, pass) : starts[pass * DIGITS + id];
    *post = TAGGED(THROUGH_TAG(pass), before + total);
    shared->offsets[id] = before - start;
    if (MAY_WRITE_RUNS && SKEW(before) + total > RUN_ROWS * 32) shared->has_long_run = true;
    barrier(CLK_LOCAL_MEM_FENCE);

    const bool by_runs = MAY_WRITE_RUNS && is_full && !shared->has_long_run;
    if (by_runs) {
        FOR_EACH_IN_RUNS(sorted_keys[place] = from_ordered(staged_keys[at]))
    } else {
        UNROLL for (int j = 0; j < ITEMS; j++) {
            const uint at = id + j * GROUP;
            const KEY key = staged_keys[at];
            if (IS_REAL(at)) sorted_keys[shared->offsets[DIGIT(key)] + at] = from_ordered(key);
            digits[j / 4] = with_bits(digits[j / 4], DIGIT(key), j % 4 * 8, 8);
        }
    }

    local WORD* staged_words = (local WORD*)shared->staged;
    values += (ulong)first * WORDS;
    _Pragma("unroll 1") for (int w = 0; w < WORDS; w++) {
        WORD words[ITEMS];
        UNROLL for (int j = 0; j < ITEMS; j++)
            words[j] = IS_REAL(first + j * 32) ? values[(ulong)j * 32 * WORDS + w] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int j = 0; j < ITEMS; j++)
            staged_words[(ushort)(places[j / 2] >> j % 2 * 16)] = words[j];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (by_runs) {
            FOR_EACH_IN_RUNS(sorted_values[(ulong)place * WORDS + w] = staged_words[at])
            continue;
        }
        UNROLL for (int j = 0; j < ITEMS; j++) {
            const uint at = id + j * GROUP;
            const ulong place = shared->offsets[(uchar)(digits[j / 4] >> j % 4 * 8)] + at;
            if (IS_REAL(at)) sorted_values[place * WORDS + w] = staged_words[at];
        }
    }
}

/// @clinch len(keys) >= n, len(sorted_keys) >= n, len(starts) >= (pass + 1) * DIGITS
/// @clinch len(values) >= n * WORDS, len(sorted_values) >= n * WORDS, len(tickets) >= 1
/// @clinch len(posts) >= DIGITS * num_groups, num_groups == (n + TILE - 1) / TILE, mask < DIGITS
KERNEL sort_tiles(global const KEY* keys, global KEY* sorted_keys, global const WORD* values,
                  global WORD* sorted_values, ulong n, uint pass, uint shift, uint mask,
                  global const uint* starts, global POST* posts, global uint* tickets) {
    local Shared shared;
    const uint id = get_local_id(0);
    if (id == 0) {
        shared.tile = take_ticket(tickets);
        shared.shift = shift;
        shared.has_long_run = false;
    }
    UNROLL for (int j = 0; j < DIGITS / 32; j++) shared.next[id + j * GROUP] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const ulong start = (ulong)shared.tile * TILE;
    volatile global POST* post = posts + (ulong)shared.tile * DIGITS + id;
    keys += start;
    values += start * WORDS;
    // Two copies, so that whole tiles need no bounds checks.
    if (start + TILE <= n) {
        sort_tile(true, TILE, keys, sorted_keys, values, sorted_values, pass, shift, mask, starts,
                  post, &shared);
    } else {
        sort_tile(false, n - start, keys, sorted_keys, values, sorted_values, pass, shift, mask,
                  starts, post, &shared);
    }
}
