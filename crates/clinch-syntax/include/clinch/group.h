// Sums, extremes and scans across one work-group, of any size and shape. OpenCL C 1.2.
//
//     T clinch_group_sum(T value, local T* scratch)
//     T clinch_group_min(T value, local T* scratch)
//     T clinch_group_max(T value, local T* scratch)
//     T clinch_group_inclusive_sum(T value, local T* scratch)
//     T clinch_group_exclusive_sum(T value, local T* scratch)
//
// T is int, uint, long, ulong, float or double, or a float or double vector of 2, 3 or 4 lanes.
// Every work-item of the group must make the call, and every one gets its result. `scratch` has
// one element for each work-item, and is free again when the call returns. Work-items count along
// dimension 0 first, and are combined in an order that depends only on the group's size.

#ifndef CLINCH_GROUP_H
#define CLINCH_GROUP_H

#define CLINCH_GROUP_FUNCTION(T) static inline __attribute__((overloadable, unused)) T

#define CLINCH_GROUP_SIZE() ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))

#define CLINCH_GROUP_RANK()                                                                        \
    ((uint)(get_local_id(0) +                                                                      \
            get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))))

// Defines `name`, which combines the values of the first `count` work-items, or gives `none`.
// A few work-items each scan one run of values, and then one scans the runs' ends. That takes four
// barriers at any size, and an odd run length spreads the runs over the banks of local memory.
#define CLINCH_GROUP_PREFIX(name, T, combine)                                                      \
    CLINCH_GROUP_FUNCTION(T) name(T value, T none, uint count, local T* scratch) {                 \
        const uint members = CLINCH_GROUP_SIZE(), member = CLINCH_GROUP_RANK();                    \
        const uint run = members > 400 ? 31 : 15;                                                  \
        scratch[member] = value;                                                                   \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (member * run < members) {                                                              \
            const uint run_end = min(member * run + run, members);                                 \
            T so_far = scratch[member * run];                                                      \
            for (uint at = member * run + 1; at < run_end; at++) {                                 \
                so_far = combine(so_far, scratch[at]);                                             \
                scratch[at] = so_far;                                                              \
            }                                                                                      \
        }                                                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (member == 0) {                                                                         \
            for (uint at = 2 * run - 1; at < members; at += run)                                   \
                scratch[at] = combine(scratch[at - run], scratch[at]);                             \
        }                                                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        const uint in_whole_runs = count - count % run;                                            \
        T prefix = none;                                                                           \
        if (count > 0) prefix = scratch[count - 1];                                                \
        if (count > run && count > in_whole_runs)                                                  \
            prefix = combine(scratch[in_whole_runs - 1], prefix);                                  \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        return prefix;                                                                             \
    }

// Defines three functions for any type and any associative function or macro `combine(a, b)`:
//
//     T name_reduce(T value, local T* scratch)
//     T name_inclusive_scan(T value, local T* scratch)
//     T name_exclusive_scan(T value, T identity, local T* scratch)
#define CLINCH_GROUP_OPERATOR(name, T, combine)                                                    \
    CLINCH_GROUP_PREFIX(name##_prefix, T, combine)                                                 \
    CLINCH_GROUP_FUNCTION(T) name##_reduce(T value, local T* scratch) {                            \
        return name##_prefix(value, value, CLINCH_GROUP_SIZE(), scratch);                          \
    }                                                                                              \
    CLINCH_GROUP_FUNCTION(T) name##_inclusive_scan(T value, local T* scratch) {                    \
        return name##_prefix(value, value, CLINCH_GROUP_RANK() + 1, scratch);                      \
    }                                                                                              \
    CLINCH_GROUP_FUNCTION(T) name##_exclusive_scan(T value, T identity, local T* scratch) {        \
        return name##_prefix(value, identity, CLINCH_GROUP_RANK(), scratch);                       \
    }

#define CLINCH_GROUP_ADD(a, b) ((a) + (b))

#define CLINCH_GROUP_NUMBER(T, lesser, greater)                                                    \
    CLINCH_GROUP_PREFIX(clinch_group_prefix_sum, T, CLINCH_GROUP_ADD)                              \
    CLINCH_GROUP_PREFIX(clinch_group_prefix_min, T, lesser)                                        \
    CLINCH_GROUP_PREFIX(clinch_group_prefix_max, T, greater)                                       \
    CLINCH_GROUP_FUNCTION(T) clinch_group_sum(T value, local T* scratch) {                         \
        return clinch_group_prefix_sum(value, value, CLINCH_GROUP_SIZE(), scratch);                \
    }                                                                                              \
    CLINCH_GROUP_FUNCTION(T) clinch_group_min(T value, local T* scratch) {                         \
        return clinch_group_prefix_min(value, value, CLINCH_GROUP_SIZE(), scratch);                \
    }                                                                                              \
    CLINCH_GROUP_FUNCTION(T) clinch_group_max(T value, local T* scratch) {                         \
        return clinch_group_prefix_max(value, value, CLINCH_GROUP_SIZE(), scratch);                \
    }                                                                                              \
    CLINCH_GROUP_FUNCTION(T) clinch_group_inclusive_sum(T value, local T* scratch) {               \
        return clinch_group_prefix_sum(value, value, CLINCH_GROUP_RANK() + 1, scratch);            \
    }                                                                                              \
    CLINCH_GROUP_FUNCTION(T) clinch_group_exclusive_sum(T value, local T* scratch) {               \
        return clinch_group_prefix_sum(value, (T)(0), CLINCH_GROUP_RANK(), scratch);               \
    }

// Defining this before the include leaves only CLINCH_GROUP_OPERATOR, and builds a little faster.
#ifndef CLINCH_GROUP_OPERATOR_ONLY

CLINCH_GROUP_NUMBER(int, min, max)
CLINCH_GROUP_NUMBER(uint, min, max)
CLINCH_GROUP_NUMBER(long, min, max)
CLINCH_GROUP_NUMBER(ulong, min, max)
CLINCH_GROUP_NUMBER(float, fmin, fmax)
CLINCH_GROUP_NUMBER(float2, fmin, fmax)
CLINCH_GROUP_NUMBER(float3, fmin, fmax)
CLINCH_GROUP_NUMBER(float4, fmin, fmax)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
CLINCH_GROUP_NUMBER(double, fmin, fmax)
CLINCH_GROUP_NUMBER(double2, fmin, fmax)
CLINCH_GROUP_NUMBER(double3, fmin, fmax)
CLINCH_GROUP_NUMBER(double4, fmin, fmax)
#endif

#endif
#endif
