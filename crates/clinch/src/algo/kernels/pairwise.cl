// Ways to combine values of type T in a tree, whose rounding error grows with the logarithm of
// their number and not, as a running total's does, with the number.

// Combines `count` values from the second half of `nodes` into `nodes[1]`. They stay in order only
// if they are a power of two.
#define FOLD(nodes, count)                                                                         \
    UNROLL for (int j = (count) - 1; j >= 1; j--) nodes[j] = COMBINE(nodes[2 * j], nodes[2 * j + 1])

// A cascade takes any number of values, one at a time. Each level holds the total of up to four of
// the level below. A lone work-item takes far more values than one of a group.
#define LEVELS (GROUP == 1 ? 8 : 4)

typedef struct {
    T levels[LEVELS];
    uint count;
} Cascade;

INLINE void cascade_start(Cascade* cascade, T identity) {
    UNROLL for (int level = 0; level < LEVELS; level++) cascade->levels[level] = identity;
    cascade->count = 0;
}

INLINE void cascade_add(Cascade* cascade, T value, T identity) {
    T* levels = cascade->levels;
    levels[0] = COMBINE(levels[0], value);
    if (++cascade->count % 4 != 0) return;
    UNROLL for (int level = 1; level < LEVELS; level++) {
        if (cascade->count % (1 << 2 * level) == 0) {
            levels[level] = COMBINE(levels[level], levels[level - 1]);
            levels[level - 1] = identity;
        }
    }
}

INLINE T cascade_total(const Cascade* cascade) {
    T total = cascade->levels[0];
    UNROLL for (int level = 1; level < LEVELS; level++)
        total = COMBINE(cascade->levels[level], total);
    return total;
}

#define COMBINE_INTO(values, from, to) values[to] = COMBINE(values[from], values[to])

// Gives each work-item the combination of the values before its own. `scratch` has GROUP_SLOTS
// elements, and a barrier must come before it is used again.
INLINE T group_exclusive_scan(T value, T identity, local T* scratch) {
    const uint id = get_local_id(0);
    scratch[SLOT(id)] = value;
    SCAN_RUNS(COMBINE_INTO, scratch);
    T before = identity;
    if (id >= RUN) before = scratch[SLOT(id - id % RUN - 1)];
    if (id % RUN > 0) before = COMBINE(before, scratch[SLOT(id - 1)]);
    return before;
}

// Gives each work-item the combination of all the values. `scratch` is as above.
INLINE T group_total(T value, local T* scratch) {
#if GROUP > 1
    scratch[SLOT(get_local_id(0))] = value;
    SCAN_RUNS(COMBINE_INTO, scratch);
    value = scratch[GROUP_SLOTS - 1];
#endif
    return value;
}
