//! OpenCL C's built-in functions, as far as a launch is concerned.

/// What a call to a name that the program does not define may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    /// It evaluates its arguments, returns, and behaves alike in a whole launch and in its parts.
    Plain,
    /// As `Plain`, but it depends on the size of the launch or on its groups.
    Grouped,
    Unknown,
}

pub(super) fn classify(name: &str) -> Builtin {
    if is_grouped(name) {
        Builtin::Grouped
    } else if is_plain(name) {
        Builtin::Plain
    } else {
        Builtin::Unknown
    }
}

pub(super) fn is_grouped(name: &str) -> bool {
    is_launch_query(name) || has_prefix(name, GROUP_PREFIXES) || name == "barrier"
}

const GROUP_PREFIXES: &[&str] =
    &["work_group_", "sub_group_", "intel_sub_group_", "get_sub_group_", "async_work_group_"];

fn has_prefix(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// The work-item functions other than `get_global_id` and `get_work_dim`.
pub(super) fn is_launch_query(name: &str) -> bool {
    matches!(
        name,
        "get_global_size"
            | "get_global_offset"
            | "get_global_linear_id"
            | "get_local_id"
            | "get_local_size"
            | "get_local_linear_id"
            | "get_enqueued_local_size"
            | "get_group_id"
            | "get_num_groups"
            | "get_num_sub_groups"
            | "get_max_sub_group_size"
            | "get_enqueued_num_sub_groups"
            | "wait_group_events"
    )
}

/// The plain built-ins that belong to no family, with a space on each side of every name.
const PLAIN: &str = " get_global_id get_work_dim \
    acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil copysign cos \
    cosh cospi erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot \
    ilogb ldexp lgamma lgamma_r log log10 log1p log2 logb mad maxmag minmag modf nan nextafter pow \
    pown powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi \
    tgamma trunc \
    abs abs_diff add_sat clamp clz ctz hadd mad24 mad_hi mad_sat max min mul24 mul_hi popcount \
    rhadd rotate sub_sat upsample bit_reverse bitfield_insert bitfield_extract_signed \
    bitfield_extract_unsigned dot_acc_sat \
    degrees mix radians sign smoothstep step \
    cross distance dot fast_distance fast_length fast_normalize length normalize \
    all any bitselect isequal isfinite isgreater isgreaterequal isinf isless islessequal \
    islessgreater isnan isnormal isnotequal isordered isunordered select signbit \
    mem_fence read_mem_fence write_mem_fence prefetch printf shuffle shuffle2 vec_step \
    to_global to_private get_fence offsetof \
    __builtin_offsetof __builtin_expect __builtin_astype __builtin_convertvector __builtin_inff \
    __builtin_nanf __builtin_huge_val __builtin_huge_valf ";

/// What may follow `native_` and `half_`.
const APPROXIMATED: &[&str] = &[
    "cos", "divide", "exp", "exp10", "exp2", "log", "log10", "log2", "powr", "recip", "rsqrt",
    "sin", "sqrt", "tan",
];

const PLAIN_PREFIXES: &[&str] =
    &["atomic_", "atom_", "read_image", "write_image", "get_image_", "vload", "vstore"];

const SCALARS: &[&str] = &[
    "char",
    "uchar",
    "short",
    "ushort",
    "int",
    "uint",
    "long",
    "ulong",
    "half",
    "float",
    "double",
    "size_t",
    "ptrdiff_t",
    "intptr_t",
    "uintptr_t",
];

fn is_plain(name: &str) -> bool {
    let after = |a, b| name.strip_prefix(a).or_else(|| name.strip_prefix(b));
    has_prefix(name, PLAIN_PREFIXES)
        || after("convert_", "as_").is_some_and(|target| has_prefix(target, SCALARS))
        || after("native_", "half_").is_some_and(|function| APPROXIMATED.contains(&function))
        || PLAIN.contains(&format!(" {name} "))
}
