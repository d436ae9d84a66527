//! Rewritten kernels on a device: each way to leave memory is caught, and changes nothing else.

mod barriers;
mod harness;
mod memory;
mod races;
mod refusals;
mod reported;
#[path = "../support/mod.rs"]
mod support;
mod undefined;
mod unset;
