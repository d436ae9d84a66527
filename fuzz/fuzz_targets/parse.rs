//! Everything that clinch does with source text, on any bytes. A form feed starts the next file.

#![no_main]

use std::io;
use std::path::Path;

use clinch_check::{Bounds, BoundsOptions, Grid};
use clinch_syntax::{Files, Kernel, Options, Unit, Variant, parse};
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

fn use_kernel(unit: &Unit, kernel: &Kernel) {
    assert!(unit.interface.fingerprint(kernel).starts_with(&kernel.name));
    if let Some(reason) = &kernel.unbindable {
        unit.render(reason, false);
    }
    let index = unit.interface.kernels.iter().position(|own| std::ptr::eq(own, kernel)).unwrap();
    if unit.has_errors() || kernel.unbindable.is_some() {
        return;
    }
    let bounds = Bounds::new(unit, index, BoundsOptions { prove: true, guarded: false });
    for (word, side) in [(0, 1), (12, 64), (1 << 40, 1 << 30), (u64::MAX, 7)] {
        let grid =
            Grid { dimensions: 2, offset: [0; 3], global: [side, side, 1], local: Some([1; 3]) };
        let words = vec![word; kernel.slots.len() + bounds.extra_inputs().len()];
        if let Err(broken) = bounds.evaluate(&grid, &words, &mut bounds.scratch()) {
            assert!(!bounds.explain(broken, kernel, &grid, &words).to_string().is_empty());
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
