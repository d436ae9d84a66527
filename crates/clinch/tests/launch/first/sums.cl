/// Sums each work-group's share of `x`.
/// @clinch len(x) >= n, len(partial) >= num_groups, len(scratch) >= local_size
kernel void partial_sums(global const float* x, global float* partial, local float* scratch, uint n) {
    scratch[get_local_id(0)] = get_global_id(0) < n ? x[get_global_id(0)] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        float sum = 0;
        for (size_t i = 0; i < get_local_size(0); i++) sum += scratch[i];
        partial[get_group_id(0)] = sum;
    }
}
