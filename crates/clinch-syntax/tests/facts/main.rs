//! What the front end concludes from kernels' bodies and contracts. No device is needed.

mod contracts;
mod helpers;
mod lengths;
mod limits;
mod shape;

use std::io;
use std::path::Path;

use clinch_syntax::{Checklist, Files, Kernel, LaunchValues, Options, Term, Unit};

struct Text<'a>(&'a str);

impl Files for Text<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match path.to_str() {
            Some("k.cl") => Ok(self.0.into()),
            Some("grouped.h") => Ok("int pick(void) { return get_local_id(0); }".into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

fn parse_with(source: &str, options: &Options) -> Unit {
    clinch_syntax::parse(Path::new("k.cl"), options, &Text(source))
}

fn parse(source: &str) -> Unit {
    parse_with(source, &Options::default())
}

/// The last kernel in `source`, which must have no errors.
#[track_caller]
fn kernel(source: &str) -> Kernel {
    let mut unit = parse(source);
    assert!(!unit.has_errors(), "{source}\n{:#?}", unit.diagnostics);
    unit.interface.kernels.pop().expect("a kernel")
}

/// A launch, with a length or a value for some slots by name.
#[derive(Clone, Copy)]
struct Launch<'a> {
    kernel: &'a Kernel,
    global: [i128; 3],
    local: [i128; 3],
    offset: [i128; 3],
    /// `name+4` is the integer four bytes into a slot, and `name@` a buffer's byte offset.
    slots: &'a [(&'a str, i128)],
}

impl<'a> Launch<'a> {
    fn new(kernel: &'a Kernel, global: i128, local: i128, slots: &'a [(&str, i128)]) -> Self {
        Self { kernel, global: [global, 1, 1], local: [local, 1, 1], offset: [0; 3], slots }
    }

    /// The explanation of the first check that fails.
    fn refusal(&self) -> Option<String> {
        let failed = self.kernel.facts.checks.iter().find(|check| !check.allows(self));
        assert_eq!(Checklist::new(&self.kernel.facts.checks).allows(self), failed.is_none());
        failed.map(|check| check.explain(self.kernel, self))
    }

    fn slot(&self, slot: usize, suffix: &str) -> Option<i128> {
        let name = format!("{}{suffix}", self.kernel.slots[slot].name);
        self.slots.iter().find(|(other, _)| *other == name).map(|(_, value)| *value)
    }
}

impl LaunchValues for Launch<'_> {
    fn get(&self, term: Term) -> Option<i128> {
        let pick = |sizes: [i128; 3], dimension: Option<u8>| {
            Some(dimension.map_or_else(|| sizes.iter().product(), |d| sizes[usize::from(d)]))
        };
        match term {
            Term::Len(slot) | Term::Value { slot, offset: 0, .. } => self.slot(slot, ""),
            Term::Value { slot, offset, .. } => self.slot(slot, &format!("+{offset}")),
            Term::ByteOffset(slot) => self.slot(slot, "@"),
            Term::GlobalSize(d) => pick(self.global, d),
            Term::LocalSize(d) => pick(self.local, d),
            Term::NumGroups(d) => pick([0, 1, 2].map(|d| self.global[d] / self.local[d]), d),
            Term::GlobalOffset(d) => pick(self.offset, Some(d)),
        }
    }
}
