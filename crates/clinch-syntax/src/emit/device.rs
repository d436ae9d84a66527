//! The text for one device, from a unit that was read for none.
//!
//! Bindings are generated with a fixed set of macros. Which kernels a device has, and what a macro
//! gives there, can differ. So the text is edited as that device reads it, while the assertions
//! still state what the bindings expect.

use super::{DriverSource, Variant, assertions, signature};
use crate::{Kernel, Location, Unit};

impl Unit {
    /// The text of `seen`, which is a device's reading of the same files and has no errors. The
    /// entries and the assertions are those of this unit's kernels. It may be this unit itself,
    /// if that [cannot differ](Self::can_differ).
    pub fn driver_source_for(&self, variant: Variant, seen: &Self) -> DriverSource {
        let atomics = assertions::atomics(&self.tree);
        let signatures = signature::of_kernels(self, true);
        let mut source = seen.write(variant, true, |kernel, _| {
            let Some((index, bound)) = self.namesake(kernel) else {
                return Vec::new();
            };
            let definition = signatures[index].definitions.first();
            let definition = definition.filter(|_| bound.unbindable.is_none());
            let mut lines = definition
                .map_or_else(Vec::new, |d| assertions::for_kernel(self, &atomics, bound, d));
            for line in &mut lines {
                let own = line.subject.and_then(|subject| seen.same_place(self, subject));
                line.subject = own.or(Some(kernel.location));
            }
            lines
        });
        let entries = self.interface.kernels.iter().map(|bound| {
            let name = &bound.name;
            match (&bound.unbindable, seen.namesake(bound)) {
                (Some(reason), _) => Err(reason.message.clone()),
                (None, None) => Err(format!("an `#if` leaves `{name}` out on this device")),
                (None, Some((_, kernel))) if has_other_fields(bound, kernel) => Err(format!(
                    "an `#if` gives a struct that `{name}` takes other fields on this device"
                )),
                (None, Some((index, _))) => source.entries[index].clone(),
            }
        });
        source.entries = entries.collect();
        source
    }

    fn namesake(&self, kernel: &Kernel) -> Option<(usize, &Kernel)> {
        let mut kernels = self.interface.kernels.iter().enumerate();
        kernels.find(|(_, own)| own.name == kernel.name)
    }

    /// This unit's name for a location in another reading of the same files.
    fn same_place(&self, other: &Self, location: Location) -> Option<Location> {
        let file = self.file_at(&other.sources[location.file as usize].path)? as u32;
        Some(Location { file, ..location })
    }
}

/// Whether bundles' fields differ in name or order, which no driver could tell.
fn has_other_fields(bound: &Kernel, seen: &Kernel) -> bool {
    fn fields(kernel: &Kernel) -> impl Iterator<Item = &str> {
        let names = kernel.slots.iter().map(|slot| slot.name.split_once('.'));
        names.filter_map(|name| Some(name?.1))
    }
    !fields(bound).eq(fields(seen))
}
