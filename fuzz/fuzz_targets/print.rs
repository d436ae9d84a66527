//! The typer, the printer and the rewriter, on any bytes. Printed text must read as the same tree.

#![no_main]

use std::io;
use std::path::Path;

use clinch_syntax::checked::{CheckedOptions, Checks};
use clinch_syntax::{DeviceMacros, Files, Options, Unit, parse};
use libfuzzer_sys::fuzz_target;

struct Only<'a>(&'a [u8]);

impl Files for Only<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let is_main = path == Path::new("k.cl");
        is_main.then(|| self.0.to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }
}

fn read(bytes: &[u8], standard: u32) -> Unit {
    let device = Some(DeviceMacros::default());
    let options = Options { standard: Some(standard), device, ..Options::default() };
    parse(Path::new("k.cl"), &options, &Only(bytes))
}

/// The low bits of `choice` pick the options.
fn rewrite(unit: &Unit, kernel: usize, choice: usize) {
    let bit = |place: u32| choice >> place & 1 == 1;
    let options = CheckedOptions {
        checks: if bit(0) { Checks::ALL } else { Checks::SAFETY },
        takes_offsets: bit(1),
        is_cpu: bit(2),
        is_foreign: bit(3),
        local_memory: 32 << 10,
        has_wide_atomics: true,
    };
    let proved = if bit(4) { unit.proofs(kernel).proved(0) } else { Default::default() };
    if let Err(refusal) = unit.checked_source(kernel, &options, &proved) {
        assert!(!unit.render(&refusal, false).is_empty());
    }
}

fuzz_target!(|bytes: &[u8]| {
    let standard = if bytes.ends_with(b"2") { 200 } else { 120 };
    let unit = read(bytes, standard);
    if !unit.diagnostics.is_empty() {
        return;
    }
    unit.likely_faults();
    for kernel in 0..unit.interface.kernels.len() {
        rewrite(&unit, kernel, bytes.len());
    }
    // A name that nothing declares may be anything, so the tree is a guess until the device answers.
    let (Ok(text), false) = (unit.print(), unit.can_differ()) else { return };
    let again = read(text.as_bytes(), standard);
    let (first, second) = (unit.outline(), again.outline());
    let difference = first.iter().zip(&second).find(|(a, b)| a != b);
    assert!(
        first == second,
        "{text}\n{difference:?} {:?}",
        again.diagnostics.first().or(again.unread_bodies().next())
    );
});
