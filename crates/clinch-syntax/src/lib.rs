//! The OpenCL C front end of clinch: source text in, an [`Interface`] out.
//!
//! This crate is internal to clinch, and nothing in it is stable. It needs no driver and keeps
//! no global state.

#![forbid(unsafe_code)]

mod analysis;
mod ask;
mod bind;
mod builtins;
pub mod checked;
mod clauses;
mod contract;
mod decode;
mod device;
mod diagnostic;
mod emit;
mod flow;
mod interface;
mod lexer;
mod limits;
mod link;
mod number;
mod options;
mod preprocess;
mod print;
mod read;
mod render;
mod source;
mod spelling;
mod symbol;
mod syntax;
mod token;
mod tree;
mod typer;
mod unit;

pub use analysis::{
    ArrayProof, MAX_GROUP_SIDE, MAX_ID_END, Obligation, ObligationKind, Proofs, Requirement, SMALL,
    for_small_launches,
};
pub use contract::{
    Access, Array, Check, Condition, Formula, FormulaKind, Id, IdKind, IdLimits, Term,
};
pub use device::{DeviceMacros, Probe};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use emit::{DriverSource, Variant};
pub use interface::*;
pub use number::{BinaryOp, Layout, Number, Scalar, UnaryOp, arithmetic};
pub use options::{DiskFiles, Files, Options};
pub use read::{parse, parse_linked};
pub use unit::Unit;
