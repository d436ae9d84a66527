//! The text that a driver compiles, as far as that can be judged without one.

mod bundle_pointers;
mod checked;
mod devices;
mod includes;
mod logs;
mod warnings;

use std::io;
use std::path::Path;

use clinch_syntax::{DriverSource, Files, Options, Unit, Variant};

struct Texts<'a, S>(&'a [(S, S)]);

impl<S: AsRef<str>> Files for Texts<'_, S> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(name, _)| Path::new(name.as_ref()) == path);
        let (_, text) = found.ok_or(io::ErrorKind::NotFound)?;
        Ok(text.as_ref().into())
    }
}

/// Parses the first of these files.
fn parse<S: AsRef<str>>(files: &[(S, S)]) -> Unit {
    let main = Path::new(files[0].0.as_ref());
    clinch_syntax::parse(main, &Options::default(), &Texts(files))
}

#[track_caller]
fn plain<S: AsRef<str>>(files: &[(S, S)]) -> DriverSource {
    let unit = parse(files);
    assert!(!unit.has_errors(), "{:?}", unit.diagnostics);
    unit.driver_source(Variant::Plain)
}
