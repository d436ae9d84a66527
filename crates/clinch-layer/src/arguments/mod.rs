//! The `arguments` check: the mistakes that the C API lets through, by the kernel's own names.

mod at_launch;
mod at_set;
mod wording;
mod writes;

use std::mem::discriminant;

pub(crate) use at_launch::{check_memory, explain_failure, report_refusal, report_short};
pub(crate) use at_set::{interpret, readable_bytes, report_index};
use clinch_check::Refusal;
use clinch_syntax::checked::Checks;
pub(crate) use writes::check_writes;

use crate::program::Model;
use crate::report::{self, Problem};

pub(crate) fn is_on() -> bool {
    report::checks().contains(Checks::ARGUMENTS)
}

/// The kind of a refusal and what it is about, without its numbers.
fn topic(refusal: &Refusal) -> String {
    let kind = match refusal {
        Refusal::List(kind) => format!("list {:?}", discriminant(kind)),
        Refusal::Argument(_, kind) => format!("argument {:?}", discriminant(kind)),
        Refusal::Shape(kind) => format!("shape {:?}", discriminant(kind)),
        Refusal::Limit(_, kind) => format!("limit {:?}", discriminant(kind)),
        Refusal::Bounds { .. } => "bounds".to_owned(),
    };
    format!("{kind} {:?}", refusal.parameter())
}

/// A mistake in one kernel's arguments or launch.
struct Mistake<'a> {
    model: &'a Model,
    slot: Option<usize>,
    is_launch: bool,
}

impl<'a> Mistake<'a> {
    fn at_launch(model: &'a Model, refusal: &Refusal) -> Self {
        let mut names = model.rules.parameters().iter().map(|parameter| parameter.name());
        let slot = names.position(|name| Some(name) == refusal.parameter());
        Self { model, slot, is_launch: true }
    }

    /// `topic` tells it from the parameter's other mistakes, whatever numbers the text has.
    fn problem(&self, topic: &str, text: String, fix: String) -> Problem {
        let kernel = self.model.kernel();
        let parameter = self.slot.map(|slot| &kernel.params[slot]);
        Problem {
            check: Checks::ARGUMENTS,
            array: parameter.map(|parameter| parameter.name.clone()),
            topic: topic.to_owned(),
            location: Some(parameter.map_or(kernel.location, |parameter| parameter.location)),
            message: match self.slot {
                Some(slot) => format!("argument {slot} of `{}`: {text}", kernel.name),
                None => format!("in a launch of `{}`, {text}", kernel.name),
            },
            fix,
            count: 1,
            is_launch: self.is_launch,
            ..Problem::default()
        }
    }

    fn send(&self, problem: Problem) {
        problem.report(self.model.unit(), &self.model.kernel().name, None);
    }

    fn report(&self, topic: &str, text: String, fix: impl Into<String>) {
        self.send(self.problem(topic, text, fix.into()));
    }

    fn refuse(&self, refusal: &Refusal) {
        let fix = wording::fix(refusal, self.slot);
        let mut problem = self.problem(&topic(refusal), refusal.to_string(), fix);
        problem.location = refusal.location().or(problem.location);
        self.send(problem);
    }

    /// As in "`n` is `int`".
    fn subject(&self) -> String {
        let parameter = &self.model.rules.parameters()[self.slot.unwrap_or_default()];
        format!("`{}` is `{}`", parameter.name(), parameter.declaration())
    }
}
