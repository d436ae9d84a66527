//! Everything that clinch does with source text, on any bytes. A form feed starts the next file.

#![no_main]

use std::io;
use std::path::Path;

use clinch_syntax::{Files, Kernel, LaunchValues, Options, Term, Unit, Variant, parse};
use libfuzzer_sys::fuzz_target;

const NAMES: [&str; 3] = ["k.cl", "a.h", "b.h"];

struct Parts<'a>(&'a [u8]);

impl Files for Parts<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut parts = NAMES.iter().zip(self.0.split(|&byte| byte == 0x0c));
        let found = parts.find(|(name, _)| path.ends_with(name));
        Ok(found.ok_or(io::ErrorKind::NotFound)?.1.to_vec())
    }
}

/// A launch whose buffers have one length, and whose other quantities have another value.
struct Launch(i128, i128);

impl LaunchValues for Launch {
    fn get(&self, term: Term) -> Option<i128> {
        Some(if matches!(term, Term::Len(_)) { self.0 } else { self.1 })
    }
}

fn use_kernel(unit: &Unit, kernel: &Kernel) {
    assert!(unit.interface.fingerprint(kernel).starts_with(&kernel.name));
    if let Some(reason) = &kernel.unbindable {
        unit.render(reason, false);
    }
    for check in &kernel.facts.checks {
        for launch in [Launch(0, 1), Launch(3, 64), Launch(1 << 40, i32::MAX.into())] {
            if !check.allows(&launch) {
                assert!(!check.explain(kernel, &launch).is_empty());
            }
        }
    }
}

fuzz_target!(|bytes: &[u8]| {
    let unit = parse(Path::new(NAMES[0]), &Options::default(), &Parts(bytes));
    // Rendering is slow beside parsing, and the first few faults show as much as a hundred.
    for diagnostic in unit.diagnostics.iter().take(4) {
        assert!(!unit.render(diagnostic, false).is_empty());
    }
    for kernel in &unit.interface.kernels {
        use_kernel(&unit, kernel);
    }
    if !unit.has_errors() {
        for variant in [Variant::Plain, Variant::Views] {
            let source = unit.driver_source(variant);
            assert_eq!(source.entries.len(), unit.interface.kernels.len());
            source.translate_log("<source>:3:7: error: expected expression");
        }
    }
});
