// A whole sort of at most one tile, in one launch of one group.

/// Sorts by the bits from `shift` up to `end`. `flips` are those of a pass at bit zero.
/// @clinch len(keys) >= n, len(values) >= n * WORDS
/// @clinch n <= TILE, num_groups == 1
KERNEL sort_in_group(global KEY* keys, global WORD* values, uint n,
                     uint shift, uint end, ulong2 flips) {
    local Tile tile;
    KEY own[ITEMS];
    uint origins[ITEMS], next[SHARE] = {0};
    UNROLL for (uint j = 0; j < ITEMS; j++) {
        origins[j] = OWN(j);
        own[j] = OWN(j) < n ? keys[OWN(j)] : (KEY)~flips.x;
    }
    do {
        const uint4 pass = (uint4)(shift, (1u << min(end - shift, 8u)) - 1, (uint)(flips.x >> shift),
                                   (uint)(flips.y >> shift));
        sort_tile(&tile, own, origins, pass, next);
        UNROLL for (uint j = 0; j < ITEMS; j++) {
            own[j] = ((READ_ONCE local KEY*)tile.stage.keys)[OWN(j)];
            if (WORDS > 0) origins[j] = ((READ_ONCE local ushort*)tile.origins)[OWN(j)];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        shift += 8;
    } while (shift < end);

    WORD moved[ITEMS];
    for (uint w = 0; w < WORDS; w++) {
        UNROLL for (uint j = 0; j < ITEMS; j++)
            moved[j] = OWN(j) < n ? values[(ulong)origins[j] * WORDS + w] : 0;
        barrier(CLK_GLOBAL_MEM_FENCE);
        UNROLL for (uint j = 0; j < ITEMS; j++)
            if (OWN(j) < n) values[(ulong)OWN(j) * WORDS + w] = moved[j];
    }
    UNROLL for (uint j = 0; j < ITEMS; j++)
        if (OWN(j) < n) keys[OWN(j)] = own[j];
}
