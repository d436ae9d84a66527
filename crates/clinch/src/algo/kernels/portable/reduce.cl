// How each work-item of a group reduces its part of a chunk.

// Each 32 work-items read one unbroken part of a tile, a row at a time.
#define ROW (GROUP < 32 ? GROUP : 32)

#define TOTAL_OF_TILES(total, tile, end, identity)                                                 \
    const uint first = id / ROW * ROW * ITEMS + id % ROW;                                          \
    for (; tile + TILE <= end; tile += TILE) {                                                     \
        T nodes[2 * ITEMS];                                                                        \
        UNROLL for (int j = 0; j < ITEMS; j++) nodes[ITEMS + j] = ITEM(tile + first + j * ROW);    \
        FOLD(nodes, ITEMS);                                                                        \
        cascade_add(&total, nodes[1], identity);                                                   \
    }

// At most a tile of items from `start` on. They are padded with the identity, so that the loads overlap.
#define TOTAL_OF_REST(total, start, count, identity)                                               \
    T rest[2 * ITEMS];                                                                             \
    UNROLL for (int j = 0; j < ITEMS; j++) rest[ITEMS + j] = identity;                             \
    UNROLL for (int j = 0; j < ITEMS; j++) {                                                       \
        if (j % 4 == 0 && j * GROUP >= (count)) break;                                             \
        if (id + j * GROUP < (count)) rest[ITEMS + j] = ITEM((start) + id + j * GROUP);            \
    }                                                                                              \
    FOLD(rest, ITEMS);                                                                             \
    T total = rest[1];
