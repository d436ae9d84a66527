//! Why a check refused a launch.

use std::fmt;

use clinch_syntax::{
    Access, Array, BinaryOp, Check, Formula, FormulaKind, IdKind, Kernel, Location, SlotKind, Term,
    Type,
};

use super::search::Overrun;
use super::values::Values;

/// Which check does not hold, and how. It displays as what is wrong.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Violation {
    /// The array at fault.
    pub array: Option<String>,
    /// Its elements.
    pub length: Option<i128>,
    /// The elements that it needs.
    pub needed: Option<i128>,
    /// The element that a work-item would access.
    pub index: Option<i128>,
    /// That work-item's global id; empty for a contract.
    pub work_item: Vec<u64>,
    /// The access or the contract.
    pub location: Option<Location>,
    /// Whether another local size might pass.
    pub needs_local_size: bool,
    problem: String,
    fix: String,
}

impl Violation {
    /// What to do about it.
    pub fn fix(&self) -> String {
        self.fix.clone()
    }

    fn of(check: &Check) -> Self {
        Self {
            location: check.location,
            needs_local_size: check.needs_local_size(),
            ..Self::default()
        }
    }

    pub(super) fn overrun(
        check: &Check,
        access: &Access,
        overrun: &Overrun,
        kernel: &Kernel,
        values: Values,
    ) -> Self {
        let Array { name, slot, .. } = &access.array;
        let (subject, Overrun { index, len, .. }) = (Subject::new(kernel, name, *slot), *overrun);
        let dimensions = values.grid.global.iter().rposition(|&side| side > 1).unwrap_or(0) + 1;
        let work_item = overrun.global_id[..dimensions].to_vec();
        let item = match &work_item[..] {
            [only] => only.to_string(),
            all => format!("({})", all.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")),
        };
        let mut shown = term_values(access.formulas(), values);
        if let FormulaKind::Id(id) = access.last.bare().kind()
            && id.kind == IdKind::Global
            && values.grid.offset[usize::from(id.dimension)] != 0
        {
            shown.extend(term_values(
                [&Formula::launch_term(Term::GlobalOffset(id.dimension))],
                values,
            ));
        }
        let text = if index < 0 { &access.describe_start() } else { &check.text };
        let what = format!("work-item {item} would access `{name}[{index}]`");
        let why = format!("(inferred: `{text}`{})", with(&shown));
        let known = Self {
            array: Some(name.clone()),
            length: Some(len),
            index: Some(index),
            work_item,
            ..Self::of(check)
        };
        if index < 0 {
            return Self {
                problem: format!("{what}, before its start {why}"),
                fix: "Change the arguments or the launch so that no index is negative".to_owned(),
                location: Some(access.first_location),
                ..known
            };
        }
        let needed = index.saturating_add(1);
        let shortfall = subject.shortfall(len, &needed.to_string());
        let (cause, fix) = match overrun.is_dragged {
            true => (
                ", since only part of its group reaches a barrier and a driver may then take them all the same way",
                "Let every work-item reach the barrier, and test its id after that".to_owned(),
            ),
            false => ("", subject.fix("at least", needed) + smaller_launch(&access.last)),
        };
        Self {
            problem: format!("{shortfall}: {what}{cause} {why}"),
            fix,
            needed: Some(needed),
            ..known
        }
    }

    pub(super) fn contract(
        check: &Check,
        formula: &Formula,
        constants: &[(String, i128)],
        kernel: &Kernel,
        values: Values,
    ) -> Self {
        let shown = |formula: &Formula| {
            let mut shown = term_values([formula], values);
            shown.extend(constants.iter().map(|(name, value)| format!("{name} = {value}")));
            with(&shown)
        };
        let (text, failed) = (&check.text, failed_part(formula, values));
        let length = || {
            let (slot, op, bound) = as_length_bound(failed)?;
            let subject = Subject::new(kernel, &kernel.slots[slot].name, Some(slot));
            let len = values.get(Term::Len(slot))?;
            let needed = values.of(bound)?.checked_add((op == BinaryOp::Gt).into())?;
            let (exactly, how_many) =
                if op == BinaryOp::Eq { ("exactly ", "exactly") } else { ("", "at least") };
            let shortfall = subject.shortfall(len, &format!("{exactly}{needed}"));
            Some(Self {
                array: Some(subject.name.to_owned()),
                length: Some(len),
                needed: Some(needed),
                problem: format!("{shortfall} (contract: `{text}`{})", shown(bound)),
                fix: subject.fix(how_many, needed),
                ..Self::of(check)
            })
        };
        let alignment = || {
            let FormulaKind::Binary(BinaryOp::Eq, rest, _) = failed.kind() else { return None };
            let FormulaKind::Binary(BinaryOp::Rem, start, bytes) = rest.kind() else { return None };
            let FormulaKind::Term(Term::ByteOffset(_), name) = start.kind() else { return None };
            let (offset, align) = (values.of(start)?, values.of(bytes)?);
            Some(Self {
                array: Some(name.to_string()),
                problem: format!(
                    "`{name}` starts {offset} bytes into its buffer but must be aligned to {align} (contract: `{text}`{})",
                    shown(bytes)
                ),
                fix: format!("Start the view at a multiple of {align} bytes"),
                ..Self::of(check)
            })
        };
        length().or_else(alignment).unwrap_or_else(|| Self {
            problem: format!("the contract `{text}` does not hold{}", shown(formula)),
            fix: "Change the arguments or the launch so that it does".to_owned(),
            ..Self::of(check)
        })
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)
    }
}

/// The array that a message is about.
struct Subject<'a> {
    name: &'a str,
    /// `None` for one of the kernel's own.
    kind: Option<&'a SlotKind>,
}

impl<'a> Subject<'a> {
    fn new(kernel: &'a Kernel, name: &'a str, slot: Option<usize>) -> Self {
        Self { name, kind: slot.map(|slot| &kernel.slots[slot].kind) }
    }

    fn amount(&self, count: i128) -> String {
        let unit = match self.kind {
            Some(SlotKind::Buffer(to) | SlotKind::Local(to)) if to.pointee == Type::Void => "byte",
            _ => "element",
        };
        format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
    }

    fn shortfall(&self, len: i128, needed: &str) -> String {
        format!("`{}` has {} but needs {needed}", self.name, self.amount(len))
    }

    fn fix(&self, bound: &str, count: i128) -> String {
        let amount = self.amount(count);
        match self.kind {
            None => format!("Declare `{}` with {bound} {amount}", self.name),
            Some(SlotKind::Local(_)) => format!("Pass local memory of {bound} {amount}"),
            Some(_) => format!("Pass a buffer of {bound} {amount}"),
        }
    }
}

/// The other way to lower an index.
fn smaller_launch(index: &Formula) -> &'static str {
    let uses = |kind| index.any(&|part| matches!(part, FormulaKind::Id(id) if id.kind == kind));
    if uses(IdKind::Group) && !uses(IdKind::Local) {
        ", or launch fewer work-groups"
    } else if uses(IdKind::Global) || uses(IdKind::Flat) || uses(IdKind::Group) {
        ", or launch fewer work-items"
    } else if uses(IdKind::Local) {
        ", or use smaller work-groups"
    } else {
        ""
    }
}

/// Reads a formula as `len(slot) op bound`, whichever way round it is written, with `>=`, `>` or `==`.
fn as_length_bound(formula: &Formula) -> Option<(usize, BinaryOp, &Formula)> {
    let FormulaKind::Binary(op, a, b) = formula.kind() else { return None };
    let slot = |side: &Formula| match side.kind() {
        FormulaKind::Term(Term::Len(slot), _) => Some(*slot),
        _ => None,
    };
    match op {
        BinaryOp::Le => Some((slot(b)?, BinaryOp::Ge, a)),
        BinaryOp::Lt => Some((slot(b)?, BinaryOp::Gt, a)),
        BinaryOp::Eq if slot(a).is_none() => Some((slot(b)?, *op, a)),
        BinaryOp::Ge | BinaryOp::Gt | BinaryOp::Eq => Some((slot(a)?, *op, b)),
        _ => None,
    }
}

/// The first operand of an `&&` that is false.
fn failed_part<'a>(formula: &'a Formula, values: Values) -> &'a Formula {
    let FormulaKind::Binary(BinaryOp::And, a, b) = formula.kind() else { return formula };
    let failed = [a, b].into_iter().find(|operand| values.of(operand) == Some(0));
    failed.map_or(formula, |operand| failed_part(operand, values))
}

/// `name = value` for each term, once.
fn term_values<'a>(formulas: impl IntoIterator<Item = &'a Formula>, values: Values) -> Vec<String> {
    let mut shown = Vec::new();
    for formula in formulas {
        formula.visit(&mut |part| {
            if let FormulaKind::Term(term, spelling) = part.kind()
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

fn with(entries: &[String]) -> String {
    match entries {
        [] => String::new(),
        _ => format!(", with {}", entries.join(", ")),
    }
}
