//! The engine in single precision: the same kernels and the same Rust, with other generated types.

// KINDS is given its real value at load.
clinch::kernels!(mod md = "kernels/md.cl", define("REAL" = "float"), define("KINDS" = "1"));

#[allow(clippy::duplicate_mod, reason = "once for each precision")]
#[path = "engine/mod.rs"]
pub mod engine;

fn narrow(value: f64) -> md::real {
    value as f32
}

fn widen(value: md::real) -> f64 {
    value.into()
}
