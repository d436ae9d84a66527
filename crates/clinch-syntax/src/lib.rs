//! The OpenCL C front end of clinch: source text in, an [`Interface`] out.
//!
//! This crate is internal to clinch, and nothing in it is stable. It needs no driver and keeps
//! no global state.

#![forbid(unsafe_code)]

mod analysis;
mod body;
pub mod checked;
mod constant;
mod contract;
mod declare;
mod decode;
mod diagnostic;
mod emit;
mod interface;
mod lexer;
mod limits;
mod options;
mod preprocess;
mod render;
mod source;
mod symbol;
mod token;
mod unit;

pub use contract::{Check, Checklist, Coverage, LaunchValues, Term};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use emit::{DriverSource, Variant};
pub use interface::*;
pub use options::{DeviceMacros, DiskFiles, Files, Options};
pub use unit::{Unit, parse};
