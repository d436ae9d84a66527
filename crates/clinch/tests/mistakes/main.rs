//! The mistakes of `docs/mistakes.md` that show at run time: each one's exact message, and a
//! correct twin that runs.

mod guard;
mod limits;
mod memory;
mod source;
#[path = "../support/mod.rs"]
mod support;
mod types;
