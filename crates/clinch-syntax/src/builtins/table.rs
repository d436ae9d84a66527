//! The built-in functions that have names of their own.
//!
//! A signature is `result(parameters)`, written with these letters:
//!
//! | | |
//! |---|---|
//! | `S`, `T` | one of the row's element types; a scalar or a vector of it |
//! | `I`, `U` | signed and unsigned integers with the size and the lanes of `T` |
//! | `R` | the result of a comparison: `int` for a scalar `T`, else `I` |
//! | `N`, `W` | `int`, and an integer twice as wide as `S`, with the lanes of `T` |
//! | `F` | floating point with the size and the lanes of `T` |
//! | `X` | `S` with the lanes of the last argument |
//! | `A` | the atomic type of `S` |
//! | `v b i u l L z t h e` | `void bool int uint long ulong size_t ptrdiff_t half event_t` |
//! | `B` | `uint4`, a sub-group's mask |
//! | `P` | a pixel: four of `S`, or one for a depth image |
//! | `D` | the sides of the image: `int2` or `int4` |
//! | `_` | an argument as it is; a result of unknown type |
//!
//! `*` makes a pointer to any address space, and `...` stands for any further arguments.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Group::{Sub, Work};
use super::Role::*;
use super::WorkItem::*;
use super::{Builtin, Role};
use crate::Scalar::{
    self, Char, Double, Float, Half, Int, Long, Short, Uchar, Uint, Ulong, Ushort,
};
use crate::syntax::AddressSpace;

pub(super) const ANY: &[Scalar] = &Scalar::NUMBERS;
const FLOATS: &[Scalar] = &[Float, Double, Half];
const INTEGERS: &[Scalar] = &[Int, Uint, Long, Ulong, Char, Uchar, Short, Ushort];
const WORDS: &[Scalar] = &[Int, Uint, Long, Ulong];
pub(super) const ATOMS: &[Scalar] = &[Int, Uint, Long, Ulong, Float, Double];
pub(super) const WIDE: &[Scalar] = &[Int, Uint, Long, Ulong, Float, Double, Half];
/// For signatures with no `S` or `T`.
pub(super) const FIXED: &[Scalar] = &[Int];

pub(super) const UPDATE: Role = Atomic { reads: true, writes: true, expected: None };
pub(super) const STORE: Role = Atomic { reads: false, writes: true, expected: None };

type Row = (Role, &'static [Scalar], &'static str, &'static str);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    (WorkItem(GlobalId), FIXED, "z(u)", "get_global_id"),
    (WorkItem(LocalId), FIXED, "z(u)", "get_local_id"),
    (WorkItem(GroupId), FIXED, "z(u)", "get_group_id"),
    (WorkItem(GlobalSize), FIXED, "z(u)", "get_global_size"),
    (WorkItem(LocalSize), FIXED, "z(u)", "get_local_size"),
    (WorkItem(EnqueuedLocalSize), FIXED, "z(u)", "get_enqueued_local_size"),
    (WorkItem(NumGroups), FIXED, "z(u)", "get_num_groups"),
    (WorkItem(GlobalOffset), FIXED, "z(u)", "get_global_offset"),
    (WorkItem(WorkDim), FIXED, "u()", "get_work_dim"),
    (WorkItem(GlobalLinearId), FIXED, "z()", "get_global_linear_id"),
    (WorkItem(LocalLinearId), FIXED, "z()", "get_local_linear_id"),
    (WorkItem(SubGroupSize), FIXED, "u()", "get_sub_group_size"),
    (WorkItem(MaxSubGroupSize), FIXED, "u()", "get_max_sub_group_size"),
    (WorkItem(NumSubGroups), FIXED, "u()", "get_num_sub_groups"),
    (WorkItem(EnqueuedNumSubGroups), FIXED, "u()", "get_enqueued_num_sub_groups"),
    (WorkItem(SubGroupId), FIXED, "u()", "get_sub_group_id"),
    (WorkItem(SubGroupLocalId), FIXED, "u()", "get_sub_group_local_id"),

    (Pure, FLOATS, "T(T)", "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos \
        cosh cospi erf erfc exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint \
        round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc degrees radians sign normalize"),
    (Pure, FLOATS, "T(T,T)", "atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow \
        powr remainder cross"),
    (Pure, FLOATS, "T(T,T,T)", "fma mad"),
    (Pure, FLOATS, "T(T,T) T(T,S)", "fmax fmin"),
    (Pure, FLOATS, "T(T,N) T(T,i)", "ldexp"),
    (Pure, FLOATS, "T(T,N)", "pown rootn"),
    (Pure, FLOATS, "N(T)", "ilogb"),
    (Pure, &[Uint, Ulong, Ushort], "F(T)", "nan"),
    (Pure, &[Float], "T(T)", "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 \
        half_recip half_rsqrt half_sin half_sqrt half_tan native_cos native_exp native_exp2 \
        native_exp10 native_log native_log2 native_log10 native_recip native_rsqrt native_sin \
        native_sqrt native_tan fast_normalize"),
    (Pure, &[Float], "T(T,T)", "half_divide half_powr native_divide native_powr"),
    (OutPointer(1), FLOATS, "T(T,T*)", "fract modf sincos"),
    (OutPointer(1), FLOATS, "T(T,N*)", "frexp lgamma_r"),
    (OutPointer(2), FLOATS, "T(T,T,N*)", "remquo"),

    (Pure, INTEGERS, "U(T)", "abs"),
    (Pure, INTEGERS, "U(T,T)", "abs_diff"),
    (Pure, INTEGERS, "T(T)", "clz ctz popcount bit_reverse"),
    (Pure, INTEGERS, "T(T,T)", "add_sat sub_sat hadd rhadd mul_hi rotate"),
    (Pure, INTEGERS, "T(T,T,T)", "mad_hi mad_sat"),
    (Pure, &[Int, Uint], "T(T,T)", "mul24"),
    (Pure, &[Int, Uint], "T(T,T,T)", "mad24"),
    (Pure, &[Int, Uint, Char, Uchar, Short, Ushort], "W(T,U)", "upsample"),
    (Pure, INTEGERS, "T(T,T,u,u)", "bitfield_insert"),
    (Pure, INTEGERS, "I(T,u,u)", "bitfield_extract_signed"),
    (Pure, INTEGERS, "U(T,u,u)", "bitfield_extract_unsigned"),
    (Pure, &[Uint], "T(T,T,T)", "amd_bitalign amd_bytealign amd_lerp amd_sad amd_sadhi amd_msad"),
    (Pure, &[Uint], "T(T,T)", "amd_bfm"),
    (Pure, &[Int, Uint], "T(T,U,U)", "amd_bfe"),
    (Pure, &[Int, Uint, Float], "T(T,T,T)", "amd_min3 amd_max3 amd_median3"),

    (Pure, ANY, "T(T,T) T(T,S)", "min max"),
    (Pure, ANY, "T(T,T,T) T(T,S,S)", "clamp"),
    (Pure, FLOATS, "T(T,T,T) T(T,T,S)", "mix"),
    (Pure, FLOATS, "T(T,T) T(S,T)", "step"),
    (Pure, FLOATS, "T(T,T,T) T(S,S,T)", "smoothstep"),
    (Pure, FLOATS, "S(T)", "length"),
    (Pure, FLOATS, "S(T,T)", "dot distance"),
    (Pure, &[Float], "S(T)", "fast_length"),
    (Pure, &[Float], "S(T,T)", "fast_distance"),
    (Pure, FLOATS, "R(T)", "isfinite isinf isnan isnormal signbit"),
    (Pure, FLOATS, "R(T,T)", "isequal isnotequal isgreater isgreaterequal isless islessequal \
        islessgreater isordered isunordered"),
    (Pure, &[Int, Long, Char, Short], "i(T)", "any all"),
    (Pure, ANY, "T(T,T,T)", "bitselect"),
    (Pure, ANY, "T(T,T,I) T(T,T,U)", "select"),
    (Pure, ANY, "X(T,_)", "shuffle"),
    (Pure, ANY, "X(T,T,_)", "shuffle2"),
    (Reinterpret, FIXED, "z(_)", "as_size_t as_uintptr_t"),
    (Reinterpret, FIXED, "t(_)", "as_ptrdiff_t as_intptr_t"),

    (Barrier(Work), FIXED, "v(u)", "barrier"),
    (Barrier(Work), FIXED, "v(u) v(u,_)", "work_group_barrier"),
    (Barrier(Sub), FIXED, "v(u) v(u,_)", "sub_group_barrier"),
    (Fence, FIXED, "v(u)", "mem_fence read_mem_fence write_mem_fence"),
    (Fence, FIXED, "v(u,_,_)", "atomic_work_item_fence"),
    (AsyncCopy { is_strided: false }, ANY, "e(T*,T*,z,e)", "async_work_group_copy"),
    (AsyncCopy { is_strided: true }, ANY, "e(T*,T*,z,z,e)", "async_work_group_strided_copy"),
    (WaitEvents, FIXED, "v(i,e*)", "wait_group_events"),
    (Prefetch, ANY, "v(T*,z)", "prefetch"),
    (Printf, FIXED, "i(_,...)", "printf"),
    (ToSpace(AddressSpace::Global), FIXED, "_(_)", "to_global"),
    (ToSpace(AddressSpace::Local), FIXED, "_(_)", "to_local"),
    (ToSpace(AddressSpace::Private), FIXED, "_(_)", "to_private"),
    (PointerQuery, FIXED, "u(_)", "get_fence"),

    (UPDATE, WORDS, "S(S*,S)", "atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or \
        atomic_xor atom_add atom_sub atom_min atom_max atom_and atom_or atom_xor"),
    (UPDATE, WORDS, "S(S*)", "atomic_inc atomic_dec atom_inc atom_dec"),
    (UPDATE, &[Int, Uint, Long, Ulong, Float], "S(S*,S)", "atomic_xchg atom_xchg"),
    (UPDATE, WORDS, "S(S*,S,S)", "atomic_cmpxchg atom_cmpxchg"),
    (STORE, ATOMS, "v(A*,S)", "atomic_init"),

    (ImageRead, &[Float], "P(_,_,...)", "read_imagef"),
    (ImageRead, &[Int], "P(_,_,...)", "read_imagei"),
    (ImageRead, &[Uint], "P(_,_,...)", "read_imageui"),
    (ImageRead, &[Half], "P(_,_,...)", "read_imageh"),
    (ImageWrite, &[Float], "v(_,_,P) v(_,_,i,P)", "write_imagef"),
    (ImageWrite, &[Int], "v(_,_,P) v(_,_,i,P)", "write_imagei"),
    (ImageWrite, &[Uint], "v(_,_,P) v(_,_,i,P)", "write_imageui"),
    (ImageWrite, &[Half], "v(_,_,P) v(_,_,i,P)", "write_imageh"),
    (ImageQuery, FIXED, "i(_)", "get_image_width get_image_height get_image_depth \
        get_image_channel_data_type get_image_channel_order get_image_num_mip_levels \
        get_image_num_samples"),
    (ImageQuery, FIXED, "z(_)", "get_image_array_size"),
    (ImageQuery, FIXED, "D(_)", "get_image_dim"),

    (Collective(Work), FIXED, "i(i)", "work_group_all work_group_any"),
    (Collective(Work), WIDE, "S(S,z) S(S,z,z) S(S,z,z,z)", "work_group_broadcast"),
    (Collective(Sub), FIXED, "i(i)", "sub_group_all sub_group_any"),
    (Collective(Sub), ANY, "T(T,u)", "sub_group_broadcast intel_sub_group_shuffle \
        intel_sub_group_shuffle_xor"),
    (Collective(Sub), ANY, "T(T,T,u)", "intel_sub_group_shuffle_down intel_sub_group_shuffle_up"),
    (NonUniform, ANY, "T(T,u)", "sub_group_shuffle sub_group_shuffle_xor sub_group_shuffle_up \
        sub_group_shuffle_down sub_group_non_uniform_broadcast"),
    (NonUniform, ANY, "T(T)", "sub_group_broadcast_first"),
    (NonUniform, FIXED, "i()", "sub_group_elect"),
    (NonUniform, FIXED, "i(i)", "sub_group_non_uniform_all sub_group_non_uniform_any"),
    (NonUniform, ANY, "i(S)", "sub_group_non_uniform_all_equal"),
    (NonUniform, FIXED, "B(i)", "sub_group_ballot"),
    (NonUniform, FIXED, "i(B)", "sub_group_inverse_ballot"),
    (NonUniform, FIXED, "i(B,u)", "sub_group_ballot_bit_extract"),
    (NonUniform, FIXED, "u(B)", "sub_group_ballot_bit_count sub_group_ballot_inclusive_scan \
        sub_group_ballot_exclusive_scan sub_group_ballot_find_lsb sub_group_ballot_find_msb"),
    (NonUniform, FIXED, "B()", "get_sub_group_eq_mask get_sub_group_ge_mask get_sub_group_gt_mask \
        get_sub_group_le_mask get_sub_group_lt_mask"),

    (Pipe, FIXED, "i(...)", "read_pipe write_pipe"),
    (Pipe, FIXED, "u(...)", "get_pipe_num_packets get_pipe_max_packets"),
    (Pipe, FIXED, "b(...)", "is_valid_reserve_id"),
    (Pipe, FIXED, "_(...)", "reserve_read_pipe reserve_write_pipe work_group_reserve_read_pipe \
        work_group_reserve_write_pipe sub_group_reserve_read_pipe sub_group_reserve_write_pipe"),
    (Pipe, FIXED, "v(...)", "commit_read_pipe commit_write_pipe work_group_commit_read_pipe \
        work_group_commit_write_pipe sub_group_commit_read_pipe sub_group_commit_write_pipe"),
    (Enqueue, FIXED, "i(...)", "enqueue_kernel enqueue_marker"),
    (Enqueue, FIXED, "u(...)", "get_kernel_work_group_size \
        get_kernel_preferred_work_group_size_multiple get_kernel_sub_group_count_for_ndrange \
        get_kernel_max_sub_group_size_for_ndrange"),
    (Enqueue, FIXED, "b(...)", "is_valid_event"),
    (Enqueue, FIXED, "v(...)", "retain_event release_event set_user_event_status \
        capture_event_profiling_info"),
    (Enqueue, FIXED, "_(...)", "create_user_event get_default_queue ndrange_1D ndrange_2D ndrange_3D"),

    (Pure, FIXED, "l(l,l)", "__builtin_expect"),
    (Pure, FIXED, "i(u)", "__builtin_popcount __builtin_parity"),
    (Pure, FIXED, "i(L)", "__builtin_popcountl __builtin_parityl"),
    (Pure, FIXED, "u(u)", "__builtin_bswap32 __builtin_bitreverse32"),
    (Pure, FIXED, "u(u,u)", "__builtin_rotateleft32 __builtin_rotateright32"),
    (Pure, &[Float], "S()", "__builtin_inff __builtin_huge_valf"),
    (Pure, &[Double], "S()", "__builtin_inf __builtin_huge_val"),
    (Pure, &[Float], "S(S)", "__builtin_fabsf __builtin_sqrtf __builtin_floorf __builtin_ceilf"),
    (Pure, &[Double], "S(S)", "__builtin_fabs __builtin_sqrt __builtin_floor __builtin_ceil"),
    (Pure, &[Float], "S(S,S,S)", "__builtin_fmaf"),
    (Pure, &[Double], "S(S,S,S)", "__builtin_fma"),
    (Assumption, FIXED, "v(b)", "__builtin_assume"),
    (Assumption, FIXED, "v()", "__builtin_unreachable"),
];

static BY_NAME: LazyLock<HashMap<&str, &Row>> = LazyLock::new(|| {
    ROWS.iter().flat_map(|row| row.3.split(' ').map(move |name| (name, row))).collect()
});

pub(super) fn lookup(name: &str) -> Option<Builtin> {
    let &&(role, elements, signatures, _) = BY_NAME.get(name)?;
    Some(Builtin { role, elements, lanes: None, signatures })
}
