//! Reading source files: decoding, preprocessing, declarations, layout and faults.

mod bodies;
mod bundles;
mod comments;
mod constants;
mod damage;
mod declarations;
mod devices;
mod faults;
mod files;
mod limits;
mod macros;
mod parameters;
mod printing;

use std::io;
use std::path::Path;

use clinch_syntax::{Files, Number, Options, Unit, parse};

/// Files in memory. The first is the main one.
struct Memory<'a>(&'a [(&'a str, &'a [u8])]);

impl Files for Memory<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(name, _)| Path::new(name) == path);
        Ok(found.ok_or(io::ErrorKind::NotFound)?.1.to_vec())
    }
}

fn read_files(files: &[(&str, &str)], options: &Options) -> Unit {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    parse(Path::new(files[0].0), options, &Memory(&files))
}

fn read(text: &str) -> Unit {
    read_files(&[("k.cl", text)], &Options::default())
}

fn rendered(unit: &Unit) -> String {
    let all = unit.diagnostics.iter().map(|d| unit.render(d, false));
    all.collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn clean(unit: Unit) -> Unit {
    assert_eq!(rendered(&unit), "");
    unit
}

/// Reads text that has no faults.
#[track_caller]
fn good(text: &str) -> Unit {
    clean(read(text))
}

/// Each kernel as `name(type name, …)`.
fn signatures(unit: &Unit) -> Vec<String> {
    let interface = &unit.interface;
    let first_line = |text: String| text.lines().next().unwrap().to_owned();
    interface.kernels.iter().map(|k| first_line(interface.fingerprint(k))).collect()
}

/// Each diagnostic as `file:line: message`.
fn messages(unit: &Unit) -> Vec<String> {
    let place = |location: Option<_>| location.map_or(String::new(), |l| unit.describe(l) + ": ");
    unit.diagnostics.iter().map(|d| place(d.location) + &d.message).collect()
}

/// The one error in `text`, as its message and its fix.
#[track_caller]
fn error(text: &str) -> (String, String) {
    let unit = read(text);
    assert!(unit.has_errors() && unit.diagnostics.len() == 1, "{text}\n{}", rendered(&unit));
    let only = unit.diagnostics[0].clone();
    (only.message, only.help.unwrap_or_default())
}

fn constant(unit: &Unit, name: &str) -> Option<Number> {
    let mut constants = unit.interface.constants.iter();
    constants.find(|c| c.name == name).map(|c| c.value)
}
