//! Watches and fails this thread's driver calls, for the tests of what no caller can see.

use std::cell::RefCell;

use super::{DriverError, DriverResult};

#[derive(Default)]
struct Spy {
    calls: Option<Vec<&'static str>>,
    failure: Option<Failure>,
    made: usize,
    released: usize,
}

/// Which calls fail, counted from the start of [`record`].
#[derive(Clone, Copy)]
pub(crate) struct Failure {
    pub first: usize,
    pub status: i32,
    /// Whether every later call fails too, as on a lost device.
    pub lasting: bool,
}

thread_local! {
    static SPY: RefCell<Spy> = RefCell::default();
}

pub(super) fn intercept(call: &'static str) -> DriverResult {
    // A release cannot fail on a valid object, and refusing one would be the leak itself.
    if call.starts_with("clRelease") {
        SPY.with_borrow_mut(|spy| spy.released += 1);
        return Ok(());
    }
    SPY.with_borrow_mut(|spy| {
        let Some(calls) = &mut spy.calls else {
            return Ok(());
        };
        let index = calls.len();
        calls.push(call);
        match spy.failure {
            Some(Failure { first, status, lasting })
                if index == first || (lasting && index > first) =>
            {
                Err(DriverError { call, status })
            }
            _ => Ok(()),
        }
    })
}

pub(super) fn count_object() {
    SPY.with_borrow_mut(|spy| spy.made += 1);
}

pub(crate) fn objects_made() -> usize {
    SPY.with_borrow(|spy| spy.made)
}

/// The references that this thread has taken, less the release calls that it has made.
pub(crate) fn live_objects() -> isize {
    SPY.with_borrow(|spy| spy.made as isize - spy.released as isize)
}

/// Runs `work`, and returns its result with the driver calls that it made.
pub(crate) fn record<R>(
    failure: Option<Failure>,
    work: impl FnOnce() -> R,
) -> (R, Vec<&'static str>) {
    SPY.with_borrow_mut(|spy| (spy.calls, spy.failure) = (Some(Vec::new()), failure));
    let result = work();
    (result, SPY.with_borrow_mut(|spy| spy.calls.take().unwrap_or_default()))
}
