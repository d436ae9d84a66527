// Notes a fault that left memory alone, and so need not end any loop soon.
INLINE void clinch_warn(STATE, uint site, ulong at, uint array) {
    if (!clinch->site) clinch->site = site, clinch->at = at, clinch->array = array, clinch->spins = -(1 << 26);
}

// A copy of what is unset gets a mark that stands for the read's site. Its use is reported as that
// read if this work-item still knows of it, and else where it is, with the top bit of `at`.
INLINE void clinch_meet_unset(STATE, uint site, ulong at, uint array, uint mark, bool is_copied) {
    bool is_known = clinch->copied_site && mark == 1 + clinch->copied_site % 254;
    if (is_copied && !mark) clinch->copied_site = site, clinch->copied_at = at, clinch->copied_array = array;
    if (is_copied) clinch->mark = mark ? mark : 1 + site % 254;
    else if (is_known) clinch_warn(clinch, clinch->copied_site, clinch->copied_at, clinch->copied_array);
    else clinch_warn(clinch, site, mark ? at | 1UL << 63 : at, array);
}

INLINE uint clinch_take_mark(STATE) {
    uint mark = clinch->mark;
    clinch->mark = 0;
    return mark;
}

INLINE ulong clinch_group(void) {
    return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
}

INLINE void clinch_clear(local ulong* words, uint count) {
    uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    uint me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    for (uint i = me; i < count; i += items) words[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Whether no copy to these bytes is under way.
INLINE bool clinch_is_copied(STATE, uint site, uint array, ulong offset, ulong bytes) {
    for (uint i = 0; i < COPIES; i++) {
        bool overlaps = offset < clinch->copies[i].end && clinch->copies[i].start < offset + bytes;
        if (clinch->copies[i].event && clinch->copies[i].array == array && overlaps) clinch_warn(clinch, site, offset, array);
    }
    return true;
}

INLINE void clinch_wait(STATE, uint event) {
    for (uint i = 0; i < COPIES; i++)
        if (clinch->copies[i].event == event) clinch->copies[i].event = 0;
}

INLINE void clinch_end_copies(STATE) {
    for (uint i = 0; i < COPIES; i++)
        if (clinch->copies[i].event) clinch_warn(clinch, clinch->copies[i].site, 0, clinch->copies[i].local_array);
}
