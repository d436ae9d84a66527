//! The constants that stay names in the tree, because compilers spell or number them differently.

use crate::{Number, Scalar};

/// The type of the constant of this name, and its value if every device agrees on it.
pub fn constant(name: &str) -> Option<(Scalar, Option<Number>)> {
    let float = |scalar, value| Some((scalar, Some(Number::Float(value))));
    let is_numbered = ["CLK_", "memory_order_", "memory_scope_", "FP_ILOGB"];
    match name {
        "true" | "false" => Some((Scalar::Bool, Some(Number::Integer((name == "true").into())))),
        "INFINITY" | "HUGE_VALF" => float(Scalar::Float, f64::INFINITY),
        "HUGE_VAL" => float(Scalar::Double, f64::INFINITY),
        "NAN" => float(Scalar::Float, f64::NAN),
        // These are events, queues and reservations.
        _ if name.starts_with("CLK_NULL_") => None,
        _ if is_numbered.iter().any(|prefix| name.starts_with(prefix)) => Some((Scalar::Int, None)),
        _ => None,
    }
}
