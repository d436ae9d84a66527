// A granule's flag is 1 once it is written, plus the mark if what was written is a copy of something
// unset. Action 0 sets some, with `site` as the mark; 1 needs all of them and 2 needs one; 4 more copies.
INLINE bool clinch_flags_SPACE(STATE, uint site, uint array, ulong offset, ulong bytes, uint action, SPACE uchar* flags, uint shift) {
    ulong unset = 0, count = bytes >> shift, first = 0;
    uint mark = 0;
    for (ulong i = 0; i < count; i++) {
        SPACE uchar* flag = flags + (offset >> shift) + i;
        if (action == 0) *flag = 1 + site;
        else if (CARRIES && *flag > 1 && !mark) mark = *flag - 1, first = i << shift;
        else if (!*flag && !unset++ && !mark) first = i << shift;
    }
    if (mark || (unset && (action & 1 || unset == count))) {
        if (CARRIES) clinch_meet_unset(clinch, site, offset + first, array, mark, action & 4);
        else clinch_warn(clinch, site, offset + first, array);
    }
    return true;
}
