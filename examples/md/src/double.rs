//! The engine in double precision.

// KINDS is given its real value at load.
clinch::kernels!(mod md = "kernels/md.cl", define("REAL" = "double"), define("KINDS" = "1"));

#[path = "engine/mod.rs"]
pub mod engine;

fn narrow(value: f64) -> md::real {
    value
}

fn widen(value: md::real) -> f64 {
    value
}
