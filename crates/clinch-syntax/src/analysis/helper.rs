//! Calls to the program's own functions, which are walked as if they stood in the kernel.

use std::mem::replace;
use std::rc::Rc;

use super::builtins::{self, Builtin};
use super::evaluate::Value;
use super::part::Part;
use super::walk::{Variable, Walk};
use crate::body::{
    Body, Expression, ExpressionKind, Statement, StatementKind, TypeName, Unary, VariableId,
    parse_callee,
};
use crate::declare::Function;
use crate::symbol::Symbol;
use crate::{Space, Type};

/// The tokens of helpers that are walked for one kernel, and for a whole unit.
pub(super) const KERNEL_BUDGET: usize = 8_000;
pub(super) const UNIT_BUDGET: usize = 200_000;
/// A helper that is given no memory can matter only as an index, and such helpers are short.
const MAX_INDEX_TOKENS: usize = 80;

/// A function that a call certainly runs.
pub(super) struct Helper<'u> {
    function: &'u Function,
    body: Body,
}

impl<'u> Walk<'_, 'u> {
    /// The function that `call` runs, if every device sees the same and it is worth walking.
    pub fn helper(&mut self, name: Symbol, call: &Expression, arity: usize) -> Option<Helper<'u>> {
        let function = self.reach.definition(name)?;
        let (start, end) = (function.signature.start, function.body.as_ref()?.end);
        let takes_memory = function.params.iter().any(|param| match &param.declared.ty {
            Type::Pointer(pointer) if pointer.space != Space::Private => true,
            Type::Pointer(pointer) => self.is_bundle(&pointer.pointee),
            ty => self.is_bundle(ty) || matches!(ty, Type::Image(..)),
        });
        let size = end - start;
        let is_worthwhile = size <= self.budget && (takes_memory || size <= MAX_INDEX_TOKENS);
        if !is_worthwhile || function.params.len() != arity {
            return None;
        }
        self.budget -= size;
        let is_certain = call.tokens.end < self.certain_until
            && !function.device_dependent
            && self.unit.certain_until(start..end) == end
            && builtins::classify(self.unit.names.text(name)) == Builtin::Unknown
            && function.attributes.iter().all(|attribute| attribute.name != "overloadable");
        let body = is_certain.then(|| parse_callee(self.unit, function, &self.body))??;
        Some(Helper { function, body })
    }

    fn is_bundle(&self, ty: &Type) -> bool {
        matches!(ty, Type::Record(id) if self.unit.interface.records[id.0].is_bundle)
    }

    /// Walks a helper with these arguments, and gives its result if that is known.
    pub fn follow(&mut self, Helper { function, body }: Helper, arguments: &[Expression]) -> Value {
        let mut loans = Vec::new();
        let mut values = Vec::new();
        for (index, (argument, param)) in arguments.iter().zip(&function.params).enumerate() {
            values.push(match self.lend(argument, &param.declared.ty) {
                Some((owner, part)) => {
                    loans.push((owner, index));
                    Value::Part(Box::new(part))
                }
                None => self.value(argument),
            });
        }

        let body = Rc::new(body);
        let fresh =
            vec![Variable { depth: self.depth, ..Variable::default() }; body.variables.len()];
        let caller = (replace(&mut self.body, body.clone()), replace(&mut self.variables, fresh));
        // Its `return`s end only the call, and it can change no variable that the caller follows.
        let outside = (self.path, self.exits, self.surprises, self.certain_until);
        let guards = self.guards.len();
        self.certain_until = usize::MAX;
        for (index, value) in values.into_iter().enumerate() {
            self.assign(VariableId(index), value);
        }
        let result = self.result_of(&body.block);
        self.guards.truncate(guards);
        (self.path, self.exits, self.surprises, self.certain_until) = outside;
        self.body = caller.0;
        let variables = replace(&mut self.variables, caller.1);

        for (owner, param) in loans {
            let Variable { value, is_exposed, .. } = &variables[param];
            if *is_exposed || !matches!(value, Value::Part(_)) {
                self.escape(owner);
            }
        }
        self.result_type(function).map_or(Value::Unknown, |ty| self.convert(result, &ty))
    }

    /// The variable whose bundle `argument` points to, and that bundle as `parameter` has it.
    fn lend(&self, argument: &Expression, parameter: &Type) -> Option<(VariableId, Part)> {
        let Type::Pointer(wanted) = parameter else { return None };
        let (operand, is_address) = match &argument.kind {
            ExpressionKind::Unary(Unary::Address, operand) => (&**operand, true),
            _ => (argument, false),
        };
        let ExpressionKind::Variable(id) = operand.kind else { return None };
        let Value::Part(part) = &self.variables[id.0].value else { return None };
        let bundle = match &part.ty {
            Type::Pointer(pointer) if !is_address => &pointer.pointee,
            ty => is_address.then_some(ty)?,
        };
        (*bundle == wanted.pointee && self.is_bundle(bundle)).then(|| (id, part.seen_as(parameter)))
    }

    /// Walks a body. Its result is known if its last statement is the only way out.
    fn result_of(&mut self, block: &Statement) -> Value {
        let StatementKind::Block(statements) = &block.kind else { return Value::Unknown };
        let exits = self.exits;
        for statement in statements {
            if let StatementKind::Return(Some(value)) = &statement.kind {
                let result = self.full(value, |walk| walk.value(value));
                if self.exits == exits {
                    return result;
                }
                self.stop();
            } else {
                self.statement(statement);
            }
        }
        Value::Unknown
    }

    /// What a function returns, unless that is a pointer.
    fn result_type(&self, function: &Function) -> Option<TypeName> {
        let tokens = &self.unit.preprocessed.tokens[function.signature.start..function.name_at];
        let (declared, length) = self.unit.specifiers(tokens, function.name_at)?;
        let is_exact = !declared.device_dependent && !matches!(declared.ty, Type::Pointer(_));
        (length == tokens.len()).then_some(TypeName { declared, is_exact })
    }
}
