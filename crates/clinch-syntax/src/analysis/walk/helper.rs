//! Calls to the program's own functions, which are walked as if they stood in the kernel.

use std::mem::{replace, take};

use super::pointer::{Base, Pointer};
use super::value::{Choice, Value, member_path};
use super::{Frame, Walk};
use crate::analysis::reach::Traits;
use crate::tree::{AddressSpace, Body, ExprId, FuncId, StmtId, TyId, TyKind};
use crate::{SlotKind, builtins};

/// A helper that is given no memory can matter to a check only as an index, and those are short.
const MAX_INDEX_TOKENS: usize = 80;

impl Walk<'_, '_> {
    pub fn helper(&mut self, function: FuncId, arguments: &[ExprId]) -> Value {
        self.loads += 1;
        let values = self.values(arguments);
        let may_not_return = self.trace.is_none()
            && self.shared.reach.of_function(self.tree[function].name).has(Traits::UNKNOWN);
        if !may_not_return && let Some(body) = self.body_to_follow(function, arguments.len()) {
            let outside = (self.reach, self.jumps, self.path, self.guards.len());
            let result = self.enter(function, body, values);
            // Its `return`s end only the call.
            (self.reach, self.jumps, self.path) = (outside.0, outside.1, outside.2);
            self.guards.truncate(outside.3);
            return result;
        }
        if may_not_return {
            self.stop();
        }
        if let Some(trace) = &mut self.trace {
            trace.skipped.push(function);
            self.has_stray_pointer = true;
        }
        Value::Unknown
    }

    fn body_to_follow(&mut self, id: FuncId, arity: usize) -> Option<StmtId> {
        let function = &self.tree[id];
        let Body::Block(body) = function.body else { return None };
        let tokens = function.definition()?.signature.start..self.tree[body].tokens.end;
        let can_follow = function.params.len() == arity
            && tokens.len() <= self.budget
            && self.depth <= self.max_depth
            && !self.calls.contains(&id);
        // A driver may prefer its own function of a built-in's name.
        let is_worthwhile = || {
            !function.device_dependent
                && builtins::lookup(self.unit.names.text(function.name)).is_none()
                && (tokens.len() <= MAX_INDEX_TOKENS
                    || function.params.iter().any(|&param| self.is_memory(self.tree[param].ty, 0)))
                && self.unit.certain_until(tokens.clone()) == tokens.end
        };
        (can_follow && (self.trace.is_some() || is_worthwhile())).then(|| {
            self.budget -= tokens.len();
            body
        })
    }

    /// Whether a value of this type can lead to an argument's memory.
    fn is_memory(&self, ty: TyId, depth: usize) -> bool {
        let tree = self.tree;
        match &tree[tree.without_arrays(ty)].kind {
            _ if depth > 3 => false,
            &TyKind::Pointer(to) => {
                tree[to].space != Some(AddressSpace::Private) || self.is_memory(to, depth + 1)
            }
            &TyKind::Record(id) => {
                tree[id].members.iter().take(64).any(|member| self.is_memory(member.ty, depth + 1))
            }
            kind => matches!(kind, TyKind::Opaque(_)),
        }
    }

    /// Walks a function's body with these arguments, and gives its result.
    pub fn enter(&mut self, function: FuncId, body: StmtId, arguments: Vec<Value>) -> Value {
        self.shared.effects.scan(function, self.depth);
        let (mark, params) = (self.trail.len(), &self.tree[function].params);
        for (&param, mut value) in params.iter().zip(arguments) {
            if let Value::Pointer(pointer) = &value
                && pointer.content != Value::Unknown
                && !self.may_trust(param)
            {
                value = Some(Pointer { content: Value::Unknown, ..Pointer::clone(pointer) }).into();
            }
            self.declare(param, Some(value));
        }
        let frame = Frame {
            start: self.path,
            mark: self.trail.len(),
            jumps: self.shared.effects.extent(body),
            results: Vec::new(),
            switch: None,
            certain_until: if self.calls.is_empty() {
                self.frame.certain_until
            } else {
                usize::MAX
            },
        };
        let caller = replace(&mut self.frame, frame);
        self.calls.push(function);
        self.statement(body);
        self.leave_with(Value::Unknown);
        self.calls.pop();
        let mut results: Vec<Choice> = take(&mut self.frame.results);
        // A work-item that has failed may be sent back from a `goto`, with zero.
        if self.frame.jumps.is_some() {
            results.push((Vec::new(), Value::Unknown));
        }
        self.frame = caller;
        params.iter().for_each(|&param| self.end_lifetime(param));
        self.undo(mark);
        self.one_of(None, &results)
    }

    /// Whether the struct behind a pointer parameter stays as it is.
    fn may_trust(&self, param: crate::tree::VarId) -> bool {
        let is_const = matches!(self.tree[self.tree[param].ty].kind, TyKind::Pointer(to)
            if self.tree[to].is_const && self.tree[to].space != Some(AddressSpace::Private));
        let is_only_read = !self.shared.effects.of(param).is_leaked;
        if self.trace.is_some() {
            is_only_read && self.trusts_loans
        } else {
            is_only_read || is_const
        }
    }

    /// Notes that the function may end here with this result.
    pub fn leave_with(&mut self, value: Value) {
        if !self.reach.is_dead {
            self.frame.results.push((self.guards_since(self.frame.start), value));
        }
    }

    /// What the host passes for the parameter, or the part of a bundle, that is called `name`.
    pub fn argument(
        &self,
        name: String,
        ty: TyId,
        slots: &std::collections::HashMap<&str, usize>,
    ) -> Value {
        let tree = self.tree;
        if let Some(&slot) = slots.get(&*name) {
            return match self.kernel.slots[slot].kind {
                SlotKind::Value(_) => Value::argument(slot, 0, name, &tree[ty].kind),
                SlotKind::Buffer(_) | SlotKind::Local(_) => {
                    Some(Pointer::to(Base::Slot(slot))).into()
                }
                SlotKind::Image(..) => Value::Image(slot),
                SlotKind::Sampler => Value::Unknown,
            };
        }
        match tree[ty].kind {
            TyKind::Record(id) if !tree[id].is_union => {
                let member =
                    |member| self.argument(member_path(self.unit, &name, member), member.ty, slots);
                Value::Parts(tree[id].members.iter().map(member).collect())
            }
            TyKind::Array(element, Some(len)) if len <= slots.len() as u64 => Value::Parts(
                (0..len).map(|at| self.argument(format!("{name}[{at}]"), element, slots)).collect(),
            ),
            TyKind::Pointer(to)
                if !name.contains(['.', '[']) && matches!(tree[to].kind, TyKind::Record(_)) =>
            {
                let content = self.argument(name, to, slots);
                tree.layout(to)
                    .map(|layout| Pointer { content, ..Pointer::to(Base::Bundle(layout)) })
                    .into()
            }
            _ => Value::Unknown,
        }
    }
}
