// The later launches that segments.cl describes, with one work-item a chunk. T is VALUE.

INLINE T sum_of_few(global const T* values, ulong from, ulong to, T nothing) {
    T sum = nothing;
    for (ulong i = from; i < to; i++) sum = ADD(sum, values[i]);
    return sum;
}

INLINE T sum_between(global const T* values, ulong from, ulong to, T nothing) {
    if (to - from < ITEMS) return sum_of_few(values, from, to, nothing);
    Cascade tiles;
    cascade_start(&tiles, nothing);
    for (; from + ITEMS <= to; from += ITEMS) {
        T nodes[2 * ITEMS];
        UNROLL for (int j = 0; j < ITEMS; j++) nodes[ITEMS + j] = values[from + j];
        FOLD(nodes, ITEMS);
        cascade_add(&tiles, nodes[1], nothing);
    }
    return ADD(cascade_total(&tiles), sum_of_few(values, from, to, nothing));
}

/// Takes the `count` tails from `first` on, and stores its own after them.
/// @clinch len(owners) >= first + count + num_groups, len(tails) >= first + count + num_groups
/// @clinch len(sums) >= room
KERNEL add_tails(global ulong* owners, global T* tails, ulong first, ulong count, ulong chunk,
                 T nothing, global T* sums, ulong room) {
    RETURN_IF_SPARE;
    const ulong end = first + CHUNK_END(chunk, count), last = min(end, first + count - 1);
    ulong from = first + CHUNK_START(chunk);
    for (ulong i = from; i < last; i++) {
        const ulong owner = owners[i];
        if (owner == owners[i + 1]) continue;
        if (owner < room) sums[owner] = ADD(sum_between(tails, from, i + 1, nothing), sums[owner]);
        from = i + 1;
    }
    owners[first + count + get_group_id(0)] = owners[last];
    tails[first + count + get_group_id(0)] = sum_between(tails, from, end, nothing);
}

#ifdef KEY

/// @clinch len(keys) >= n, len(values) >= n, len(unique_keys) >= room, len(sums) >= room
/// @clinch len(owners) >= num_groups, len(tails) >= num_groups, len(runs) >= 1
/// @clinch len(firsts) >= num_groups
KERNEL sum_runs(global const KEY* keys, global const T* values, ulong n, ulong chunk, T nothing,
                global KEY* unique_keys, global T* sums, ulong room, global ulong* owners,
                global T* tails, global uint* runs, global const uint* firsts) {
    RETURN_IF_SPARE;
    const ulong end = CHUNK_END(chunk, n);
    ulong from = CHUNK_START(chunk), run = firsts[get_group_id(0)];
    for (ulong i = from; i < end; i++) {
        if (!ENDS_RUN(keys, i, n)) continue;
        if (run < room) {
            unique_keys[run] = keys[i];
            sums[run] = sum_between(values, from, i + 1, nothing);
        }
        from = i + 1;
        run++;
    }
    owners[get_group_id(0)] = run;
    tails[get_group_id(0)] = sum_between(values, from, end, nothing);
    if (end == n) *runs = run;
}

#else

/// @clinch len(starts) > segments, len(sums) >= segments, len(firsts) > num_groups
/// @clinch len(owners) >= num_groups, len(tails) >= num_groups, len(is_invalid) >= 1
KERNEL sum_segments(global const T* values, global const INDEX* starts, ulong segments, ulong chunk,
                    T nothing, global T* sums, global ulong* owners, global T* tails,
                    global const ulong* firsts, global const uint* is_invalid) {
    RETURN_IF_SPARE;
    const size_t group = get_group_id(0);
    ulong first = 0, last = 0, from = 0, end = 0;
    if (!*is_invalid) {
        first = firsts[group], last = firsts[group + 1];
        from = VALUES_BEFORE(CHUNK_START(chunk), first);
        end = VALUES_BEFORE(CHUNK_START(chunk) + chunk, last);
    }
    for (ulong segment = first; segment < last; segment++) {
        const ulong to = START(segment + 1);
        sums[segment] = to == START(segment) ? (T)(0) : sum_between(values, from, to, nothing);
        from = to;
    }
    owners[group] = last;
    tails[group] = sum_between(values, from, end, nothing);
}

#endif
