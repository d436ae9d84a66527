//! Why a check refused a launch.

use super::{Access, Formula, IdKind, LaunchValues, Op, Term};
use crate::{Kernel, SlotKind, Type};

/// The buffer or local memory that a message is about.
struct Subject<'a> {
    name: &'a str,
    is_local: bool,
    unit: &'static str,
}

impl<'a> Subject<'a> {
    fn new(kernel: &'a Kernel, slot: usize) -> Option<Self> {
        let slot = kernel.slots.get(slot)?;
        let (SlotKind::Buffer(pointer) | SlotKind::Local(pointer)) = &slot.kind else {
            return None;
        };
        Some(Self {
            name: &slot.name,
            is_local: matches!(slot.kind, SlotKind::Local(_)),
            unit: match pointer.pointee {
                Type::Void => "byte",
                _ => "element",
            },
        })
    }

    fn amount(&self, count: i128) -> String {
        format!("{count} {}{}", self.unit, if count == 1 { "" } else { "s" })
    }

    fn shortfall(&self, len: i128, needed: &str) -> String {
        format!("`{}` has {} but needs {needed}", self.name, self.amount(len))
    }

    fn mend(&self, bound: &str, count: i128) -> String {
        let memory = if self.is_local { "local memory" } else { "a buffer" };
        format!("Pass {memory} of {bound} {}", self.amount(count))
    }
}

pub(super) fn overrun(
    text: &str,
    access: &Access,
    kernel: &Kernel,
    values: &impl LaunchValues,
) -> Option<String> {
    let subject = Subject::new(kernel, access.slot)?;
    let overrun = access.overrun(values)?;
    let needed = overrun.index.checked_add(1)?;

    let mut ids = Vec::new();
    let is_wide = |d| values.get(Term::GlobalSize(Some(d))).unwrap_or(1) > 1;
    let dimensions = (0..3).rfind(|&d| is_wide(d)).unwrap_or(0) + 1;
    for dimension in 0..dimensions {
        ids.push(if access.dimensions().any(|used| used == dimension) {
            overrun.item[usize::from(dimension)][IdKind::Global as usize].to_string()
        } else {
            values.get(Term::GlobalOffset(dimension))?.to_string()
        });
    }
    let item = match ids.as_slice() {
        [only] => only.clone(),
        all => format!("({})", all.join(", ")),
    };

    let uses = |kind| (access.index).any(|part| matches!(part, Formula::Id(id) if id.kind == kind));
    let other_mend = if uses(IdKind::Group) && !uses(IdKind::Local) {
        ", or launch fewer work-groups"
    } else if uses(IdKind::Global) || uses(IdKind::Flat) || uses(IdKind::Group) {
        ", or launch fewer work-items"
    } else if uses(IdKind::Local) {
        ", or use smaller work-groups"
    } else {
        ""
    };
    let mut shown = term_values(access.formulas(), values);
    if let Formula::Id(id) = access.index.bare() {
        let offset = Formula::launch_term(Term::GlobalOffset(id.dimension));
        if id.kind == IdKind::Global && offset.evaluate(values, None) != Some(0) {
            shown.extend(term_values([&offset], values));
        }
    }
    Some(format!(
        "{}: work-item {item} would access `{}[{}]` (inferred: `{text}`{}). {}{other_mend}",
        subject.shortfall(overrun.len, &needed.to_string()),
        subject.name,
        overrun.index,
        list(", with ", &shown),
        subject.mend("at least", needed),
    ))
}

pub(super) fn contract(
    text: &str,
    formula: &Formula,
    constants: &[(String, i128)],
    kernel: &Kernel,
    values: &impl LaunchValues,
) -> Option<String> {
    let with = |formula: &Formula| {
        let mut shown = term_values([formula], values);
        shown.extend(constants.iter().map(|(name, value)| format!("{name} = {value}")));
        list(", with ", &shown)
    };
    let failed = failed_part(formula, values);

    if let Some((slot, op @ (Op::Ge | Op::Gt | Op::Eq), bound)) = failed.as_length_bound() {
        let subject = Subject::new(kernel, slot)?;
        let len = values.get(Term::Len(slot))?;
        let needed = bound.evaluate(values, None)?.checked_add((op == Op::Gt).into())?;
        let (exactly, how_many) = match op {
            Op::Eq => ("exactly ", "exactly"),
            _ => ("", "at least"),
        };
        return Some(format!(
            "{} (contract: `{text}`{}). {}",
            subject.shortfall(len, &format!("{exactly}{needed}")),
            with(bound),
            subject.mend(how_many, needed),
        ));
    }
    if let Formula::Binary(Op::Aligned, operands) = failed {
        let [offset, alignment] = operands.each_ref().map(|part| part.evaluate(values, None));
        let (name, offset, alignment) = (&operands[0], offset?, alignment?);
        return Some(format!(
            "`{name}` starts {offset} bytes into its buffer but must be aligned to {alignment} \
             (contract: `{text}`{}). Start the view at a multiple of {alignment} bytes",
            with(&operands[1]),
        ));
    }
    Some(format!(
        "the contract `{text}` does not hold{}. Change the arguments or the launch so that it does",
        with(formula),
    ))
}

/// The first operand of an `&&` that is false.
fn failed_part<'a>(formula: &'a Formula, values: &impl LaunchValues) -> &'a Formula {
    match formula {
        Formula::Binary(Op::And, operands) => operands
            .iter()
            .find(|operand| operand.evaluate(values, None) == Some(0))
            .map_or(formula, |operand| failed_part(operand, values)),
        _ => formula,
    }
}

/// `name = value` for each term, once.
fn term_values<'a>(
    formulas: impl IntoIterator<Item = &'a Formula>,
    values: &impl LaunchValues,
) -> Vec<String> {
    let mut shown = Vec::new();
    for formula in formulas {
        formula.visit(&mut |part| {
            if let Formula::Term(term, spelling) = part
                && let Some(value) = values.get(*term)
            {
                let entry = match term {
                    Term::ByteOffset(_) => format!("`{spelling}` at byte {value}"),
                    _ => format!("{spelling} = {value}"),
                };
                if !shown.contains(&entry) {
                    shown.push(entry);
                }
            }
        });
    }
    shown
}

fn list(prefix: &str, entries: &[String]) -> String {
    match entries {
        [] => String::new(),
        _ => format!("{prefix}{}", entries.join(", ")),
    }
}
