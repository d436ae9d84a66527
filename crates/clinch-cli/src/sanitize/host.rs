//! The places in the host program that a finding names.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use addr2line::Loader;
use clinch_layer::Frame;

use crate::output::excerpt;

/// The files whose frames say nothing about the program.
const RUNTIMES: [&str; 4] = ["libc.so", "libpthread.so", "libpython", "python3"];

/// The symbols and lines of each executable and library that a finding has named.
#[derive(Default)]
pub struct Symbols(BTreeMap<OsString, Option<Loader>>);

#[derive(Default)]
struct Call {
    function: Option<String>,
    line: Option<String>,
}

impl Symbols {
    /// One line for each function, from the call itself out to `main`.
    pub fn describe(&mut self, frames: &[Frame]) -> Vec<String> {
        let mut lines = Vec::new();
        for frame in frames {
            match frame {
                Frame::Script(file, line) => lines.push(format!("{file}:{line}")),
                Frame::Native { module, address, symbol } => {
                    let name = Path::new(module).file_name().unwrap_or_default().to_string_lossy();
                    if RUNTIMES.iter().any(|start| name.starts_with(start)) {
                        break;
                    }
                    let loader = self.0.entry(module.clone());
                    let loader = loader.or_insert_with(|| Loader::new(module).ok()).as_ref();
                    for Call { function, line } in calls(loader, *address, symbol.as_deref()) {
                        let place = line.unwrap_or_else(|| format!("{name}+{address:#x}"));
                        let named = function.map(|name| format!("{} ({place})", excerpt(&name)));
                        lines.push(named.unwrap_or(place));
                    }
                }
            }
        }
        lines
    }
}

/// The call at an address, after those that were inlined there.
fn calls(loader: Option<&Loader>, address: u64, export: Option<&str>) -> Vec<Call> {
    let mut frames = loader.and_then(|loader| loader.find_frames(address).ok());
    let frames = std::iter::from_fn(|| frames.as_mut()?.next().ok()?);
    let mut calls = Vec::from_iter(frames.map(|frame| Call {
        function: frame.function.and_then(|name| Some(name.demangle().ok()?.into_owned())),
        line: frame.location.and_then(|place| Some(format!("{}:{}", place.file?, place.line?))),
    }));
    let mut outermost = calls.pop().unwrap_or_default();
    outermost.function = outermost.function.or_else(|| {
        let symbol = loader.and_then(|loader| loader.find_symbol(address)).or(export)?;
        Some(addr2line::demangle_auto(symbol.into(), None).into_owned())
    });
    calls.push(outermost);
    calls
}
