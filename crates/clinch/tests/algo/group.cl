#include <clinch/group.h>

#define LAST_NONZERO(a, b) ((b) != 0 ? (b) : (a))
CLINCH_GROUP_OPERATOR(latest, int, LAST_NONZERO)

typedef float2 real;

/// Each work-item reports what all the calls gave it.
/// @clinch len(scratch) >= local_size, len(real_scratch) >= local_size
/// @clinch len(values) >= global_size, len(results) >= 8 * global_size, len(real_sums) >= global_size
kernel void all_calls(global const int* values, global int* results, global real* real_sums,
                      local int* scratch, local real* real_scratch) {
    const size_t group = get_group_id(0) * get_local_size(0) * get_local_size(1) * get_local_size(2);
    const size_t i = group + get_local_id(0) +
                     get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
    const int value = values[i];
    global int* result = results + 8 * i;
    result[0] = clinch_group_sum(value, scratch);
    result[1] = clinch_group_min(value, scratch);
    result[2] = clinch_group_max(value, scratch);
    // This one is held while later calls overwrite the scratch.
    const int through = clinch_group_inclusive_sum(value, scratch);
    result[4] = clinch_group_exclusive_sum(value, scratch);
    result[5] = latest_reduce(value, scratch);
    result[6] = latest_inclusive_scan(value, scratch);
    result[7] = latest_exclusive_scan(value, 0, scratch);
    result[3] = through;
    real_sums[i] = clinch_group_sum(real_sums[i], real_scratch);
}
