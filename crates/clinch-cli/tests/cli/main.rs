//! The `clinch` command, run as a user runs it.

mod check;
#[cfg(target_os = "linux")]
mod doctor;
mod files;
mod images;
mod inspect;
mod mistakes;
mod npy;
mod shell;
mod support;
mod tune;
mod values;
