//! Pieces of OpenCL C, with the parentheses that they need and no others.

use crate::{BinaryOp, Scalar};

/// How tightly a piece binds. The binary operators lie between `CONDITIONAL` and `UNARY`.
pub(crate) type Level = u8;
pub(crate) const COMMA: Level = 0;
pub(crate) const ASSIGN: Level = 1;
pub(crate) const CONDITIONAL: Level = 2;
pub(crate) const UNARY: Level = 13;
pub(crate) const POSTFIX: Level = 14;

/// An expression, and the assignments that must run before it.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub steps: Vec<String>,
    text: String,
    level: Level,
}

impl Code {
    pub fn new(text: impl Into<String>, level: Level) -> Self {
        Self { steps: Vec::new(), text: text.into(), level }
    }

    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(text, POSTFIX)
    }

    pub fn integer(value: i128, scalar: Scalar) -> Self {
        let suffix = match scalar {
            Scalar::Int => "",
            Scalar::Uint => "u",
            Scalar::Long => "L",
            Scalar::Ulong => "UL",
            _ => return Self::integer(value, Scalar::Int).cast(scalar.name()),
        };
        match value {
            0.. => Self::atom(format!("{value}{suffix}")),
            // Its magnitude does not fit its type.
            _ if value == crate::arithmetic::range(scalar).0 => {
                Self::atom(format!("({}{suffix} - 1)", value + 1))
            }
            _ => Self::new(format!("{value}{suffix}"), UNARY),
        }
    }

    pub fn call(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::atom(format!("{name}({})", Self::list(arguments)))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> String {
        items.into_iter().map(|item| item.at(ASSIGN)).collect::<Vec<_>>().join(", ")
    }

    pub fn binary(self, op: BinaryOp, right: Self) -> Self {
        let level = CONDITIONAL + op.precedence();
        let mut text = self.at(level);
        text.extend([" ", op.text(), " ", &right.at(level + 1)]);
        Self::new(text, level)
    }

    pub fn prefix(self, operator: &str) -> Self {
        let operand = self.at(UNARY);
        let gap = if operator != "!" && operand.starts_with(operator) { " " } else { "" };
        Self::new(format!("{operator}{gap}{operand}"), UNARY)
    }

    pub fn suffix(self, text: &str) -> Self {
        Self::atom(self.at(POSTFIX) + text)
    }

    pub fn cast(self, ty: &str) -> Self {
        Self::new(format!("({ty}){}", self.at(UNARY)), UNARY)
    }

    pub fn assign(self, operator: &str, value: Self) -> Self {
        Self::new(format!("{} {operator} {}", self.at(UNARY), value.at(ASSIGN)), ASSIGN)
    }

    pub fn choose(self, yes: Self, no: Self) -> Self {
        let (condition, yes, no) =
            (self.at(CONDITIONAL + 1), yes.at(CONDITIONAL), no.at(CONDITIONAL));
        Self::new(format!("{condition} ? {yes} : {no}"), CONDITIONAL)
    }

    /// Undoes the promotion to `int` that `?:` makes, if this is one.
    pub fn unpromoted(self, ty: &str) -> Self {
        if self.level != CONDITIONAL {
            return self;
        }
        let mut steps = Vec::new();
        self.hoist(&mut steps).cast(ty).after(steps)
    }

    /// This if every guard holds, which are tested in order, and else `otherwise`.
    pub fn unless(self, guards: &[String], otherwise: Self) -> Self {
        match guards {
            [] => self,
            _ => Self::new(guards.join(" && "), CONDITIONAL + 1).choose(self, otherwise),
        }
    }

    pub fn after(mut self, mut steps: Vec<String>) -> Self {
        steps.append(&mut self.steps);
        Self { steps, ..self }
    }

    /// Moves its steps to the end of `steps`.
    pub fn hoist(mut self, steps: &mut Vec<String>) -> Self {
        steps.append(&mut self.steps);
        self
    }

    /// As expressions that are run for their effects, in order.
    pub fn into_steps(mut self) -> Vec<String> {
        if !self.text.is_empty() {
            self.steps.push(self.text);
        }
        self.steps
    }

    /// Steps with no value after them.
    pub fn effects(steps: Vec<String>) -> Self {
        Self { steps, text: String::new(), level: POSTFIX }
    }

    /// As one expression, for a place that needs this level.
    pub fn at(self, level: Level) -> String {
        let own = if self.steps.is_empty() { self.level } else { COMMA };
        let text = match self.steps.is_empty() {
            true => self.text,
            false => self.into_steps().join(", "),
        };
        if own < level { format!("({text})") } else { text }
    }
}

/// A string literal with these bytes. Only letters, digits and plain signs stand for themselves.
pub(crate) fn string_literal(bytes: &[u8]) -> String {
    let escaped = bytes.iter().map(|&byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
