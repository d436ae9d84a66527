//! From a contract's expression to a formula: resolves its names, and refuses what has no value
//! before a launch.

use super::integer::IntegerType;
use super::part::{Part, Parts};
use super::written::OWN_PREFIX;
use crate::body::{Expression, ExpressionKind as Kind, Unary};
use crate::contract::{Formula, Op};
use crate::declare::Function;
use crate::diagnostic::excerpt;
use crate::spelling::closest;
use crate::symbol::sym;
use crate::token::Token;
use crate::{Kernel, Number, Severity, SlotKind, Term, Type, Unit};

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
    unit: &'a Unit,
    /// The position whose file-scope names are visible.
    scope: usize,
    kernel: &'a Kernel,
    parts: Parts<'a>,
    tokens: &'a [Token],
}

impl<'a> Lowering<'a> {
    pub fn new(
        unit: &'a Unit,
        function: &Function,
        kernel: &'a Kernel,
        tokens: &'a [Token],
    ) -> Self {
        Self {
            unit,
            scope: function.name_at,
            kernel,
            parts: Parts::new(&unit.interface, kernel),
            tokens,
        }
    }

    fn text(&self, expression: &Expression) -> String {
        let mut text = String::new();
        for token in &self.tokens[expression.tokens.clone()] {
            if token.has_space_before() && !text.is_empty() {
                text.push(' ');
            }
            text += self.unit.names.text(token.text).trim_start_matches(OWN_PREFIX);
        }
        excerpt(&text)
    }

    fn refuse<T>(&self, expression: &Expression, fault: &str, help: &str) -> Result<T, Fault> {
        let text = self.text(expression);
        Err(Fault::new(format!("`{text}` {fault}"), help).at(&text))
    }

    pub fn formula(&self, expression: &Expression) -> Result<Formula, Fault> {
        // A macro keeps the value that it has in the kernel, such as `~0u`.
        let tokens = &self.tokens[expression.tokens.clone()];
        let is_from_macro =
            |token: &Token| token.is_expanded() || matches!(token.text, sym::LPAREN | sym::RPAREN);
        if tokens.iter().all(is_from_macro)
            && let Some(constant) = self.constant(expression)?
        {
            return Ok(constant);
        }
        match &expression.kind {
            Kind::Variable(_) | Kind::Member { .. } | Kind::Index(_) => self.argument(expression),
            Kind::Name(name, _) => match self.constant(expression)? {
                Some(constant) => Ok(constant),
                None => self.launch_size(self.unit.names.text(*name)),
            },
            Kind::Literal(_) | Kind::Unevaluated { .. } => match self.constant(expression)? {
                Some(constant) => Ok(constant),
                None => self.refuse(expression, "is not an integer constant", ""),
            },
            Kind::Call(callee, arguments) => self.call(callee, arguments),
            Kind::Unary(op, operand) => self.unary(expression, *op, operand),
            Kind::Binary(op, operands) => self.binary(*op, operands),
            Kind::Conditional(operands) => self.conditional(operands),
            Kind::Cast(target, operand) => {
                match IntegerType::of(&target.declared.ty, &self.unit.interface) {
                    Some(ty) => Ok(ty.cast(self.formula(operand)?)),
                    None => self.refuse(expression, "is not an integer", ""),
                }
            }
            Kind::Assign(..) => self.refuse(expression, "is an assignment", "compare with `==`"),
            _ => self.refuse(expression, "is not an integer", ""),
        }
    }

    fn constant(&self, expression: &Expression) -> Result<Option<Formula>, Fault> {
        match self.unit.constant(&self.tokens[expression.tokens.clone()], self.scope) {
            Some(value) if value.device_dependent => Err(Fault::device_dependent()),
            Some(value) => match value.number {
                Number::Integer(value) => Ok(Some(Formula::Constant(value))),
                Number::Float(_) => self.refuse(expression, "is not an integer", ""),
            },
            None => Ok(None),
        }
    }

    fn unary(&self, whole: &Expression, op: Unary, operand: &Expression) -> Result<Formula, Fault> {
        let taken_from =
            |n| Ok(Formula::binary(Op::Sub, Formula::Constant(n), self.formula(operand)?));
        match op {
            Unary::Plus => self.formula(operand),
            Unary::Minus => taken_from(0),
            Unary::Complement => taken_from(-1),
            Unary::Not => Ok(self.formula(operand)?.negated()),
            Unary::Dereference => self.refuse_contents(whole),
            Unary::Address | Unary::Step => self.refuse(whole, "has no value before a launch", ""),
        }
    }

    fn binary(&self, op: Op, [left, right]: &[Expression; 2]) -> Result<Formula, Fault> {
        if let Kind::Binary(inner, operands) = &left.kind
            && op.mirrored().is_some()
            && inner.precedence() == op.precedence()
            && operands[0].tokens.start == left.tokens.start
        {
            let fault = "is compared again, which in C compares its truth value";
            return self.refuse(left, fault, "write two conditions, separated by a comma");
        }
        Ok(Formula::binary(op, self.formula(left)?, self.formula(right)?))
    }

    fn conditional(&self, [test, yes, no]: &[Expression; 3]) -> Result<Formula, Fault> {
        let operands = [self.formula(test)?, self.formula(yes)?, self.formula(no)?];
        Ok(Formula::Select(Box::new(operands)))
    }

    fn refuse_contents<T>(&self, expression: &Expression) -> Result<T, Fault> {
        let fault = "is in device memory, which a contract cannot read";
        self.refuse(expression, fault, "pass the value as a parameter")
    }

    /// An integer parameter or field.
    fn argument(&self, expression: &Expression) -> Result<Formula, Fault> {
        let part = self.part(expression)?;
        if let Some((term, _)) = self.parts.integer(&part) {
            return Ok(term);
        }
        if let Some((_, SlotKind::Buffer(_) | SlotKind::Local(_))) = self.parts.slot(&part) {
            let help = format!("did you mean `len({})`?", self.text(expression));
            return self.refuse(expression, "is a pointer", &help);
        }
        let ty = self.unit.interface.type_name(&part.ty);
        self.refuse(expression, &format!("is a `{ty}`, not an integer"), "")
    }

    fn part(&self, expression: &Expression) -> Result<Part, Fault> {
        let found = match &expression.kind {
            Kind::Variable(id) => self.parts.parameter(id.0),
            Kind::Name(name, _) => return Err(self.unknown_name(self.unit.names.text(*name))),
            Kind::Member { base, name, .. } => {
                let (whole, name) = (self.part(base)?, self.unit.names.text(*name));
                let record = self.parts.record(&whole);
                if record.is_none() && matches!(whole.ty, Type::Pointer(_)) {
                    return self.refuse_contents(expression);
                }
                return self.parts.member(&whole, name).ok_or_else(|| {
                    let fields =
                        record.iter().flat_map(|id| &self.unit.interface.records[id.0].fields);
                    let fields = fields.filter_map(|field| field.name.as_deref());
                    let message = format!("`{}` has no field `{name}`", self.text(base));
                    let help = suggestion(name, fields, "its fields are");
                    Fault::new(message, help.unwrap_or_default()).at(name)
                });
            }
            Kind::Index(operands) => {
                let array = self.part(&operands[0])?;
                if matches!(array.ty, Type::Pointer(_)) {
                    return self.refuse_contents(expression);
                }
                let index = match self.formula(&operands[1])? {
                    Formula::Constant(index) => Some(index),
                    _ => None,
                };
                let element = self.parts.element(&array, index).filter(|e| e.path.is_some());
                let help = "the index must be a constant below the array's length";
                return element.map_or_else(|| self.refuse(expression, "is no element", help), Ok);
            }
            _ => None,
        };
        found.map_or_else(|| self.refuse(expression, "is not a parameter", ""), Ok)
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
        let parameters = || self.kernel.params.iter().map(|parameter| &*parameter.name);
        let macros = self.unit.preprocessed.definitions.iter();
        let variants = interface.enums.iter().flat_map(|ty| &ty.variants);
        let known = parameters()
            .chain(FUNCTIONS)
            .chain(macros.map(|definition| self.unit.names.text(definition.name)))
            .chain(variants.map(|(name, _)| &**name));
        let mut slots = self.kernel.slots.iter().map(|slot| &*slot.name);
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

    fn call(&self, callee: &Expression, arguments: &[Expression]) -> Result<Formula, Fault> {
        let name = self.text(callee);
        match (&*name, arguments) {
            ("len", [pointer]) => {
                let (slot, path) = self.pointer(pointer)?;
                Ok(Formula::Term(Term::Len(slot), format!("len({path})").into()))
            }
            ("aligned", [pointer, bytes]) => {
                let (slot, path) = self.pointer(pointer)?;
                if matches!(self.kernel.slots[slot].kind, SlotKind::Local(_)) {
                    return self.refuse(pointer, "is local memory, which the driver aligns", "");
                }
                let alignment = self.formula(bytes)?;
                if matches!(alignment, Formula::Constant(..=0)) {
                    return self.refuse(bytes, "is not a number of bytes", "");
                }
                let offset = Formula::Term(Term::ByteOffset(slot), path.into());
                Ok(Formula::binary(Op::Aligned, offset, alignment))
            }
            ("min", [a, b]) => Ok(Formula::binary(Op::Min, self.formula(a)?, self.formula(b)?)),
            ("max", [a, b]) => Ok(Formula::binary(Op::Max, self.formula(a)?, self.formula(b)?)),
            ("global_size" | "local_size" | "num_groups" | "global_offset", [dimension]) => {
                let Formula::Constant(d @ 0..3) = self.formula(dimension)? else {
                    return self.refuse(dimension, "is not a dimension", "write 0, 1 or 2");
                };
                let term = launch_size(&name, Some(d as u8)).unwrap_or(Term::GlobalOffset(d as u8));
                Ok(Formula::launch_term(term))
            }
            _ if FUNCTIONS.contains(&&*name) => Err(usage(&name)),
            _ if matches!(callee.kind, Kind::Name(..)) => Err(self.unknown_name(&name)),
            _ => self.refuse(callee, "is not a function", ""),
        }
    }

    fn pointer(&self, expression: &Expression) -> Result<(usize, &'a str), Fault> {
        match self.parts.slot(&self.part(expression)?) {
            Some((slot, SlotKind::Buffer(_) | SlotKind::Local(_))) => {
                Ok((slot, &self.kernel.slots[slot].name))
            }
            _ => {
                let pointers = self.kernel.coverage();
                let help = suggestion("", pointers.iter().map(|p| p.name), "the pointers are");
                self.refuse(expression, "is not a pointer to data", &help.unwrap_or_default())
            }
        }
    }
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
