//! Lennard-Jones molecular dynamics on clinch. `README.md` is the manual.
//!
//! To see clinch at work, read `kernels/verlet.cl` and then `src/engine/mod.rs`.

#![cfg_attr(not(feature = "unchecked"), forbid(unsafe_code))]

pub mod lattice;
pub mod potential;
pub mod ranks;
pub mod read;
pub mod simulation;
pub mod system;
pub mod write;

mod engine;
mod slab;
