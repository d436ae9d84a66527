//! A kernel's rules, a device's limits and a launch's sizes in; a verdict out.
//!
//! [`Rules`] are worked out once for a kernel. A launch then [places](Rules::place) its arguments,
//! [checks](Rules::check_argument) each, and has its sizes [planned](Rules::plan). Each step can
//! end in a [`Refusal`].
//!
//! This crate is internal to clinch. It needs no driver, and only what `clinch` exports is stable.

#![forbid(unsafe_code)]

mod arguments;
mod bounds;
mod fault;
mod fix;
mod grid;
pub mod grids;
mod need;
mod parameter;
mod plan;
mod refusal;
mod rules;
mod shadow;
pub mod text;
mod types;

pub use arguments::{Given, GivenBuffer, GivenImage};
pub use bounds::{Bounds, BoundsOptions, Broken, Input, Scratch, Unproved, Violation};
pub use fault::{Fault, FaultKind, OtherAccess};
pub use fix::Fix;
pub use grid::Grid;
pub use need::Need;
pub use parameter::{Parameter, ParameterKind};
pub use refusal::{ArgumentRefusal, LimitRefusal, ListRefusal, Refusal, ShapeRefusal};
pub use rules::{KernelLimits, Limits, Rules, Sizes};
pub use shadow::{ShadowPlan, Span};
pub use types::{Field, Shape, Type, Types};
