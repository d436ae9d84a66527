#define TERMS 3

/// Sums a polynomial of each work-group's share of `x`.
/// @clinch len(x) >= n, len(coefficients) >= TERMS
/// @clinch len(partial) >= num_groups, len(scratch) >= local_size
kernel void partial_sums(global const float* x, constant float* coefficients, global float* partial,
                         local float* scratch, uint n) {
    size_t i = get_global_id(0), lane = get_local_id(0);
    float value = 0;
    for (int term = 0; i < n && term < TERMS; term++) value = value * x[i] + coefficients[term];
    scratch[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) {
        for (size_t other = 1; other < get_local_size(0); other++) value += scratch[other];
        partial[get_group_id(0)] = value;
    }
}
