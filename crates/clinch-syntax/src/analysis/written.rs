//! Written contracts: from clauses to checks, or to faults.

use std::collections::HashSet;

use super::lower::{FUNCTIONS, Fault, Lowering, suggestion};
use crate::clauses::{self, Clause};
use crate::diagnostic::excerpt;
use crate::symbol::sym;
use crate::token::Token;
use crate::{Check, Diagnostic, Location, Number, Severity, Unit, limits};

/// Marks a call of a contract's own function, so that no macro of the same name replaces it.
pub(super) const OWN_PREFIX: &str = "clinch__";

/// The contracts of the kernel with this index, whose name is at the position `scope`. `comments`
/// are those above any of its declarations.
pub(super) fn checks(
    unit: &mut Unit,
    index: usize,
    scope: usize,
    comments: &[Location],
) -> Vec<Check> {
    let kernel = &unit.interface.kernels[index];
    if kernel.unbindable.is_some() {
        return Vec::new();
    }
    let given = unit.options.contracts.iter().filter(|(name, _)| *name == kernel.name);
    let clauses: Vec<Clause> = (comments.iter())
        .flat_map(|&comment| clauses::in_comment(&unit.sources[comment.file as usize], comment))
        .chain(given.flat_map(|(_, text)| clauses::in_text(text)))
        .collect();

    let mut checks: Vec<Check> = Vec::new();
    let mut seen = HashSet::new();
    for clause in clauses.iter().filter(|clause| seen.insert(&clause.text)) {
        match check(unit, index, scope, clause) {
            Ok(check) => checks.push(check),
            Err(fault) if fault.severity == Severity::Warning && is_full(unit) => {}
            Err(_) if is_full(unit) && unit.has_errors() => break,
            Err(fault) => {
                let diagnostic = diagnose(fault, clause, &unit.interface.kernels[index].name);
                unit.diagnostics.push(diagnostic);
            }
        }
    }
    checks
}

fn is_full(unit: &Unit) -> bool {
    unit.diagnostics.len() >= limits::FAULTS
}

fn check(unit: &mut Unit, index: usize, scope: usize, clause: &Clause) -> Result<Check, Fault> {
    if clause.text.is_empty() {
        return Err(Fault::new("there is no condition", "write one such as `len(p) >= n`"));
    }
    let tokens = unit.expand_text(&protect_functions(&clause.text), scope);
    let tokens = tokens.map_err(|message| Fault::new(message, ""))?;
    let constants = named_constants(unit, scope, &clause.text);
    let expression = unit.parse_expression(&tokens, scope);
    let expression = expression.map_err(|stop| syntax_fault(unit, tokens.get(stop.at)))?;
    if tokens.iter().any(Token::is_device_dependent) {
        return Err(Fault::device_dependent());
    }
    let formula = Lowering::new(unit, index, scope, &tokens).formula(&expression)?;
    let text = clause.text.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Check::written(text, clause.location, formula, constants))
}

fn protect_functions(text: &str) -> String {
    let mut protected = String::new();
    let mut copied = 0;
    for (offset, word) in clauses::words(text) {
        if FUNCTIONS.contains(&word) && text[offset + word.len()..].trim_start().starts_with('(') {
            protected += &text[copied..offset];
            protected += OWN_PREFIX;
            copied = offset;
        }
    }
    protected + &text[copied..]
}

/// The macros and enum constants in `text`, with their values.
fn named_constants(unit: &mut Unit, scope: usize, text: &str) -> Vec<(String, i128)> {
    let mut seen = HashSet::new();
    let mut constants = Vec::new();
    for (offset, word) in clauses::words(text) {
        let is_other = word.starts_with(|c: char| c.is_ascii_digit())
            || text[offset + word.len()..].trim_start().starts_with('(');
        if !is_other
            && seen.insert(word)
            && let Ok(tokens) = unit.expand_text(word, scope)
            && let Some(value) = unit.evaluate(&tokens, scope)
            && let Number::Integer(value) = value.number
        {
            constants.push((word.to_owned(), value));
        }
    }
    constants
}

fn syntax_fault(unit: &Unit, token: Option<&Token>) -> Fault {
    let Some(token) = token else {
        let help = "to go on in the next line, end this one with an operator or a comma";
        return Fault::new("the condition is not complete", help);
    };
    let text = unit.names.text(token.text);
    let text = text.strip_prefix(OWN_PREFIX).unwrap_or(text);
    let help = match token.text {
        sym::SEMI => "separate conditions with commas",
        _ => "a contract is a list of C expressions, such as `len(p) >= n, local_size <= 256`",
    };
    Fault::new(format!("`{}` is not expected here", excerpt(text)), help).at(text)
}

fn diagnose(fault: Fault, clause: &Clause, kernel: &str) -> Diagnostic {
    let context = match clause.location {
        Some(_) => format!("in the contract of `{kernel}`"),
        None => format!("in the contract `{}` given for `{kernel}`", excerpt(&clause.text)),
    };
    Diagnostic {
        severity: fault.severity,
        message: format!("{context}: {}", fault.message),
        location: clause.locate(&fault.word),
        help: Some(fault.help).filter(|help| !help.is_empty()),
    }
}

/// Reports each contract that was given from outside for a kernel that does not exist.
pub(super) fn report_unknown_kernels(unit: &mut Unit) {
    let kernels = || unit.interface.kernels.iter().map(|kernel| &*kernel.name);
    for (name, _) in &unit.options.contracts {
        if !kernels().any(|kernel| kernel == name) && !may_be_in_a_gap(unit, name) {
            unit.diagnostics.push(Diagnostic {
                severity: Severity::Error,
                message: format!(
                    "a contract is given for `{}`, which is not a kernel",
                    excerpt(name)
                ),
                location: None,
                help: suggestion(name, kernels(), "the kernels are"),
            });
        }
    }
}

/// Whether text that only other devices see has this name in it.
fn may_be_in_a_gap(unit: &Unit, name: &str) -> bool {
    unit.preprocessed.gaps.iter().any(|gap| {
        let text = unit.sources[gap.location.file as usize].slice(gap.location);
        clauses::words(text).any(|(_, word)| word == name)
    })
}

/// Warns of each contract that stands before code but is not read as a kernel's.
pub(super) fn report_strays(unit: &mut Unit) {
    let kernels = unit.interface.kernels.iter();
    let claimed: HashSet<Location> = kernels
        .flat_map(|kernel| &kernel.comments)
        .chain(&unit.interface.prototype_comments)
        .copied()
        .collect();
    let mut compiled: Option<HashSet<(u32, u32)>> = None;
    for source in unit.sources.iter().filter(|source| source.text.contains(clauses::MARKER)) {
        for &comment in &source.comments {
            let (location, fault, help) = if claimed.contains(&comment) {
                let marker = clauses::misplaced_marker(source, comment);
                (marker, "does not start its line", "move it to a line of its own")
            } else {
                let first = clauses::in_comment(source, comment).into_iter().next();
                let help = "move it into the comment just before `kernel`";
                (first.and_then(|clause| clause.location), "is not above a kernel", help)
            };
            if location.is_none() || unit.diagnostics.len() >= limits::FAULTS {
                continue;
            }
            let compiled = compiled.get_or_insert_with(|| {
                let tokens = unit.preprocessed.tokens.iter();
                let places = tokens.flat_map(|token| [token.site, token.spelled]);
                places.map(|place| (place.file, place.start)).collect()
            });
            let next = source.tokens.partition_point(|token| token.spelled.start < comment.end);
            let next = source.tokens.get(next);
            if next.is_none_or(|next| compiled.contains(&(comment.file, next.spelled.start))) {
                unit.diagnostics.push(Diagnostic {
                    severity: Severity::Warning,
                    message: format!("this contract {fault}, so it is not checked"),
                    location,
                    help: Some(help.to_owned()),
                });
            }
        }
    }
}
