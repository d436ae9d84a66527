// Races in SPACE memory. A granule has a cell for its last plain write, one for its reads and perhaps
// one for its atomics. A cell is, from the top: a stamp of 40 bits, a mark of 10, a spread of 2 and a
// site of 12. An access first enters its own cell and then looks at the others, so that of two
// accesses at least one sees the other, in whatever order they run.

// Enters an access of this kind, and returns a cell that it races with, or 0.
__attribute__((noinline)) ulong clinch_meet_SPACE(volatile SPACE ulong* cells, uint count, uint kind, ulong mine, uint layout) {
    ulong stamp = mine >> 24, seen = kind < count ? cells[kind] : 0;
    while (kind < count) {
        ulong spread = clinch_spread(seen, stamp, layout), next = mine | spread << 12;
        bool is_same_value = (mine & CLINCH_MARK) && !((mine ^ seen) & CLINCH_MARK);
        if (kind == CLINCH_WRITE && spread && !is_same_value) return seen;
        if (kind == CLINCH_WRITE && seen >> 24 == stamp && !is_same_value) next &= ~CLINCH_MARK;
        if (spread && spread == (seen >> 12 & 3) && (spread == 3 || (seen ^ mine) >> 24 >> (layout >> 8 & 63) == 0)) break;
        // The mark of a shared read or atomic names a second work-item.
        if (kind != CLINCH_WRITE && spread && spread < 3) next |= min((seen >> 24 & ((1UL << (layout & 63)) - 1)) + 1, 1023UL) << 14;
        ulong before = atom_cmpxchg(cells + kind, seen, next);
        if (before == seen) break;
        seen = before;
    }
    for (uint other = 0; other < count; other++) {
        // A volatile read is how OpenCL C 1.2 reads atomically.
        if (other == kind || (kind >= count && other != CLINCH_WRITE)) continue;
        seen = cells[other];
        if (clinch_spread(seen, stamp, layout)) return seen;
    }
    return 0;
}

INLINE bool clinch_race_SPACE(STATE, uint site, uint array, ulong offset, ulong bytes, uint kind, private const uchar* value) {
    volatile SPACE ulong* cells = 0;
    ulong covered = 0;
    uint shift = 0, count = 2;
    switch (array >> 2) {
        CASES
    }
    if (kind == CLINCH_VOLATILE && count == 2) kind = CLINCH_READ;
    for (ulong done = 0; done < bytes; done += 1 << shift) {
        if (offset + done >= covered) break;
        volatile SPACE ulong* own = cells + ((offset + done) >> shift) * count;
        ulong mine = clinch->stamp_ORDER << 24 | (site < 4096 ? site : 0);
        if (kind == CLINCH_READ || kind == CLINCH_ATOMIC) {
            // Most reads find that the cell says all that they would add.
            ulong seen = own[kind], apart = (seen ^ mine) >> 24;
            uint spread = seen >> 12 & 3;
            if (!apart || spread == 3 || (spread == 2 && !(apart & clinch->group_mask))) continue;
        } else if (value) {
            uint hash = 0;
            for (uint i = 0; i < 1 << shift; i++) hash = (hash + value[done + i] + 1) * 0x9E3779B1u;
            mine |= (ulong)max(hash >> 22, 1u) << 14;
        }
        ulong other = clinch_meet_SPACE(own, count, kind, mine, clinch->layout);
        if (other && !clinch->site) clinch->other = other, clinch_warn(clinch, site, offset + done, array);
    }
    return true;
}
