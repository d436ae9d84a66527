//! The function that checks a kernel's contracts and inferred lengths before a launch.

use std::collections::{HashMap, HashSet};

use clinch_syntax::{Access, BinaryOp, Check, Condition, Formula, FormulaKind, Kernel, Term};

use super::scope::{Scope, scalar_type};
use super::text::literal;
use super::witness::{extremes, witness};

/// A kernel's checks, in C.
#[derive(Default)]
pub struct Checks {
    /// The function's name, if there is anything to check.
    pub name: Option<String>,
    pub function: String,
    /// Each check in contract syntax.
    pub texts: Vec<String>,
    pub needs_local_size: bool,
    measured: HashSet<usize>,
    tested: HashSet<Formula>,
    /// The variable that holds each formula. Checks mostly share their parts.
    variables: HashMap<Formula, String>,
}

impl Checks {
    pub fn of(scope: &Scope, kernel: &Kernel, name: &str) -> Self {
        let mut checks = Self::default();
        for check in &kernel.facts.checks {
            let place = check.location.map(|at| format!(" at {}", scope.unit.describe(at)));
            let kind = if check.inferred { "inferred" } else { "contract" };
            let source = format!("{kind}: `{}`{}", check.text, place.unwrap_or_default());
            match &check.condition {
                Condition::Written(formula, _) => checks.contract(kernel, check, formula, &source),
                Condition::Inferred(access) => checks.access(access, &source),
            }
            checks.texts.push(check.text.clone());
        }
        if !checks.function.is_empty() {
            checks.name = Some(name.to_owned());
            checks.function = format!(
                "CLINCH_FUNCTION cl_int {name}(clinch_call *call) {{\n{}    return CL_SUCCESS;\n}}\n",
                checks.function
            );
        }
        checks
    }

    /// Whether a check reads the length of this slot.
    pub fn measures(&self, slot: usize) -> bool {
        self.measured.contains(&slot)
    }

    fn contract(&mut self, kernel: &Kernel, check: &Check, formula: &Formula, source: &str) {
        if let FormulaKind::Binary(op @ (BinaryOp::Ge | BinaryOp::Gt), len, bound) = formula.kind()
            && let FormulaKind::Term(Term::Len(slot), _) = len.kind()
        {
            let last = bound.binary(BinaryOp::Sub, i128::from(*op == BinaryOp::Ge));
            let name = &kernel.slots[*slot].name;
            return self.refuse_if(&formula.negated(), name, len, &last, source);
        }
        let holds = self.value(formula);
        let mut terms = Vec::new();
        formula.visit(&mut |part| {
            if matches!(part.kind(), FormulaKind::Term(..)) && !terms.contains(&part) {
                terms.push(part);
            }
        });
        let status = if check.bounds.is_empty() { "ARG_VALUE" } else { "BUFFER_SIZE" };
        let mut refusal = format!(
            "        clinch_refuse(call, CL_INVALID_{status}, \"%s\", {});\n",
            literal(&format!("it needs what does not hold ({source})"))
        );
        for (index, term) in terms.into_iter().enumerate() {
            let before = literal(&format!("{} `{term}` is ", if index == 0 { ":" } else { "," }));
            refusal +=
                &format!("        clinch_say_number(call, {before}, {});\n", self.value(term));
        }
        self.function += &format!(
            "    if (clinch_holds(clinch_eq({holds}, 0))) {{\n{refusal}        \
             return CL_INVALID_{status};\n    }}\n"
        );
    }

    fn access(&mut self, access: &Access, source: &str) {
        let (name, len) = (&access.array.name, &access.array.len);
        for end in extremes(access) {
            // An unsigned index that falls below zero lies past the end, so each is tried both ways.
            let last = witness(access, &access.last, end);
            let is_past = last.index.binary(BinaryOp::Ge, len.clone());
            self.refuse_if(
                &last.happens.binary(BinaryOp::And, is_past),
                name,
                len,
                &last.index,
                source,
            );
            if access.may_be_negative() {
                let first = witness(access, &access.first, end);
                let is_before = first.index.binary(BinaryOp::Lt, 0_i128);
                let fails = first.happens.binary(BinaryOp::And, is_before);
                self.refuse_if(&fails, name, len, &first.index, source);
            }
        }
    }

    fn refuse_if(&mut self, fails: &Formula, name: &str, len: &Formula, at: &Formula, why: &str) {
        if fails.as_constant() == Some(0) || !self.tested.insert(fails.clone()) {
            return;
        }
        let [fails, len, at] = [fails, len, at].map(|formula| self.value(formula));
        self.function += &format!(
            "    if (clinch_holds({fails}))\n        return clinch_outside(call, {}, {len}, {at}, {});\n",
            literal(name),
            literal(why)
        );
    }

    /// A C expression for a formula, after the lines that work it out.
    fn value(&mut self, formula: &Formula) -> String {
        if let Some(variable) = self.variables.get(formula) {
            return variable.clone();
        }
        let mut call = |name: &str, operands: &[&Formula]| {
            let operands: Vec<String> = operands.iter().map(|it| self.value(it)).collect();
            format!("clinch_{name}({})", operands.join(", "))
        };
        let expression = match formula.kind() {
            FormulaKind::Constant(value) => return constant(*value),
            FormulaKind::Named(_, value) => return self.value(value),
            FormulaKind::Term(term, _) => self.term(*term),
            FormulaKind::Binary(op, a, b) => call(operator(*op), &[a, b]),
            FormulaKind::Min(a, b) => call("min", &[a, b]),
            FormulaKind::Max(a, b) => call("max", &[a, b]),
            FormulaKind::Select(test, yes, no) => call("select", &[test, yes, no]),
            FormulaKind::Provided { condition, value, .. } => {
                call("select", &[condition, value, &i128::MAX.into()])
            }
            FormulaKind::Wrap(scalar, value) => {
                let (bits, is_signed) = (8 * scalar.size(), u8::from(scalar.is_signed()));
                let value = self.value(&modulo(value, scalar.size()));
                format!("clinch_wrap({value}, {bits}, {is_signed})")
            }
            FormulaKind::Id(_) | FormulaKind::Turn(_) | FormulaKind::Symbol(_) => {
                return constant(i128::MAX);
            }
        };
        let variable = format!("v{}", self.variables.len());
        self.function += &format!("    const clinch_number {variable} = {expression};\n");
        self.variables.insert(formula.clone(), variable.clone());
        variable
    }

    fn term(&mut self, term: Term) -> String {
        self.needs_local_size |= matches!(term, Term::LocalSize(_) | Term::NumGroups(_));
        let size = |name: &str, dimension: Option<u8>| match dimension {
            Some(d) => format!("call->{name}[{d}]"),
            None => format!("clinch_items(call->{name})"),
        };
        let count = match term {
            Term::Value { slot, offset, scalar } => {
                return format!("clinch_read_{}(call, {slot}, {offset})", scalar_type(scalar));
            }
            Term::Len(slot) => {
                self.measured.insert(slot);
                format!("call->arguments[{slot}].length")
            }
            // A buffer is passed whole, and a sub-buffer is as well aligned.
            Term::ByteOffset(_) => "0".to_owned(),
            Term::GlobalSize(d) => size("global", d),
            Term::LocalSize(d) => size("local", d),
            Term::NumGroups(d) => format!("{} / {}", size("global", d), size("local", d)),
            Term::GlobalOffset(d) => size("offset", Some(d)),
        };
        format!("clinch_unsigned({count})")
    }
}

/// A formula with the same lowest `bytes`, less the conversions that keep those. A negative number
/// as a `ulong` is too large for a host without 128-bit integers.
fn modulo(formula: &Formula, bytes: u64) -> Formula {
    formula.substitute(&mut |part| match part.kind() {
        FormulaKind::Wrap(scalar, value) if scalar.size() >= bytes => Some(modulo(value, bytes)),
        FormulaKind::Named(_, value) => Some(modulo(value, bytes)),
        FormulaKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..) => None,
        _ => Some(part.clone()),
    })
}

/// One that takes more than 64 bits is unknown.
fn constant(value: i128) -> String {
    match (i64::try_from(value), u64::try_from(value)) {
        _ if value.unsigned_abs() < 1 << 31 => value.to_string(),
        (_, Ok(value)) => format!("clinch_unsigned({value}ull)"),
        (Ok(value), _) => format!("clinch_signed({}ll - 1)", value + 1),
        _ => "CLINCH_UNKNOWN".to_owned(),
    }
}

fn operator(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Mul => "mul",
        BinaryOp::Div => "div",
        BinaryOp::Rem => "rem",
        BinaryOp::Add => "add",
        BinaryOp::Sub => "sub",
        BinaryOp::Shl => "shl",
        BinaryOp::Shr => "shr",
        BinaryOp::Lt => "lt",
        BinaryOp::Gt => "gt",
        BinaryOp::Le => "le",
        BinaryOp::Ge => "ge",
        BinaryOp::Eq => "eq",
        BinaryOp::Ne => "ne",
        BinaryOp::BitAnd => "bit_and",
        BinaryOp::BitXor => "bit_xor",
        BinaryOp::BitOr => "bit_or",
        BinaryOp::And => "both",
        BinaryOp::Or => "either",
    }
}
