//! Launch shapes, and launches through `Program`.

mod allocations;
mod program;
mod repeats;
mod shapes;
#[path = "../support/mod.rs"]
mod support;
