#include <clinch/group.h>

#define LAST_NONZERO(a, b) ((b) != 0 ? (b) : (a))
CLINCH_GROUP_OPERATOR(latest, int, LAST_NONZERO)

typedef float2 real;

/// Each work-item reports what all the calls gave it.
/// @clinch len(scratch) >= local_size, len(real_scratch) >= local_size
/// @clinch len(values) >= global_size, len(results) >= global_size, len(real_sums) >= global_size
kernel void all_calls(global const int* values, global int8* results, global real* real_sums,
                      local int* scratch, local real* real_scratch) {
    const size_t group = get_group_id(0) * get_local_size(0) * get_local_size(1) * get_local_size(2);
    const size_t i = group + get_local_id(0) +
                     get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
    const int value = values[i];
    int8 result;
    result.s0 = clinch_group_sum(value, scratch);
    result.s1 = clinch_group_min(value, scratch);
    result.s2 = clinch_group_max(value, scratch);
    result.s3 = clinch_group_inclusive_sum(value, scratch);
    result.s4 = clinch_group_exclusive_sum(value, scratch);
    result.s5 = latest_reduce(value, scratch);
    result.s6 = latest_inclusive_scan(value, scratch);
    result.s7 = latest_exclusive_scan(value, 0, scratch);
    results[i] = result;
    real_sums[i] = clinch_group_sum((real)(value, 0.5f), real_scratch);
}
