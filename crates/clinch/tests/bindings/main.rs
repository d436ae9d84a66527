//! Generated bindings, run on a device.

mod elements;
mod encodings;
mod generic;
mod layouts;
mod names;
mod options;
mod parameters;
mod random;
mod records;
#[path = "../support/mod.rs"]
mod support;
mod vectors;

use support::device;
