/// Counts each work-item's visit in a grid of `width` by `height` by anything.
kernel void visit(global int* visits, uint width, uint height) {
    size_t row = get_global_id(2) * height + get_global_id(1);
    visits[row * width + get_global_id(0)] += get_work_dim();
}

/// Reports what a kernel that could tell a body from a tail would see.
kernel void sizes(global uint2* seen) {
    seen[get_global_id(0)] = (uint2)(get_global_size(0), get_global_offset(0));
}

/// @clinch len(x) >= n, len(partial) >= num_groups, len(scratch) >= local_size
kernel void partial_sums(global const int* x, global int* partial, local int* scratch, uint n) {
    scratch[get_local_id(0)] = get_global_id(0) < n ? x[get_global_id(0)] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        int sum = 0;
        for (size_t i = 0; i < get_local_size(0); i++) sum += scratch[i];
        partial[get_group_id(0)] = sum;
    }
}

kernel void add(global int* x, int amount) {
    x[get_global_id(0)] += amount;
}
