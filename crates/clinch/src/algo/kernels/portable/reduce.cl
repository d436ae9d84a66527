// How each work-item of a group reduces its part of the whole tiles of a chunk.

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
