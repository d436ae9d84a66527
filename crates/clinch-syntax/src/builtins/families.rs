//! The built-in functions whose names are put together from parts, such as `convert_int4_sat`.

use super::table::{ANY, ATOMS, FIXED, STORE, UPDATE, WIDE};
use super::{Builtin, Group, Role, VectorAccess};
use crate::Scalar;
use crate::number::LANES;

pub(super) fn lookup(name: &str) -> Option<Builtin> {
    let after = |prefix| name.strip_prefix(prefix);
    if let Some(rest) = after("convert_") {
        let rest = without_rounding(rest);
        let target = rest.strip_suffix("_sat");
        to_type(target.unwrap_or(rest), Role::Convert { saturates: target.is_some() })
    } else if let Some(target) = after("as_") {
        to_type(target, Role::Reinterpret)
    } else if let Some(rest) = after("vload") {
        vector_access(rest, false)
    } else if let Some(rest) = after("vstore") {
        vector_access(rest, true)
    } else if let Some(rest) = after("atomic_") {
        atomic(rest)
    } else if let Some(rest) = after("work_group_") {
        reduction(rest, Role::Collective(Group::Work), WIDE, "S(S)")
    } else if let Some(rest) = after("sub_group_non_uniform_") {
        reduction(rest, Role::NonUniform, ANY, "S(S)")
    } else if let Some(rest) = after("sub_group_clustered_") {
        reduction(rest, Role::NonUniform, ANY, "S(S,u)")
    } else {
        reduction(after("sub_group_")?, Role::Collective(Group::Sub), ANY, "S(S)")
    }
}

fn without_rounding(name: &str) -> &str {
    let modes = ["_rte", "_rtz", "_rtp", "_rtn"];
    modes.iter().find_map(|mode| name.strip_suffix(mode)).unwrap_or(name)
}

fn lanes(digits: &str) -> Option<u8> {
    match digits {
        "" => Some(1),
        _ => LANES.into_iter().find(|lanes| lanes.to_string() == digits),
    }
}

fn to_type(target: &str, role: Role) -> Option<Builtin> {
    let element = target.trim_end_matches(|c: char| c.is_ascii_digit());
    let index = ANY.iter().position(|scalar| scalar.name() == element)?;
    let lanes = Some(lanes(&target[element.len()..])?);
    Some(Builtin { role, elements: &ANY[index..=index], lanes, signatures: "T(_)" })
}

/// `name` is what follows `vload` or `vstore`.
fn vector_access(name: &str, is_store: bool) -> Option<Builtin> {
    let aligned = name.strip_prefix("a_half");
    let half = aligned.or(name.strip_prefix("_half"));
    let lanes = match half {
        Some(rest) if is_store => lanes(without_rounding(rest))?,
        Some(rest) => lanes(rest)?,
        None => lanes(name).filter(|&lanes| lanes > 1)?,
    };
    let stride = if aligned.is_some() { lanes.next_power_of_two() } else { lanes };
    let align = if aligned.is_some() { stride } else { 1 };
    let offset = usize::from(is_store);
    let access = VectorAccess { is_store, offset, pointer: offset + 1, lanes, stride, align };
    let (elements, signatures): (&[Scalar], _) = match (half, is_store) {
        (None, false) => (ANY, "T(z,S*)"),
        (None, true) => (ANY, "v(T,z,S*)"),
        (Some(_), false) => (&[Scalar::Float], "T(z,h*)"),
        (Some(_), true) => (&[Scalar::Float, Scalar::Double], "v(T,z,h*)"),
    };
    Some(Builtin { role: Role::VectorAccess(access), elements, lanes: Some(lanes), signatures })
}

/// The atomics of OpenCL C 2.0. An `_explicit` one also takes orders and perhaps a scope.
fn atomic(name: &str) -> Option<Builtin> {
    const LOAD: Role = Role::Atomic { reads: true, writes: false, expected: None };
    const COMPARE: Role = Role::Atomic { reads: true, writes: true, expected: Some(1) };
    let explicit = name.strip_suffix("_explicit");
    let (role, elements, plain, with_order) = match explicit.unwrap_or(name) {
        "load" => (LOAD, ATOMS, "S(A*)", "S(A*,_) S(A*,_,_)"),
        "store" => (STORE, ATOMS, "v(A*,S)", "v(A*,S,_) v(A*,S,_,_)"),
        "exchange" | "fetch_add" | "fetch_sub" | "fetch_or" | "fetch_xor" | "fetch_and"
        | "fetch_min" | "fetch_max" => (UPDATE, ATOMS, "S(A*,S)", "S(A*,S,_) S(A*,S,_,_)"),
        "compare_exchange_strong" | "compare_exchange_weak" => {
            (COMPARE, ATOMS, "b(A*,S*,S)", "b(A*,S*,S,_,_) b(A*,S*,S,_,_,_)")
        }
        "flag_test_and_set" => (UPDATE, FIXED, "b(A*)", "b(A*,_) b(A*,_,_)"),
        "flag_clear" => (STORE, FIXED, "v(A*)", "v(A*,_) v(A*,_,_)"),
        _ => return None,
    };
    let signatures = if explicit.is_some() { with_order } else { plain };
    Some(Builtin { role, elements, lanes: None, signatures })
}

fn reduction(
    name: &str,
    role: Role,
    elements: &'static [Scalar],
    signatures: &'static str,
) -> Option<Builtin> {
    let forms = ["reduce_", "scan_inclusive_", "scan_exclusive_"];
    let elements = match forms.iter().find_map(|form| name.strip_prefix(form))? {
        "add" | "min" | "max" | "mul" | "and" | "or" | "xor" => elements,
        "logical_and" | "logical_or" | "logical_xor" => FIXED,
        _ => return None,
    };
    Some(Builtin { role, elements, lanes: None, signatures })
}
