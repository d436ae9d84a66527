//! From a contract's expression to a formula: resolves its names, and refuses what has no value
//! before a launch.

use std::ops::Range;

use super::part::{Part, Parts};
use super::written::OWN_PREFIX;
use crate::contract::{self, Formula, FormulaKind};
use crate::diagnostic::excerpt;
use crate::spelling::closest;
use crate::symbol::sym;
use crate::syntax::{Expr, ExprKind as Kind, Link};
use crate::token::Token;
use crate::tree::TyKind;
use crate::{BinaryOp, Number, Scalar, Severity, SlotKind, Term, Type, UnaryOp, Unit};

/// The operators within one another in a condition, and its nodes.
const MAX_DEPTH: usize = 400;
const MAX_SIZE: u32 = 100_000;

/// The functions of the contract language. The first three are also values.
pub(super) const FUNCTIONS: [&str; 8] =
    ["global_size", "local_size", "num_groups", "global_offset", "len", "aligned", "min", "max"];

/// What is wrong with one clause.
pub(super) struct Fault {
    pub severity: Severity,
    pub message: String,
    pub help: String,
    /// The word to point at, if the clause has it.
    pub word: String,
}

impl Fault {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            help: help.into(),
            word: String::new(),
        }
    }

    pub fn device_dependent() -> Self {
        let message = "a value in this condition may differ between devices, so it is not checked";
        Self {
            severity: Severity::Warning,
            ..Self::new(message, "define the value outside any `#if` that tests the device")
        }
    }

    pub fn at(self, word: &str) -> Self {
        let word = word.to_owned();
        Self { word, ..self }
    }
}

pub(super) struct Lowering<'a> {
    unit: &'a mut Unit,
    kernel: usize,
    /// The position whose file-scope names are visible.
    scope: usize,
    tokens: &'a [Token],
    depth: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(unit: &'a mut Unit, kernel: usize, scope: usize, tokens: &'a [Token]) -> Self {
        Self { unit, kernel, scope, tokens, depth: 0 }
    }

    fn parts(&self) -> Parts<'_> {
        let interface = &self.unit.interface;
        Parts { interface, kernel: &interface.kernels[self.kernel] }
    }

    fn text(&self, tokens: &Range<usize>) -> String {
        let mut text = String::new();
        for token in &self.tokens[tokens.clone()] {
            if token.has_space_before() && !text.is_empty() {
                text.push(' ');
            }
            text += self.unit.names.text(token.text).trim_start_matches(OWN_PREFIX);
        }
        excerpt(&text)
    }

    fn refuse<T>(&self, tokens: &Range<usize>, fault: &str, help: &str) -> Result<T, Fault> {
        let text = self.text(tokens);
        Err(Fault::new(format!("`{text}` {fault}"), help).at(&text))
    }

    pub fn formula(&mut self, expression: &Expr) -> Result<Formula, Fault> {
        let levels = if let Kind::Chain(_, links) = &expression.kind { links.len() } else { 1 };
        self.depth += levels;
        let formula = (self.depth <= MAX_DEPTH).then(|| self.lower(expression)).transpose()?;
        self.depth -= levels;
        let formula = formula.filter(|formula| formula.size() <= MAX_SIZE);
        formula.ok_or_else(|| Fault::new("the condition is too long", "write it as several"))
    }

    fn lower(&mut self, expression: &Expr) -> Result<Formula, Fault> {
        let at = &expression.tokens;
        if let Some(constant) = self.macro_value(at)? {
            return Ok(constant);
        }
        match &expression.kind {
            Kind::Parens(inner) => self.formula(inner),
            Kind::Member { .. } | Kind::Index(..) => self.argument(expression),
            Kind::Name(name) if self.parts().parameter(self.unit.names.text(*name)).is_some() => {
                self.argument(expression)
            }
            Kind::Name(name) => match self.constant(at)? {
                Some(constant) => Ok(constant),
                None => self.launch_size(self.unit.names.text(*name)),
            },
            Kind::Measure(..) if self.names_parameter(at) => {
                self.refuse(at, "is not an integer constant", "name the type instead")
            }
            Kind::Number(_) | Kind::Char(_) | Kind::Measure(..) | Kind::OffsetOf(..) => {
                match self.constant(at)? {
                    Some(constant) => Ok(constant),
                    None => self.refuse(at, "is not an integer constant", ""),
                }
            }
            Kind::Call(callee, arguments) => self.call(callee, arguments),
            Kind::Unary(op, operand) => Ok(unary(*op, self.formula(operand)?)),
            Kind::Deref(_) => self.refuse_contents(at),
            Kind::Address(_) | Kind::Step { .. } => {
                self.refuse(at, "has no value before a launch", "")
            }
            Kind::Chain(first, links) => self.chain(first, links),
            Kind::Conditional { condition, yes, no } => {
                let test = self.formula(condition)?;
                let yes = yes.as_ref().map_or(Ok(test.clone()), |yes| self.formula(yes))?;
                Ok(test.select(yes, self.formula(no)?))
            }
            Kind::Cast(name, operand) => {
                let ty = self.unit.named_type(&self.tokens[name.tokens.clone()], self.scope);
                match ty.map(|ty| &self.unit.tree[ty].kind) {
                    Some(&TyKind::Scalar(scalar)) if !scalar.is_float() => {
                        Ok(cast(self.formula(operand)?, scalar))
                    }
                    _ => self.refuse(at, "is not an integer", ""),
                }
            }
            Kind::Assign(..) => self.refuse(at, "is an assignment", "compare with `==`"),
            _ => self.refuse(at, "is not an integer", ""),
        }
    }

    fn names_parameter(&self, tokens: &Range<usize>) -> bool {
        let mut words =
            self.tokens[tokens.clone()].iter().map(|token| self.unit.names.text(token.text));
        words.any(|word| self.parts().parameter(word).is_some())
    }

    /// A macro keeps the value that it has in the kernel, such as `~0u`.
    fn macro_value(&mut self, tokens: &Range<usize>) -> Result<Option<Formula>, Fault> {
        let is_from_macro =
            |token: &Token| token.is_expanded() || matches!(token.text, sym::LPAREN | sym::RPAREN);
        match self.tokens[tokens.clone()].iter().all(is_from_macro) {
            true => self.constant(tokens),
            false => Ok(None),
        }
    }

    fn constant(&mut self, tokens: &Range<usize>) -> Result<Option<Formula>, Fault> {
        match self.unit.evaluate(&self.tokens[tokens.clone()], self.scope) {
            Some(value) if value.device_dependent => Err(Fault::device_dependent()),
            Some(value) => match value.number {
                Number::Integer(value) => Ok(Some(value.into())),
                Number::Float(_) => self.refuse(tokens, "is not an integer", ""),
            },
            None => Ok(None),
        }
    }

    fn chain(&mut self, first: &Expr, links: &[Link]) -> Result<Formula, Fault> {
        let (mut formula, mut last) = (self.formula(first)?, None);
        for Link { op, at, operand } in links {
            if op.is_comparison() && last == Some(op.precedence()) {
                let fault = "is compared again, which in C compares its truth value";
                return self.refuse(
                    &(first.tokens.start..*at),
                    fault,
                    "write two conditions, separated by a comma",
                );
            }
            formula = match self.macro_value(&(first.tokens.start..operand.tokens.end))? {
                Some(constant) => constant,
                None => formula.binary(*op, self.formula(operand)?),
            };
            last = Some(op.precedence());
        }
        Ok(formula)
    }

    fn refuse_contents<T>(&self, tokens: &Range<usize>) -> Result<T, Fault> {
        let fault = "is in device memory, which a contract cannot read";
        self.refuse(tokens, fault, "pass the value as a parameter")
    }

    /// An integer parameter or field.
    fn argument(&mut self, expression: &Expr) -> Result<Formula, Fault> {
        let (part, at) = (self.part(expression)?, &expression.tokens);
        if let Some(term) = self.parts().integer(&part) {
            return Ok(term);
        }
        if let Some((_, SlotKind::Buffer(_) | SlotKind::Local(_))) = self.parts().slot(&part) {
            return self.refuse(
                at,
                "is a pointer",
                &format!("did you mean `len({})`?", self.text(at)),
            );
        }
        let ty = self.unit.interface.type_name(&part.ty);
        self.refuse(at, &format!("is a `{ty}`, not an integer"), "")
    }

    fn part(&mut self, expression: &Expr) -> Result<Part, Fault> {
        let at = &expression.tokens;
        match &expression.kind {
            Kind::Parens(inner) => self.part(inner),
            Kind::Name(name) => {
                let name = self.unit.names.text(*name);
                self.parts().parameter(name).ok_or_else(|| self.unknown_name(name))
            }
            Kind::Member { base, name, .. } => {
                let whole = self.part(base)?;
                let (record, name) =
                    (self.parts().record(&whole), self.unit.names.text(name.symbol));
                if record.is_none() && matches!(whole.ty, Type::Pointer(_)) {
                    return self.refuse_contents(at);
                }
                self.parts().member(&whole, name).ok_or_else(|| {
                    let fields =
                        record.iter().flat_map(|id| &self.unit.interface.records[id.0].fields);
                    let fields = fields.filter_map(|field| field.name.as_deref());
                    let message = format!("`{}` has no field `{name}`", self.text(&base.tokens));
                    let help = suggestion(name, fields, "its fields are");
                    Fault::new(message, help.unwrap_or_default()).at(name)
                })
            }
            Kind::Index(array, index) => {
                let array = self.part(array)?;
                if matches!(array.ty, Type::Pointer(_)) {
                    return self.refuse_contents(at);
                }
                let index = self.formula(index)?.as_constant();
                let element = index.and_then(|index| self.parts().element(&array, index));
                let help = "the index must be a constant below the array's length";
                element.map_or_else(|| self.refuse(at, "is no element", help), Ok)
            }
            _ => self.refuse(at, "is not a parameter", ""),
        }
    }

    fn launch_size(&self, name: &str) -> Result<Formula, Fault> {
        match launch_size(name, None) {
            Some(term) => Ok(Formula::launch_term(term)),
            None if FUNCTIONS.contains(&name) => Err(usage(name)),
            None => Err(self.unknown_name(name)),
        }
    }

    fn unknown_name(&self, name: &str) -> Fault {
        let interface = &self.unit.interface;
        let parameters = || self.parts().kernel.params.iter().map(|parameter| &*parameter.name);
        let macros = self.unit.preprocessed.definitions.iter();
        let variants = interface.enums.iter().flat_map(|ty| &ty.variants);
        let known = parameters()
            .chain(FUNCTIONS)
            .chain(macros.map(|definition| self.unit.names.text(definition.name)))
            .chain(variants.map(|(name, _)| &**name));
        let mut slots = self.parts().kernel.slots.iter().map(|slot| &*slot.name);
        let near = (FUNCTIONS.into_iter().find(|own| name.strip_prefix("get_") == Some(own)))
            .or(matches!(name, "length" | "size" | "count").then_some("len"))
            .or_else(|| slots.find(|path| path.rsplit('.').next() == Some(name)))
            .or_else(|| closest(name, known));
        let help = match near {
            Some(near) if near == name => "define it before the kernel".to_owned(),
            Some(near) => format!("did you mean `{near}`?"),
            None => suggestion(name, parameters(), "the parameters are").unwrap_or_default(),
        };
        Fault::new(format!("`{}` is not known", excerpt(name)), help).at(name)
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr]) -> Result<Formula, Fault> {
        let name = self.text(&callee.tokens);
        let term = |term, name: String| Formula::new(FormulaKind::Term(term, name.into()));
        match (&*name, arguments) {
            ("len", [pointer]) => {
                let (slot, path) = self.pointer(pointer)?;
                Ok(term(Term::Len(slot), format!("len({path})")))
            }
            ("aligned", [pointer, bytes]) => {
                let (slot, path) = self.pointer(pointer)?;
                if matches!(self.parts().kernel.slots[slot].kind, SlotKind::Local(_)) {
                    return self.refuse(
                        &pointer.tokens,
                        "is local memory, which the driver aligns",
                        "",
                    );
                }
                let alignment = self.formula(bytes)?;
                if matches!(alignment.as_constant(), Some(..=0)) {
                    return self.refuse(&bytes.tokens, "is not a number of bytes", "");
                }
                Ok(term(Term::ByteOffset(slot), path).binary(BinaryOp::Rem, alignment).negated())
            }
            ("min", [a, b]) => Ok(self.formula(a)?.min(&self.formula(b)?)),
            ("max", [a, b]) => Ok(self.formula(a)?.max(&self.formula(b)?)),
            ("global_size" | "local_size" | "num_groups" | "global_offset", [dimension]) => {
                let Some(d @ 0..3) = self.formula(dimension)?.as_constant() else {
                    return self.refuse(&dimension.tokens, "is not a dimension", "write 0, 1 or 2");
                };
                let term = launch_size(&name, Some(d as u8)).unwrap_or(Term::GlobalOffset(d as u8));
                Ok(Formula::launch_term(term))
            }
            _ if FUNCTIONS.contains(&&*name) => Err(usage(&name)),
            _ if matches!(callee.kind, Kind::Name(_))
                && self.parts().parameter(&name).is_none() =>
            {
                Err(self.unknown_name(&name))
            }
            _ => self.refuse(&callee.tokens, "is not a function", ""),
        }
    }

    fn pointer(&mut self, expression: &Expr) -> Result<(usize, String), Fault> {
        let (part, parts) = (self.part(expression)?, self.parts());
        let is_pointer = |kind: &SlotKind| matches!(kind, SlotKind::Buffer(_) | SlotKind::Local(_));
        if let Some((slot, _)) = parts.slot(&part).filter(|(_, kind)| is_pointer(kind)) {
            return Ok((slot, parts.kernel.slots[slot].name.clone()));
        }
        let pointers = parts.kernel.slots.iter().filter(|slot| is_pointer(&slot.kind));
        let help = suggestion("", pointers.map(|slot| &*slot.name), "the pointers are");
        self.refuse(&expression.tokens, "is not a pointer to data", &help.unwrap_or_default())
    }
}

fn unary(op: UnaryOp, operand: Formula) -> Formula {
    match op {
        UnaryOp::Plus => operand,
        UnaryOp::Minus => Formula::from(0_i128).binary(BinaryOp::Sub, operand),
        UnaryOp::Complement => Formula::from(-1_i128).binary(BinaryOp::Sub, operand),
        UnaryOp::Not => operand.negated(),
    }
}

/// Nothing is narrowed: a value that does not fit is not known. A negative one can become unsigned.
fn cast(value: Formula, scalar: Scalar) -> Formula {
    let contract::Range { low, high } = contract::Range::of(scalar);
    let fits = match scalar {
        Scalar::Bool => return value.truth(),
        _ => value.lies_in(contract::Range::new(if low == 0 { !high } else { low }, high)),
    };
    value.wrapped(scalar).provided(fits, scalar, 0)
}

fn launch_size(name: &str, dimension: Option<u8>) -> Option<Term> {
    match name {
        "global_size" => Some(Term::GlobalSize(dimension)),
        "local_size" => Some(Term::LocalSize(dimension)),
        "num_groups" => Some(Term::NumGroups(dimension)),
        _ => None,
    }
}

fn usage(function: &str) -> Fault {
    let arguments = match function {
        "len" => "pointer",
        "aligned" => "pointer, bytes",
        "min" | "max" => "a, b",
        _ => "dimension",
    };
    let message = format!("`{function}` has the wrong number of arguments");
    Fault::new(message, format!("write `{function}({arguments})`")).at(function)
}

/// "did you mean …?" if one of `known` is close to `name`, else `intro` and the first of them.
pub(super) fn suggestion<'n>(
    name: &str,
    known: impl Iterator<Item = &'n str> + Clone,
    intro: &str,
) -> Option<String> {
    const SHOWN: usize = 12;
    if let Some(near) = closest(name, known.clone()) {
        return Some(format!("did you mean `{near}`?"));
    }
    let mut names: Vec<_> = known.take(SHOWN + 1).map(|name| format!("`{name}`")).collect();
    if let Some(more) = names.get_mut(SHOWN) {
        *more = "…".to_owned();
    }
    (!names.is_empty()).then(|| format!("{intro} {}", names.join(", ")))
}
