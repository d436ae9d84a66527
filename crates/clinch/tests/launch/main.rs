//! Launch shapes, and launches through `Program`.

mod allocations;
mod dynamic;
mod program;
mod repeats;
mod shapes;
mod spellings;
mod splits;
#[path = "../support/mod.rs"]
mod support;
mod tune;

use spellings::atoms::Atom;
