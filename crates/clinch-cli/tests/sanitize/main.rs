//! `clinch sanitize`, around the C programs in `hosts/`.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod algorithms;
mod arguments;
mod command;
mod process;
mod programs;
mod support;
mod unset;
