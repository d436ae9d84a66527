//! What the front end concludes from kernels' bodies and contracts. No device is needed.

mod contracts;
mod helpers;
mod lengths;
mod limits;
mod proofs;
mod shape;

use std::io;
use std::path::Path;

use clinch_check::{Bounds, BoundsOptions, Grid, Input, Unproved};
use clinch_syntax::{Files, Kernel, Options, SlotKind, Unit};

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

/// The last kernel of a source.
struct Subject {
    unit: Unit,
    bounds: Bounds,
}

impl Subject {
    #[track_caller]
    fn new(source: &str, options: BoundsOptions) -> Self {
        let unit = parse(source);
        assert!(!unit.has_errors(), "{source}\n{:#?}", unit.diagnostics);
        Self { bounds: Bounds::new(&unit, unit.interface.kernels.len() - 1, options), unit }
    }

    /// The texts of its checks.
    fn checks(&self) -> String {
        self.facts.checks.iter().map(|check| &*check.text).collect::<Vec<_>>().join("; ")
    }
}

impl std::ops::Deref for Subject {
    type Target = Kernel;

    fn deref(&self) -> &Kernel {
        self.unit.interface.kernels.last().unwrap()
    }
}

#[track_caller]
fn kernel(source: &str) -> Subject {
    Subject::new(source, BoundsOptions::default())
}

/// A launch, with a length or a value for some slots by name. Other arrays are huge, and values 0.
#[derive(Clone, Copy)]
struct Launch<'a> {
    kernel: &'a Subject,
    global: [usize; 3],
    local: [usize; 3],
    offset: [usize; 3],
    /// `name+4` is the integer four bytes into a slot, and `name@` a buffer's byte offset.
    slots: &'a [(&'a str, i128)],
}

impl<'a> Launch<'a> {
    fn new(kernel: &'a Subject, global: usize, local: usize, slots: &'a [(&str, i128)]) -> Self {
        Self { kernel, global: [global, 1, 1], local: [local, 1, 1], offset: [0; 3], slots }
    }

    /// What is not proved, or why the launch is refused.
    fn verdict(&self) -> Result<Unproved, String> {
        let grid = Grid {
            dimensions: 3,
            offset: self.offset,
            global: self.global,
            local: Some(self.local),
        };
        let (bounds, words) = (&self.kernel.bounds, self.words());
        bounds.evaluate(&grid, &words, &mut bounds.scratch()).map_err(|broken| {
            let violation = bounds.explain(broken, self.kernel, &grid, &words);
            format!("{violation}. {}", violation.fix())
        })
    }

    fn refusal(&self) -> Option<String> {
        self.verdict().err()
    }

    fn slot(&self, slot: usize, suffix: &str) -> Option<u64> {
        let name = format!("{}{suffix}", self.kernel.slots[slot].name);
        self.slots.iter().find(|(other, _)| *other == name).map(|(_, value)| *value as u64)
    }

    fn words(&self) -> Vec<u64> {
        let size_of = |ty| self.kernel.unit.interface.size_of(ty).unwrap_or(1);
        let own = self.kernel.slots.iter().enumerate().map(|(index, slot)| match &slot.kind {
            SlotKind::Buffer(to) | SlotKind::Local(to) => {
                self.slot(index, "").unwrap_or(1 << 40) * size_of(&to.pointee)
            }
            SlotKind::Value(ty) => {
                let bits =
                    self.slot(index, "").unwrap_or(0) & u64::MAX >> (64 - 8 * size_of(ty).min(8));
                self.slot(index, "+4").map_or(bits, |upper| upper << 32 | bits & 0xffff_ffff)
            }
            _ => 0,
        });
        let extra = self.kernel.bounds.extra_inputs().iter().map(|input| match *input {
            Input::ByteOffset(slot) => self.slot(slot, "@"),
            Input::Field { slot, offset: 0, .. } => self.slot(slot, ""),
            Input::Field { slot, offset, .. } => self.slot(slot, &format!("+{offset}")),
        });
        own.chain(extra.map(Option::unwrap_or_default)).collect()
    }
}
