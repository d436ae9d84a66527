//! The text that a driver compiles.
//!
//! It has three parts: a prelude of helper types; the user's files, embedded in one another and
//! edited where a kernel's parameters change; and an appendix of assertions and wrapper kernels.

mod assertions;
mod bundle_use;
mod device;
mod directives;
mod edits;
mod embed;
mod log;
mod rewrite;
mod signature;
mod spell;
mod writer;

use std::collections::HashSet;

use crate::{Kernel, Location, Unit};
use directives::Outline;
use edits::Edits;
use rewrite::Entry;
use signature::Signature;
use writer::{LineMap, Writer};

/// Which form of the program to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// Each kernel takes one parameter per [`Slot`](crate::Slot).
    Plain,
    /// As `Plain`, followed by one `ulong` byte offset per buffer slot, in slot order. It has no
    /// assertions: build `Plain` first.
    Views,
}

/// One self-contained source text: defines and includes embedded, bundles rewritten, and
/// layout assertions appended.
#[derive(Debug)]
pub struct DriverSource {
    /// The text, which needs no `-D` or `-I`.
    pub text: String,
    /// For each of the interface's kernels, the name to ask the driver for, or why this variant
    /// has none.
    pub entries: Vec<Result<String, String>>,
    map: LineMap,
}

/// One line of the appendix.
struct Appended {
    text: String,
    /// The declaration that a message about this line should point at.
    subject: Option<Location>,
    /// For an assertion, what its failure means.
    fault: Option<String>,
}

impl Appended {
    fn directive(text: impl Into<String>) -> Self {
        Self { text: text.into(), subject: None, fault: None }
    }
}

impl Unit {
    /// Writes the text for the driver. The unit must have no errors.
    pub fn driver_source(&self, variant: Variant) -> DriverSource {
        let atomics = assertions::atomics(&self.tree);
        self.write(variant, self.options.device.is_some(), |kernel, definition| {
            assertions::for_kernel(self, &atomics, kernel, definition)
        })
    }

    /// Writes this unit's text, with the given assertions for each kernel.
    fn write(
        &self,
        variant: Variant,
        is_for_one_device: bool,
        assertions_for: impl Fn(&Kernel, &Signature) -> Vec<Appended>,
    ) -> DriverSource {
        // The guard confirms that the device takes the same branches, so the others do not matter.
        let is_exact = is_for_one_device && !self.can_differ();
        let outline = Outline::of(self);
        let mut edits = Edits::new(self, &outline);
        let mut prelude = Vec::new();
        let mut appendix = Vec::new();
        let mut entries = Vec::new();
        for (index, signatures) in signature::of_kernels(self, is_exact).iter().enumerate() {
            let kernel = &self.interface.kernels[index];
            let Some(definition) = signatures.definitions.first() else {
                entries.push(Err(format!("`{}` has no body", kernel.name)));
                continue;
            };
            if let Some(reason) = &kernel.unbindable {
                rewrite::set_aside(self, kernel, signatures, &mut edits);
                entries.push(Err(reason.message.clone()));
                continue;
            }
            let entry = Entry::new(self, kernel, signatures, variant);
            entry.edit(&mut edits);
            prelude.extend(entry.helper_types());

            // A device may skip the `#if` that holds the kernel, and its types with it.
            let marker = format!("clinch_has_{index}");
            let mut lines = match variant {
                Variant::Plain => assertions_for(kernel, definition),
                Variant::Views => Vec::from_iter(entry.wrapper()),
            };
            if !lines.is_empty() {
                for signature in &signatures.definitions {
                    edits.define_near(signature, &marker);
                }
                appendix.push(Appended::directive(format!("#ifdef {marker}")));
                appendix.append(&mut lines);
                appendix.push(Appended::directive("#endif"));
            }
            entries.push(Ok(entry.name));
        }

        let mut out = Writer::new(self);
        if is_for_one_device {
            self.guard().lines().for_each(|line| out.directive(line));
        }
        prelude.sort();
        prelude.dedup();
        for line in &prelude {
            out.directive(line);
        }
        let clashes = self.macros_named_in(&appendix);
        embed::write(self, &outline, &edits.resolve(), &clashes, is_exact, &mut out);
        if !appendix.is_empty() {
            write_appendix(&appendix, &clashes, &mut out);
        }
        let (text, map) = out.finish();
        DriverSource { text, entries, map }
    }

    /// The words of the appendix that a `#define` in some branch could take over, in order.
    fn macros_named_in(&self, appendix: &[Appended]) -> Vec<&str> {
        let words: HashSet<&str> = appendix
            .iter()
            .flat_map(|line| line.text.split(|c| !spell::is_word_character(c)))
            .collect();
        let definitions = self.preprocessed.definitions.iter();
        let mut names: Vec<&str> = definitions
            .map(|definition| self.names.text(definition.name))
            .filter(|name| words.contains(name))
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

fn write_appendix(appendix: &[Appended], clashes: &[&str], out: &mut Writer) {
    out.start_appendix();
    // Only where the user's definition ran: a driver may need its own macro of the same name.
    for name in clashes {
        let marker = embed::definition_marker(name);
        out.directive(&format!("#ifdef {marker}\n#undef {name}\n#endif"));
    }
    // The user's text may have ended with these turned off.
    for extension in ["cl_khr_fp64", "cl_khr_fp16", "cl_khr_3d_image_writes"] {
        out.directive(&format!(
            "#ifdef {extension}\n#pragma OPENCL EXTENSION {extension} : enable\n#endif"
        ));
    }
    for line in appendix {
        out.append(line);
    }
}
