// What every program starts with. The host has defined GROUP, the work-items in a group, and
// ITEMS, the elements that each takes at a time. Together they make a tile, and a group works
// through one chunk of whole tiles. GROUP is a power of two.

#define TILE (GROUP * ITEMS)

#define KERNEL kernel __attribute__((reqd_work_group_size(LAUNCHED, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

// A driver that needs larger groups than GROUP gets spare work-items.
#if LAUNCHED > GROUP
#define RETURN_IF_SPARE if (get_local_id(0) >= GROUP) return
#else
#define RETURN_IF_SPARE
#endif

#define CHUNK_START(chunk) ((ulong)get_group_id(0) * (chunk))
#define CHUNK_END(chunk, n) min(CHUNK_START(chunk) + (chunk), (ulong)(n))

// Scans `count` values in place, `stride` apart from `first` on. `step(values, from, to)` combines
// an earlier one into a later one. Going in fours rounds less than a running total does.
#define SCAN_IN_FOURS(step, values, first, stride, count)                                          \
    do {                                                                                           \
        UNROLL for (int j = 1; j < (count); j++)                                                   \
            if (j % 4 > 0) step(values, (first) + (j - 1) * (stride), (first) + j * (stride));     \
        UNROLL for (int j = 4; j < (count); j++)                                                   \
            step(values, (first) + (j - j % 4 - 1) * (stride), (first) + j * (stride));            \
    } while (0)

// A step for sums of segments, which start again after each value whose bit is set in `ends`.
#define ADD_UNLESS_ENDED(own, from, to)                                                            \
    own[to] = ends & ((1u << (to)) - (1u << (from))) ? own[to] : ADD(own[from], own[to])

// For a scan across the group, each work-item has a slot in local memory. A gap after each run of
// slots spreads the runs over the banks.
#define RUN (GROUP < 16 ? GROUP : 16)
#define SLOT(id) ((id) + (id) / RUN)
#define GROUP_SLOTS (SLOT(GROUP - 1) + 1)

// Scans each run, and then the runs' last slots, which so hold everything through themselves.
#define SCAN_RUNS(step, slots)                                                                     \
    do {                                                                                           \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        const uint run = get_local_id(0);                                                          \
        if (run < GROUP / RUN) SCAN_IN_FOURS(step, slots, run * (RUN + 1), 1, RUN);                \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (run == 0) SCAN_IN_FOURS(step, slots, RUN - 1, RUN + 1, GROUP / RUN);                   \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
    } while (0)
