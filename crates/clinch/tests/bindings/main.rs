//! Generated bindings, run on a device.

mod elements;
mod encodings;
mod layouts;
mod names;
mod options;
mod parameters;
mod random;
mod records;
mod vectors;
#[path = "../support/mod.rs"]
mod support;

use support::{device};

