//! `clinch::algo` against the standard library, on every path that the device can run.
//!
//! The ignored tests need a large GPU or several minutes: run them with `--include-ignored`.

mod accuracy;
mod cases;
mod elementwise;
mod group;
mod large;
mod misuse;
mod oclgrind;
mod random;
mod reduce;
mod scan;
mod segments;
mod sort;
mod state;
