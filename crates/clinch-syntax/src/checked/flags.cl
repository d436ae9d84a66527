// A granule's flag is 1 once it is written. Action 0 sets some, 1 needs all of them and 2 needs one.
INLINE bool clinch_flags_SPACE(STATE, uint site, uint array, ulong offset, ulong bytes, uint action, SPACE uchar* flags, uint shift) {
    ulong unset = 0, count = bytes >> shift, first = 0;
    for (ulong i = 0; i < count; i++) {
        if (action == 0) flags[(offset >> shift) + i] = 1;
        else if (!flags[(offset >> shift) + i] && !unset++) first = i << shift;
    }
    if (unset && (action == 1 || unset == count)) clinch_warn(clinch, site, offset + first, array);
    return true;
}
