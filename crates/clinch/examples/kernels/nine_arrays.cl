#define TABLES 9

/// Nine arrays and their nine sizes.
typedef struct {
    global const int* values[TABLES];
    uint sizes[TABLES];
} Tables;

int look_up(const Tables* tables, int table, uint i) {
    return tables->values[table][i % tables->sizes[table]];
}

/// Most work-items add up two tables. Every hundredth needs all nine.
kernel void combine(Tables tables, global int* sums) {
    uint i = get_global_id(0);
    int sum = look_up(&tables, 0, i) + look_up(&tables, 1, i);
    if (i % 100 == 0) {
        // Constant indices keep the struct in registers.
        #pragma unroll
        for (int table = 2; table < TABLES; table++) {
            sum += look_up(&tables, table, i);
        }
    }
    sums[i] = sum;
}
