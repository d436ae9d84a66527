//! Structs of buffers as kernel arguments, on a real device.

mod bindings;
mod errors;
mod forms;
mod program;
mod ragged;
#[path = "../support/mod.rs"]
mod support;

use support::{assert_mentions, buffer, device};

clinch::kernels!(mod lists = "tests/bundles/kernels/lists.cl");
