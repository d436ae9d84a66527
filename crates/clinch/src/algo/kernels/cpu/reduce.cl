// How a lone work-item reduces its chunk. A whole tile is four rows, which are combined lane by
// lane, so that the compiler can use vector registers.

#define LANES (ITEMS / 4)

// Enough for 2^15 tiles.
#define STACK_ROWS 16

// Like the digits of a binary counter, two rows that stand for equally many tiles become one.
#define TOTAL_OF_TILES(total, tile, end, identity)                                                 \
    T stack[STACK_ROWS][LANES];                                                                    \
    uint rows = 0;                                                                                 \
    for (uint count = 0; tile + TILE <= end; tile += TILE, count++) {                              \
        for (int j = 0; j < LANES; j++) {                                                          \
            const ulong i = tile + j;                                                              \
            stack[rows][j] = COMBINE(COMBINE(ITEM(i), ITEM(i + LANES)),                            \
                                     COMBINE(ITEM(i + 2 * LANES), ITEM(i + 3 * LANES)));           \
        }                                                                                          \
        for (uint carries = count; carries % 2 == 1; carries /= 2, rows--) {                       \
            for (int j = 0; j < LANES; j++)                                                        \
                stack[rows - 1][j] = COMBINE(stack[rows - 1][j], stack[rows][j]);                  \
        }                                                                                          \
        rows++;                                                                                    \
    }                                                                                              \
    while (rows-- > 0) {                                                                           \
        for (int j = 0; j < LANES; j++) cascade_add(&total, stack[rows][j], identity);             \
    }

#define TOTAL_OF_REST(total, start, count, identity)                                               \
    Cascade rest;                                                                                  \
    cascade_start(&rest, identity);                                                                \
    for (uint j = 0; j < (count); j++) cascade_add(&rest, ITEM((start) + j), identity);            \
    T total = cascade_total(&rest);
