// Each kernel takes a `Pair` and an `int`, and writes `out[i] = in[i] + step`.
typedef struct pair { global const int* in; global int* out; } Pair;

#define I get_global_id(0)
#define ADD(p) p.out[I] = p.in[I] + step

#define SIGNATURE(name) kernel void name(Pair pair, int step)
SIGNATURE(signature_from_macro) { ADD(pair); }

#define PARAMETERS struct pair pair, int step
#define BEGIN { int unused = 0; (void)unused;
kernel void parameters_from_macro(PARAMETERS) BEGIN ADD(pair); }

#define WHOLE(name, T) \
    typedef T name##_type; \
    kernel void whole_##name(Pair pair, int step) { \
        local name##_type stage[2]; \
        stage[get_local_id(0) % 2] = 0; \
        barrier(CLK_LOCAL_MEM_FENCE); \
        ADD(pair) + stage[0]; \
    }
#define BOTH WHOLE(int, int) WHOLE(short, short)
BOTH

// The macro names itself, and must not be expanded a second time.
constant int one = 0;
#define one (one + 1)
#define SELF_NAMING kernel void self_naming(Pair pair, int step) { ADD(pair) + one - 1; }
SELF_NAMING

// The device picks this type, inside a macro that has to be expanded for it.
#ifdef __INT_MAX__
#define WIDE long
#else
#define WIDE char
#endif
#define DEVICE_TYPE kernel void device_type(Pair pair, int step) { ADD(pair) + sizeof(WIDE) - 8; }
DEVICE_TYPE

__attribute__((reqd_work_group_size(2, 1, 1))) kernel void called(Pair, int);
kernel void caller(Pair pair, int step) { called((Pair){ pair.in, pair.out }, step); }
kernel void called(Pair pair, int step) { ADD(pair); }

kernel __attribute__((reqd_work_group_size(2, 1, 1)))
void with_local(global const Pair* restrict pair, // a comment, with (brackets
#ifdef NEVER
                float absent,
#endif
                const int step)
{
    local int stage[2];
    stage[get_local_id(0)] = (pair)->in[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    pair->out[I ^ 1] = stage[1 - get_local_id(0)] + step;
    { int pair = 0; (void)pair; }
}

#ifdef __INT_MAX__
kernel void twin(Pair pair, int step) { ADD(pair); }
#else
kernel void twin(Pair pair, int step) { pair.out[I] = -1; }
#endif

#define NAME template_first
#include "template.h"
#undef NAME
#define NAME template_second
#include "template.h"

kernel void keeps_lines(Pair pair,
                        int step) { ADD(pair) + __LINE__ - 71; }

// Such a pragma must come before any statement of its block.
kernel void pragma_first(Pair pair, int step) {
#if 1
#pragma OPENCL FP_CONTRACT OFF // why
#endif
#pragma unroll
    for (int i = 0; i < 1; i++) ADD(pair);
}
#define EXACT _Pragma("OPENCL FP_CONTRACT OFF")
kernel void pragma_by_macro(Pair pair, int step) { EXACT ADD(pair); }
#define PRAGMA_IN_MACRO kernel void pragma_in_macro(Pair pair, int step) { EXACT ADD(pair); }
PRAGMA_IN_MACRO

// How a body that was written for separate parameters is kept as it is.
#define in pair.in
#define out pair.out
kernel void fields_as_macros(Pair pair, int step) { out[I] = in[I] + step; }
kernel void calls_fields_as_macros(Pair pair, int step) { fields_as_macros(pair, step); }
#define FIELDS_IN_MACRO kernel void fields_in_macro(Pair pair, int step) { out[I] = in[I] + step; }
FIELDS_IN_MACRO
