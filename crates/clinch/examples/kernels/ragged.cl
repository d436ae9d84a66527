/// Row `i` is `data[offsets[i]]` up to, and without, `data[offsets[i + 1]]`.
typedef struct {
    global int* data;
    global const uint* offsets;
} Rows;

/// Replaces each row by its running totals. One work-item takes one row.
/// @clinch len(rows.offsets) > global_size
kernel void accumulate(Rows rows) {
    size_t row = get_global_id(0);
    int total = 0;
    for (uint i = rows.offsets[row]; i < rows.offsets[row + 1]; i++) {
        total += rows.data[i];
        rows.data[i] = total;
    }
}
