// The middle of a scan in three launches, none of which waits for another group: total_chunks
// reduces each chunk, scan_totals scans those totals, and scan_chunks scans each chunk from there.
//
// The items are ITEM(0) to ITEM(n - 1), of type T. COMBINE need not be commutative.
// EMIT(i, before, through) takes the exclusive and the inclusive result for item i.

/// Replaces each total with the combination of all up to it.
/// @clinch len(totals) >= count, num_groups == 1
KERNEL scan_totals(global T* totals, uint count, T identity) {
    RETURN_IF_SPARE;
    const uint share = (count + GROUP - 1) / GROUP;
    const uint start = get_local_id(0) * share, end = min(start + share, count);
    Cascade so_far;
    cascade_start(&so_far, identity);
    for (uint i = start; i < end; i++) {
        cascade_add(&so_far, totals[i], identity);
        totals[i] = cascade_total(&so_far);
    }
#if GROUP > 1
    local T scratch[GROUP_SLOTS];
    const T before = group_exclusive_scan(cascade_total(&so_far), identity, scratch);
    for (uint i = start; i < end; i++) totals[i] = COMBINE(before, totals[i]);
#endif
}
