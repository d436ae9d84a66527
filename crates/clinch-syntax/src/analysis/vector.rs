//! Vectors of integers that a kernel puts together, such as a pixel's coordinates.

use super::evaluate::Value;
use super::integer::{Integer, IntegerType};
use super::part::lane;
use super::walk::Walk;
use crate::body::{Expression, ExpressionKind, TypeName};
use crate::{Scalar, Type};

/// A vector of integers, and those of its lanes that are known.
#[derive(Clone)]
pub(super) struct Lanes {
    scalar: Scalar,
    lanes: Vec<Option<Integer>>,
}

impl Lanes {
    pub fn has_type(&self, ty: &Type) -> bool {
        matches!(ty, Type::Vector(scalar, count) if *scalar == self.scalar && usize::from(*count) == self.lanes.len())
    }

    /// The lane that a name such as `x` or `s1` selects.
    pub fn get(&self, name: &str) -> Value {
        lane(name).and_then(|index| self.lanes.get(index as usize)?.clone()).into()
    }
}

impl Walk<'_, '_> {
    /// Evaluates `parts`, if they are a list with one scalar for each lane of `target`.
    pub fn vector(&mut self, target: &TypeName, parts: &Expression) -> Option<Value> {
        let (ExpressionKind::Comma(items) | ExpressionKind::List(items)) = &parts.kind else {
            return None;
        };
        let Type::Vector(scalar, count) = target.declared.ty else { return None };
        // In a second pair of parentheses, the commas are operators.
        let is_list = items.first()?.tokens.start == parts.tokens.start + 1;
        if !is_list || !target.is_exact || scalar.is_float() || items.len() != count.into() {
            return None;
        }
        let lane = |item| self.value(item).into_integer()?.convert(IntegerType::Fixed(scalar));
        Some(Value::Lanes(Box::new(Lanes { scalar, lanes: items.iter().map(lane).collect() })))
    }
}
