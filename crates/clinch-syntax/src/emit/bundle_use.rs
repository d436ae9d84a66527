//! Checks the uses of a parameter that points to a bundle.
//!
//! The rewritten kernel has the struct in private memory, so the pointer itself must not be seen:
//! only reading `pointer->field` means the same as before.

use std::ops::ControlFlow;

use super::rewrite::Bundle;
use crate::body::{Expression, ExpressionKind as Kind, Node, Unary, VariableId, parse_body};
use crate::declare::Function;
use crate::{Diagnostic, Severity, Type, Unit};

const USES_POINTER: &str = "the kernel can only read its fields with `->`";
const CHANGES_FIELD: &str =
    "the kernel cannot change its fields, and the host would not see the change";
const POINTS_TO_FIELD: &str = "the kernel cannot take the address of a field";

/// An expression that starts with the pointer, and what is wrong with it.
type Misuse<'e> = (&'e Expression, &'static str);

impl Unit {
    /// Reports the first misuse of each pointer to a bundle.
    pub(crate) fn check_bundle_pointers(&mut self) {
        let functions = self.declarations.functions.iter();
        let bound = functions.filter(|function| {
            function.kernel.is_some_and(|index| self.interface.kernels[index].unbindable.is_none())
        });
        let mut faults = bound.flat_map(|function| self.misuses_in(function)).collect();
        self.diagnostics.append(&mut faults);
    }

    fn misuses_in(&self, kernel: &Function) -> Vec<Diagnostic> {
        let pointers = kernel.params.iter().enumerate().filter_map(|(index, param)| {
            let bundle = Bundle::of(&self.interface, &param.declared.ty)?;
            bundle.behind?;
            let name = self.names.text(param.declared.name?.0);
            Some(Pointer { unit: self, id: VariableId(index), name, record: bundle.record })
        });
        let pointers: Vec<_> = pointers.collect();
        // A body that cannot be parsed is left to the driver.
        let Some(Ok(body)) = (!pointers.is_empty()).then(|| parse_body(self, kernel)) else {
            return Vec::new();
        };
        let first_misuse = |pointer: &Pointer| {
            let misuse = pointer.check(Node::Statement(&body.block)).break_value()?;
            Some(pointer.diagnose(misuse))
        };
        pointers.iter().filter_map(first_misuse).collect()
    }
}

/// A parameter that points to a bundle.
struct Pointer<'a> {
    unit: &'a Unit,
    id: VariableId,
    name: &'a str,
    record: Type,
}

impl Pointer<'_> {
    fn check<'e>(&self, node: Node<'e>) -> ControlFlow<Misuse<'e>> {
        if let Node::Expression(expression) = node {
            match (&expression.kind, self.field(expression)) {
                (_, Some(Type::Array(..))) => ControlFlow::Break((expression, POINTS_TO_FIELD))?,
                (_, Some(_)) => return self.check_indices(expression),
                _ if self.is(expression) => ControlFlow::Break((expression, USES_POINTER))?,
                (Kind::Cast(target, operand), _)
                    if target.declared.ty == Type::Void && self.is(operand) =>
                {
                    return ControlFlow::Continue(());
                }
                (Kind::Assign(_, sides), _) => self.forbid_field(&sides[0], CHANGES_FIELD)?,
                (Kind::Unary(Unary::Step, operand), _) => {
                    self.forbid_field(operand, CHANGES_FIELD)?
                }
                (Kind::Unary(Unary::Address, operand), _) => {
                    self.forbid_field(operand, POINTS_TO_FIELD)?
                }
                _ => {}
            }
        }
        node.children().into_iter().try_for_each(|child| self.check(child))
    }

    fn forbid_field<'e>(
        &self,
        operand: &'e Expression,
        problem: &'static str,
    ) -> ControlFlow<Misuse<'e>> {
        match self.field(operand) {
            Some(_) => ControlFlow::Break((operand, problem)),
            None => ControlFlow::Continue(()),
        }
    }

    /// Checks the subscripts on the way from the pointer to a field.
    fn check_indices<'e>(&self, mut field: &'e Expression) -> ControlFlow<Misuse<'e>> {
        loop {
            field = match &field.kind {
                Kind::Index(operands) => {
                    self.check(Node::Expression(&operands[1]))?;
                    &operands[0]
                }
                Kind::Member { base, .. } | Kind::Unary(_, base) => base,
                _ => return ControlFlow::Continue(()),
            };
        }
    }

    fn is(&self, expression: &Expression) -> bool {
        matches!(expression.kind, Kind::Variable(id) if id == self.id)
    }

    /// The type of the part of the bundle that `expression` designates, if it designates one.
    fn field(&self, expression: &Expression) -> Option<Type> {
        let element = |array| match self.field(array)? {
            Type::Array(element, _) => Some(*element),
            Type::Vector(scalar, _) => Some(Type::Scalar(scalar)),
            _ => None,
        };
        match &expression.kind {
            Kind::Index(operands) => element(&operands[0]),
            Kind::Unary(Unary::Dereference, array) => element(array),
            Kind::Member { base, name, arrow } => {
                let whole = match arrow {
                    true if self.is(base) => self.record.clone(),
                    true => element(base)?,
                    false => self.field(base)?,
                };
                let Type::Record(id) = whole else {
                    return Some(whole);
                };
                // The driver reports a field that the struct does not have.
                let found = self.unit.interface.field(id, self.unit.names.text(*name));
                Some(found.map_or(Type::Void, |(ty, _)| ty))
            }
            _ => None,
        }
    }

    fn diagnose(&self, (expression, problem): Misuse) -> Diagnostic {
        let (name, ty) = (self.name, self.unit.interface.type_name(&self.record));
        let mut tokens = self.unit.preprocessed.tokens[expression.tokens.clone()].iter();
        Diagnostic {
            severity: Severity::Error,
            message: format!("`{name}` points to a struct of buffers, so {problem}"),
            location: tokens.find(|token| token.is_identifier()).map(|token| token.place()),
            help: Some(format!(
                "pass it by value, as `{ty} {name}`, and write `{name}.field`; \
                 a helper can then take `&{name}` as `const {ty}*`. \
                 For many lists, keep one buffer and its offsets, as `Ragged` does"
            )),
        }
    }
}
