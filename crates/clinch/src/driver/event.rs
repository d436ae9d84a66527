//! Events: waiting, polling, timing and callbacks.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;
use std::thread;

use opencl_sys as cl;

use super::handle::{self, Handle};
use super::table::Raw;
use super::{DriverError, DriverResult};
use crate::sync::lock;

pub(crate) struct Event(pub(super) Handle);

/// What an event's callback shares with a future.
#[derive(Default)]
pub(crate) struct Signal {
    pub fired: bool,
    pub waker: Option<Waker>,
}

impl Event {
    pub fn wait(&self) -> DriverResult {
        // SAFETY: one live event is named.
        unsafe { self.0.api.clWaitForEvents(1, &raw const self.0.raw) }
    }

    /// Whether the command has run. A command that failed is a fault.
    pub fn is_complete(&self) -> DriverResult<bool> {
        // SAFETY: the event is alive, and `value` passes a place of the size it names.
        let status: i32 = handle::value(|size, out, needed| unsafe {
            self.0.api.clGetEventInfo(
                self.0.raw,
                cl::CL_EVENT_COMMAND_EXECUTION_STATUS,
                size,
                out,
                needed,
            )
        })?;
        if status < 0 {
            Err(DriverError { call: "a queued command", status })
        } else {
            Ok(status == cl::CL_COMPLETE)
        }
    }

    /// One of the `CL_PROFILING_COMMAND_*` times, in nanoseconds of the device's clock.
    pub fn time(&self, name: u32) -> DriverResult<u64> {
        // SAFETY: the event is alive, and `value` passes a place of the size it names.
        handle::value(|size, out, needed| unsafe {
            self.0.api.clGetEventProfilingInfo(self.0.raw, name, size, out, needed)
        })
    }

    /// Fires `signal` when the command has run or failed.
    pub fn signal_when_done(&self, signal: &Arc<Mutex<Signal>>) -> DriverResult {
        waking_thread()
            .ok_or(DriverError { call: "starting a thread", status: cl::CL_OUT_OF_HOST_MEMORY })?;
        let data = Arc::into_raw(Arc::clone(signal)).cast_mut();
        // SAFETY: the driver calls `fire` once, which takes over the reference in `data`. If it
        // refuses the callback, the reference is still ours to drop.
        unsafe {
            let result =
                self.0.api.clSetEventCallback(self.0.raw, cl::CL_COMPLETE, fire, data.cast());
            result.inspect_err(|_| drop(Arc::from_raw(data)))
        }
    }
}

extern "system" fn fire(_event: Raw, _status: i32, data: *mut c_void) {
    // SAFETY: `signal_when_done` made `data` from this type, for this one call.
    let signal = unsafe { Arc::from_raw(data.cast::<Mutex<Signal>>()) };
    if let Some(thread) = waking_thread() {
        let _ = thread.send(signal);
    }
}

/// The thread that runs wakers. One may poll or drop its task, and so wait for the device, which is
/// undefined inside a driver's callback.
fn waking_thread() -> Option<&'static Sender<Arc<Mutex<Signal>>>> {
    static THREAD: OnceLock<Option<Sender<Arc<Mutex<Signal>>>>> = OnceLock::new();
    let start = || {
        let (sender, signals) = mpsc::channel();
        let thread = thread::Builder::new().name("clinch-waker".to_owned());
        let started = thread.spawn(|| signals.into_iter().for_each(wake));
        started.ok().map(|_| sender)
    };
    THREAD.get_or_init(start).as_ref()
}

fn wake(signal: Arc<Mutex<Signal>>) {
    // One executor's panic must not end the thread for the others.
    let _ = catch_unwind(AssertUnwindSafe(move || {
        let waker = {
            let mut signal = lock(&signal);
            signal.fired = true;
            signal.waker.take()
        };
        waker.map(Waker::wake)
    }));
}
