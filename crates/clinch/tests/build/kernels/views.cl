// Each kernel writes `out[i] = in[i] + 1` for two work-items.
#define I get_global_id(0)

typedef int count;
typedef global count* counts;

kernel void qualified(constant int* restrict in, volatile global int* const restrict out) { out[I] = in[I] + 1; }
kernel void typedefs(global const count in[], counts out) { out[I] = in[I] + 1; }

// Named like a built-in function, which some drivers rename with a macro.
kernel void step(global const int* in, global int* out) { out[I] = in[I] + 1; }

kernel void staged(global const int in[], global int* const restrict out);

__attribute__((reqd_work_group_size(2, 1, 1)))
kernel void staged(global const int in[], global int* const restrict out) {
    local int stage[2];
    stage[I] = in[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[1 - I] = stage[1 - I] + 1;
}

#define STAGED(name) kernel void name(global const int* in, counts out) { \
    local int stage[2]; \
    _Pragma("unroll") for (int i = 0; i < 1; i++) stage[I] = in[I]; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    out[I] = stage[I] + 1; \
}
STAGED(staged_by_macro)

#ifdef __INT_MAX__
kernel void twin(global const int* from, global int* to) {
    local int stage[2];
    stage[I] = from[I];
    to[I] = stage[I] + 1;
}
#else
kernel void twin(global const int* in, global int* out) { out[I] = -1; }
#endif

#ifdef __INT_MAX__
kernel void shared_body(global const int* restrict in, global int* out)
#else
kernel void shared_body(global const int* in, global int* out)
#endif
{
    local int stage[2];
    stage[I] = in[I];
    out[I] = stage[I] + 1;
}

__attribute__((reqd_work_group_size(2, 1, 1)))
kernel void caller(global const int* in, global int* out) { typedefs(in, out); }

// A device without `double` gets one kernel fewer from this macro than the bindings have.
#ifdef cl_khr_fp64
#define EACH_TYPE(X) X(float) X(double)
#else
#define EACH_TYPE(X) X(float)
#endif
#define THROUGH(T) typedef struct { T x; } boxed_##T; \
    kernel void unbox_##T(global boxed_##T* boxes) {} \
    kernel void through_##T(global const int* in, global int* out) { \
        local T stage[2]; \
        stage[I] = in[I]; \
        out[I] = stage[I] + 1; \
    }
EACH_TYPE(THROUGH)

// The device picks the group size.
#ifdef __INT_MAX__
#define GROUP 2
#else
#define GROUP 1
#endif
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void device_group(global const int* in, counts out) { out[I] = in[I] + 1; }

kernel void pragma_first(global const int* in, counts out) {
#pragma OPENCL FP_CONTRACT OFF
    local int stage[2];
    stage[I] = in[I];
    out[I] = stage[I] + 1;
}

#line 1000
// The user's own numbering outlasts whatever is inserted before a kernel.
kernel void renumbered(global const int* in, counts out) { out[I] = in[I] + __LINE__ - 1000; }
