//! What a source has to ask a device's compiler, and what it merely has that compiler confirm.

use std::collections::BTreeSet;

use crate::device::{GENERIC_MACROS, Probe, is_question};
use crate::preprocess::may_be_predefined;
use crate::symbol::sym;
use crate::unit::Unit;

/// What a compiler prints if it defines a name that was assumed to be undefined.
const CONTRADICTION: &str = "clinch_took_this_macro_to_be_undefined";

impl Unit {
    fn answer(&self, name: &str) -> Option<Option<&str>> {
        self.options.device.as_ref()?.answer(name)
    }

    fn is_open(&self, name: &str) -> bool {
        is_question(name) && self.answer(name).is_none()
    }

    /// The names whose definitions were guessed.
    fn questions(&self) -> impl Iterator<Item = &str> {
        let names = self.preprocessed.questions.iter().chain(&self.tree.unknown_names);
        let generic = GENERIC_MACROS.into_iter().filter(|_| self.tree.needs_generic);
        names.map(|&name| self.names.text(name)).chain(generic).filter(|name| self.is_open(name))
    }

    /// Whether a device with 64-bit addresses and `double` may read the source differently.
    pub fn can_differ(&self) -> bool {
        self.questions().next().is_some()
    }

    /// The program that asks the device what this reading had to guess. Read the source again with
    /// the answers, until there is nothing left to ask.
    pub fn probe(&self) -> Option<Probe> {
        let needed: BTreeSet<&str> = self.questions().collect();
        if needed.is_empty() {
            return None;
        }
        // The answers may lead into other branches. Asking about those now saves a build.
        let conditions = self.sources.iter().flat_map(|source| {
            let directives = source.directives.iter();
            let tests = directives
                .filter(|d| matches!(d.name, sym::IF | sym::IFDEF | sym::IFNDEF | sym::ELIF));
            tests.flat_map(|&directive| source.operands(directive))
        });
        let tested: BTreeSet<&str> = conditions.map(|token| self.names.text(token.text)).collect();
        let likely = tested
            .into_iter()
            .filter(|name| !needed.contains(name) && self.is_open(name) && may_be_predefined(name));
        Probe::new(needed.iter().copied().chain(likely))
    }

    /// The names that look like the user's own, and that conditions took to be undefined.
    fn assumptions(&self) -> BTreeSet<&str> {
        self.preprocessed.assumptions.iter().map(|&name| self.names.text(name)).collect()
    }

    /// Lines for the start of a driver's text. They fail the build if the compiler defines a name
    /// that was taken to be undefined.
    pub fn guard(&self) -> String {
        let names = self.assumptions().into_iter().filter(|name| is_question(name));
        names.map(|name| format!("#ifdef {name}\n#error {CONTRADICTION}\n#endif\n")).collect()
    }

    /// The probe to run if the [`guard`](Self::guard) is what failed the build with this log.
    pub fn probe_after(&self, log: &str) -> Option<Probe> {
        let names = self.assumptions().into_iter().filter(|name| self.is_open(name));
        Probe::new(names.filter(|_| log.contains(CONTRADICTION)))
    }
}
