// Warps and signals between groups, in inline PTX. All 32 lanes must make each warp call.

#define WARPS (GROUP / 32)
#define LANE ((uint)get_local_id(0) % 32)
#define WARP ((uint)get_local_id(0) / 32)

INLINE uint word_from_below(uint word, uint distance) {
    __asm__ volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(word) : "r"(distance));
    return word;
}

INLINE uint word_from_lane(uint word, uint lane) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
    return word;
}

// One bit for each lane whose `vote` is true.
INLINE uint warp_ballot(bool vote) {
    uint lanes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                     : "=r"(lanes)
                     : "r"((uint)vote));
    return lanes;
}

INLINE void warp_barrier(void) { __asm__ volatile("bar.warp.sync -1;" : : : "memory"); }

INLINE void device_fence(void) { __asm__ volatile("membar.gl;" : : : "memory"); }

// Asks for the `bytes` from `address` on to be brought into the L2 cache.
INLINE void group_prefetch(ulong address, uint bytes) {
    for (uint at = get_local_id(0) * 128; at < bytes; at += GROUP * 128)
        __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(address + at));
}

// Numbers the groups in the order in which they ask. The last one leaves `counter` at zero again.
// A group that waits only for lower numbers waits only for groups that are already running.
INLINE uint take_ticket(global uint* counter) {
    uint ticket;
    __asm__ volatile("atom.global.inc.u32 %0, [%1], %2;"
                     : "=r"(ticket)
                     : "l"((ulong)counter), "r"((uint)get_num_groups(0) - 1)
                     : "memory");
    return ticket;
}

// True in one group, which can then read what all the others wrote before their calls.
INLINE bool is_last_to_finish(global uint* counter, local uint* answer) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        device_fence();
        *answer = take_ticket(counter) == get_num_groups(0) - 1;
        device_fence();
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return *answer;
}

// A wait takes a few polls. One that takes a minute's worth fails the launch, and frees the GPU.
INLINE void count_poll(uint* polls) {
    if (++*polls == 1u << 27) __asm__ volatile("trap;");
}

// The rest works on values of type T, with COMBINE.

#define T_WORDS ((sizeof(T) + 3) / 4)

typedef union {
    T value;
    uint words[T_WORDS];
} ValueWords;

INLINE ValueWords words_of(T value) {
    ValueWords split;
    split.words[T_WORDS - 1] = 0;
    split.value = value;
    return split;
}

INLINE T value_from_below(T value, uint distance) {
    ValueWords split = words_of(value);
    UNROLL for (int w = 0; w < T_WORDS; w++)
        split.words[w] = word_from_below(split.words[w], distance);
    return split.value;
}

INLINE T value_from_lane(T value, uint lane) {
    ValueWords split = words_of(value);
    UNROLL for (int w = 0; w < T_WORDS; w++) split.words[w] = word_from_lane(split.words[w], lane);
    return split.value;
}

INLINE T warp_inclusive_scan(T value) {
    UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
        const T below = value_from_below(value, distance);
        if (LANE >= distance) value = COMBINE(below, value);
    }
    return value;
}

// The first warp gets the group's total. A barrier must come before `scratch` is used again.
INLINE T total_by_warps(T value, local T* scratch) {
    value = warp_inclusive_scan(value);
    if (LANE == 31) scratch[WARP] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (WARP == 0) value = value_from_lane(warp_inclusive_scan(scratch[LANE % WARPS]), WARPS - 1);
    return value;
}
