// A stamp is, from the top: the barriers passed, the sub-group barriers since the last of them, the
// group, and the work-item within it. `layout` has the bits of the last, the last two, and the second.

constant ulong CLINCH_MARK = 1023UL << 14;
enum { CLINCH_WRITE, CLINCH_READ, CLINCH_ATOMIC, CLINCH_VOLATILE };

// How far from `stamp` a cell's accesses were, unless a barrier orders them before it: 1 within the
// sub-group, 2 within the group, 3 beyond. Otherwise 0.
INLINE uint clinch_spread(ulong cell, ulong stamp, uint layout) {
    uint local_bits = layout & 63, item_bits = layout >> 8 & 63;
    ulong apart = cell >> 24 ^ stamp, local_mask = (1UL << local_bits) - 1;
    bool is_near = (uint)(cell >> 24 & local_mask) / LANES == (uint)(stamp & local_mask) / LANES;
    uint spread = (apart & ((1UL << item_bits) - 1)) >> local_bits ? 3 : !(apart & local_mask) ? 0 : is_near ? 1 : 2;
    spread = cell ? max(spread, (uint)(cell >> 12 & 3)) : 0;
    if (spread == 3) return 3;
    return apart >> item_bits >> (layout >> 16) || (spread == 1 && apart >> item_bits) ? 0 : spread;
}

INLINE void clinch_start_stamps(STATE, uint site) {
    ulong items = SIZE(0) * SIZE(1) * SIZE(2), groups = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
    ulong me = (get_local_id(2) * SIZE(1) + get_local_id(1)) * SIZE(0) + get_local_id(0);
    uint local_bits = 64 - clz(items - 1), item_bits = local_bits + 64 - clz(groups - 1);
    if (item_bits > 38) clinch_warn(clinch, site, 0, 0), item_bits = 38;
    uint sub_bits = SUB_BITS;
    clinch->layout = local_bits | item_bits << 8 | sub_bits << 16;
    clinch->group_mask = ~((1UL << local_bits) - 1) & ~(((1UL << sub_bits) - 1) << item_bits);
    clinch->stamp_local = clinch->stamp_global = 1UL << item_bits << sub_bits | clinch_group() << local_bits | me;
}

INLINE ulong clinch_next_stamp(STATE, uint site, ulong stamp, bool is_whole_group) {
    uint item_bits = clinch->layout >> 8 & 63, round_bits = item_bits + (clinch->layout >> 16);
    ulong next = is_whole_group ? ((stamp >> round_bits) + 1) << round_bits | (stamp & ((1UL << item_bits) - 1)) : stamp + (1UL << item_bits);
    if (next >> 40 || (!is_whole_group && (next ^ stamp) >> round_bits)) clinch_warn(clinch, site, 0, 0);
    return next;
}

// A barrier orders only the memory that its flags name.
INLINE void clinch_pass(STATE, uint site, uint flags, bool is_whole_group) {
    if (flags & CLK_LOCAL_MEM_FENCE) clinch->stamp_local = clinch_next_stamp(clinch, site, clinch->stamp_local, is_whole_group);
    if (flags & CLK_GLOBAL_MEM_FENCE) clinch->stamp_global = clinch_next_stamp(clinch, site, clinch->stamp_global, is_whole_group);
}

// Writes the other work-item's global ids, then its site with what is known of it.
INLINE void clinch_report_other(STATE, volatile global uint* detail) {
    uint local_bits = clinch->layout & 63, item_bits = clinch->layout >> 8 & 63;
    ulong item_mask = (1UL << item_bits) - 1, local_mask = (1UL << local_bits) - 1;
    ulong item = clinch->other >> 24 & item_mask, me = clinch->stamp_local & item_mask, second = clinch->other >> 14 & 1023;
    uint spread = clinch->other >> 12 & 3;
    bool is_own = item == me || (spread == 3 && item >> local_bits == me >> local_bits);
    if (is_own && spread < 3) item = (item & ~local_mask) | ((second - 1) & local_mask);
    bool is_group = spread < 3 && item >> local_bits == me >> local_bits;
    detail[3] = (clinch->other & 4095) | (is_group ? SAME_GROUP : 0) | (is_group && (item ^ me) >> 5 == 0 ? SAME_WARP : 0)
        | (is_own ? SECOND : 0) | (is_own && (spread == 3 || !second || second == 1023 || item == me) ? UNNAMED : 0);
    ulong group = item >> local_bits, within = item & local_mask;
    // No loop: PoCL 7 can fail to link a query whose dimension is a variable.
    detail[0] = get_global_offset(0) + group % get_num_groups(0) * SIZE(0) + within % SIZE(0);
    group /= get_num_groups(0), within /= SIZE(0);
    detail[1] = get_global_offset(1) + group % get_num_groups(1) * SIZE(1) + within % SIZE(1);
    detail[2] = get_global_offset(2) + group / get_num_groups(1) % get_num_groups(2) * SIZE(2) + within / SIZE(1) % SIZE(2);
}
