// A tiled matrix product. A group is X by Y work-items, each of which makes COLUMNS by ROWS results,
// DEPTH terms at a time. `n` is a multiple of each side of a tile.

#define WIDTH (X * COLUMNS)
#define HEIGHT (Y * ROWS)

kernel __attribute__((reqd_work_group_size(X, Y, 1))) void
product(global const float* a, global const float* b, global float* c, int n) {
    local float left[HEIGHT][DEPTH], right[DEPTH][WIDTH];
    const int x = get_local_id(0), y = get_local_id(1);
    const int first_column = get_group_id(0) * WIDTH, first_row = get_group_id(1) * HEIGHT;
    float sums[ROWS][COLUMNS] = {{0}};
    for (int start = 0; start < n; start += DEPTH) {
        for (int i = y * X + x; i < HEIGHT * DEPTH; i += X * Y)
            left[i / DEPTH][i % DEPTH] = a[(first_row + i / DEPTH) * n + start + i % DEPTH];
        for (int i = y * X + x; i < DEPTH * WIDTH; i += X * Y)
            right[i / WIDTH][i % WIDTH] = b[(start + i / WIDTH) * n + first_column + i % WIDTH];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < ROWS; i++)
                for (int j = 0; j < COLUMNS; j++) sums[i][j] += left[y + i * Y][k] * right[k][x + j * X];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            c[(first_row + y + i * Y) * n + first_column + x + j * X] = sums[i][j];
}
