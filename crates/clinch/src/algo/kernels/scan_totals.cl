// The middle of a scan in three launches, none of which waits for another group: total_chunks
// reduces each chunk, scan_totals scans those totals, and scan_chunks scans each chunk from there.
//
// The items are ITEM(0) to ITEM(n - 1), of type T. COMBINE need not be commutative.
// EMIT(i, before, through) takes the exclusive and the inclusive result for item i.

CLINCH_GROUP_OPERATOR(by_group, T, COMBINE)

/// Replaces each total with the combination of all up to it.
/// @clinch len(totals) >= count, num_groups == 1
KERNEL scan_totals(global T* totals, uint count, T identity) {
    local T scratch[GROUP];
    const uint share = (count + GROUP - 1) / GROUP;
    const uint start = get_local_id(0) * share, end = min(start + share, count);
    T so_far = identity;
#if GROUP > 1
    for (uint i = start; i < end; i++) so_far = COMBINE(so_far, totals[i]);
    so_far = by_group_exclusive_scan(so_far, identity, scratch);
#endif
    for (uint i = start; i < end; i++) {
        so_far = COMBINE(so_far, totals[i]);
        totals[i] = so_far;
    }
}
