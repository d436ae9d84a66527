// PoCL 3.1 loses the loop's stores in groups of one or two work-items.
int six(int n) {
    int sums[4] = {0};
    for (int k = 0; k < n; k++) sums[k] += k;
    return sums[0] + sums[1] + sums[2] + sums[3];
}

kernel void count(global int* out, int n, uint4 start, uint4 size) {
    ulong x = get_global_id(0) - start.x, y = get_global_id(1) - start.y, z = get_global_id(2) - start.z;
    out[(z * size.y + y) * size.x + x] += six(n);
}

/// @clinch len(scratch) >= local_size
kernel void grouped(global int* out, int n, local int* scratch) {
    out[get_global_id(0)] = six(n) * get_local_size(0);
}
