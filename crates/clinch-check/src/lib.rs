//! A kernel's rules, a device's limits and a launch's sizes in; a verdict out.
//!
//! This crate is internal to clinch, and nothing in it is stable. It needs no driver.

#![forbid(unsafe_code)]

mod fault;
mod grid;
pub mod grids;

pub use fault::{Fault, FaultKind};
pub use grid::Grid;
