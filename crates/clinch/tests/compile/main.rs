//! What the Rust toolchain makes of programs that use `kernels!`. These tests run it.

mod layouts;
mod mistakes;
#[path = "../bindings/random.rs"]
mod random;
mod rebuilds;
mod toolchain;
mod warnings;
