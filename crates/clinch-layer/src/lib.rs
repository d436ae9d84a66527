//! The library that `clinch sanitize` puts between a program and its OpenCL driver.
//!
//! The program's own programs and kernels stay as it made them. A launch enqueues a checked twin of
//! its kernel instead, and what goes wrong is written to the [`Session`] that the command reads.
//!
//! This crate is internal to clinch, and nothing in it is stable. Each module imports only those
//! that are listed before it.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod session;

mod driver;

mod registry;

mod call_site;

mod report;

mod memory;

mod program;

mod kernel;

mod arguments;

mod records;

mod launch;

mod hooks;

mod icd;

pub use session::{Counter, Event, Finding, Frame, Key, Session, Settings};

/// A panic ends the process or is caught outside any lock, so poison says nothing here.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
