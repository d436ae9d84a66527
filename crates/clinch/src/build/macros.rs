//! Asking a device's compiler for its macros, and remembering what it said.

use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::Mutex;

use clinch_check::Grid;
use clinch_syntax::{DeviceMacros, Probe};
use opencl_sys as cl;

use super::compile::c_options;
use crate::cache::{Cache, Key};
use crate::device::Context;
use crate::driver::DriverResult;
use crate::sync::lock;
use crate::{Device, Result};

/// A context's answers so far, for each set of compiler options.
#[derive(Default)]
struct MacroCache(Mutex<HashMap<String, DeviceMacros>>);

fn key(device: &Device, options: &str) -> Key {
    Key::new(device.info(), options, Probe::KERNEL)
}

/// What this process, or one before it, has learnt of the compiler with these options.
pub(super) fn known(device: &Device, options: &str) -> Result<DeviceMacros> {
    let mut answers = lock(&device.context()?.extensions.get_or_init(MacroCache::default).0);
    let macros = answers.entry(options.to_owned()).or_insert_with(|| {
        let mut macros = DeviceMacros::new(device.info().address_bits, device.info().has_fp64());
        if let Some(stored) = Cache::open().and_then(|cache| cache.load(&key(device, options))) {
            macros.learn(stored.log);
        }
        macros
    });
    Ok(macros.clone())
}

/// Runs `probe`, and gives all that is known with its answers.
///
/// `None` if it cannot be built. That is for the options' sake, which the real build will report.
pub(super) fn ask(device: &Device, options: &str, probe: &Probe) -> Result<Option<DeviceMacros>> {
    let (context, mut macros) = (device.context()?, known(device, options)?);
    context.check_alive()?;
    let written = run(context, &c_options(options)?, probe)
        .map_err(|failure| context.explain(failure, &context.default_state, false))
        .map_err(|error| error.context(format_args!("cannot ask {device} for its macros")))?;
    let Some(written) = written else { return Ok(None) };
    // Another thread may have asked meanwhile.
    let mut answers = lock(&context.extensions.get_or_init(MacroCache::default).0);
    macros = answers.remove(options).unwrap_or(macros);
    macros.learn(written);
    answers.insert(options.to_owned(), macros.clone());
    if let Some(cache) = Cache::open() {
        cache.store_text(&key(device, options), macros.answers());
    }
    Ok(Some(macros))
}

/// It has a queue and a buffer of its own, so that it neither waits for the user's work nor counts
/// against the user's memory.
fn run(context: &Context, options: &CStr, probe: &Probe) -> DriverResult<Option<Vec<u8>>> {
    let program = context.raw.program_from_source(&probe.text)?;
    match program.build(options) {
        Err(failure) if failure.may_follow_a_crash() => return Err(failure),
        Err(_) => return Ok(None),
        Ok(()) => {}
    }
    let mut kernel = program.kernel(&CString::new(Probe::KERNEL).unwrap_or_default())?;
    let buffer = context.raw.buffer(cl::CL_MEM_READ_WRITE, Probe::BYTES)?;
    let (queue, mut written) = (context.raw.queue(false, false)?, vec![0u8; Probe::BYTES]);
    let grid = Grid { dimensions: 1, offset: [0; 3], global: [1; 3], local: None };
    // SAFETY: the kernel takes one buffer, and writes at most `Probe::BYTES` of it. Both transfers
    // block, and `written` has as many bytes.
    unsafe {
        queue.command().blocking(true).write(&buffer, 0, written.as_ptr(), written.len())?;
        kernel.set_memory(0, buffer.address())?;
        queue.command().run(&kernel, &grid)?;
        queue.command().blocking(true).read(&buffer, 0, written.as_mut_ptr(), written.len())?;
    }
    Ok(Some(written))
}
