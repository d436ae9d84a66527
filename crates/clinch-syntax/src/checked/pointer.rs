//! Pointers that carry the bounds of their arrays.
//!
//! Such a pointer is the start of its array and an offset, so it can leave the array and come back
//! without the compiler seeing an address out of bounds. One that is stored in memory is an ordinary
//! address there, and finds its array again when it is read.

use super::Hidden;
use super::code::{ASSIGN, COMMA, Code, UNARY};
use super::object::Object;
use super::place::Use;
use super::survey::pointee;
use super::types::keyword;
use super::writer::Writer;
use crate::builtins::Role;
use crate::tree::{AddressSpace, Callee, Conversion, ExprId, ExprKind, TyId, TyKind, VarId};
use crate::{BinaryOp, flow};

/// Code with no effects for each part of a pointer.
#[derive(Clone, Debug)]
pub(super) struct Pointer {
    pub space: AddressSpace,
    /// A `uchar*` to the array's start.
    pub base: String,
    /// A `ulong`, which wraps.
    pub offset: String,
    /// The array's bytes, as a `ulong`.
    pub size: String,
    /// A `uint`: see [`array_id`](super::array_id).
    pub array: String,
}

impl Pointer {
    pub fn null(space: AddressSpace) -> Self {
        Self::new(space, ["0"; 4].map(str::to_owned))
    }

    pub fn new(space: AddressSpace, [base, offset, size, array]: [String; 4]) -> Self {
        Self { space, base, offset, size, array }
    }

    pub fn parts(&self) -> [&str; 4] {
        [&self.base, &self.offset, &self.size, &self.array]
    }

    /// The types of the parts.
    pub fn types(space: AddressSpace) -> [String; 4] {
        [&format!("{}uchar*", keyword(space)), "ulong", "ulong", "uint"].map(str::to_owned)
    }

    pub fn plus(self, bytes: &str) -> Self {
        match (self.offset.as_str(), bytes) {
            (_, "0") => self,
            ("0", _) => Self { offset: bytes.to_owned(), ..self },
            (offset, _) => Self { offset: format!("{offset} + {bytes}"), ..self },
        }
    }

    /// Assignments to the variables that `self` is made of.
    pub fn assign(&self, value: &Self, steps: &mut Vec<String>) {
        let pairs = self.parts().into_iter().zip(value.parts());
        steps.extend(
            pairs.filter(|(to, from)| to != from).map(|(to, from)| format!("{to} = {from}")),
        );
    }

    /// Where a function leaves all but the base of the pointer that it returns.
    pub fn returned(space: AddressSpace, base: String) -> Self {
        let field = |name| format!("clinch->result_{name}");
        Self::new(space, [base, field("offset"), field("size"), field("array")])
    }
}

impl Writer<'_> {
    pub fn space_behind(&self, pointer: TyId) -> AddressSpace {
        let target = pointee(self.tree, pointer);
        target.and_then(|target| self.tree[target].space).unwrap_or(AddressSpace::Private)
    }

    /// Whether a variable is a pointer that is kept as its parts.
    pub fn is_split(&self, id: VarId) -> bool {
        let variable = &self.tree[id];
        matches!(self.tree[variable.ty].kind, TyKind::Pointer(_))
            && self.tree[variable.ty].space == Some(AddressSpace::Private)
            && !self.survey.address_taken.contains(&id)
    }

    /// The variables that hold a split pointer.
    pub fn split(&mut self, id: VarId) -> Pointer {
        let base = self.object_text(Object::Variable(id)).at(UNARY);
        let names = &mut self.frame.names;
        let name_parts =
            || ["offset", "size", "array"].map(|part| names.fresh(&format!("{base}_{part}")));
        let [offset, size, array] = self.frame.bounds.entry(id).or_insert_with(name_parts).clone();
        Pointer::new(self.space_behind(self.tree[id].ty), [base, offset, size, array])
    }

    fn split_variable(&mut self, lvalue: ExprId) -> Option<Pointer> {
        let ExprKind::Variable(id) = self.tree[lvalue].kind else { return None };
        self.needs.bounds = true;
        self.is_split(id).then(|| self.split(id))
    }

    /// The address, as a pointer to `target`.
    pub fn address_of(&mut self, pointer: &Pointer, target: TyId) -> Code {
        let address = match pointer.offset.as_str() {
            "0" => Code::new(&pointer.base, UNARY),
            offset if offset.contains(' ') => {
                Code::new(format!("{} + ({offset})", pointer.base), COMMA)
            }
            offset => Code::new(format!("{} + {offset}", pointer.base), COMMA),
        };
        address.cast(&self.types.pointer_to(target, pointer.space))
    }

    /// The address, with the pointer type `ty`.
    pub fn address_in(&mut self, pointer: &Pointer, ty: TyId) -> Code {
        self.address_of(pointer, pointee(self.tree, ty).unwrap_or(ty))
    }

    /// The test that `bytes` can be accessed, `inner` bytes past a pointer that must be aligned.
    pub fn reaches(
        &mut self,
        site: usize,
        pointer: &Pointer,
        [inner, bytes]: [&str; 2],
        align: u64,
        usage: Use,
    ) -> String {
        let test = self.support.reach(pointer.space);
        let (parts, is_write) = (pointer.parts().join(", "), u8::from(usage.is_write()));
        format!("{test}(clinch, {site}, {parts}, {inner}, {bytes}, {align}, {is_write})")
    }

    /// Moves a pointer by `count` elements.
    pub fn advance(
        &mut self,
        pointer: Pointer,
        count: ExprId,
        element: TyId,
        is_back: bool,
        steps: &mut Vec<String>,
    ) -> Pointer {
        let size = self.size_of(element, self.tree[count].location);
        let sign = if is_back { "-" } else { "" };
        if let Some(count) = self.tree.constant(count).and_then(|count| count.as_integer()) {
            return pointer.plus(&match (count as u64).wrapping_mul(size) {
                0 => "0".to_owned(),
                bytes => format!("{sign}{bytes}UL"),
            });
        }
        let count = self.once(count, steps).cast("ulong").at(UNARY);
        pointer.plus(&if size == 1 {
            format!("{sign}{count}")
        } else {
            format!("{sign}{count} * {size}")
        })
    }

    /// Evaluates a pointer among `steps`.
    pub fn pointer(&mut self, expr: ExprId, steps: &mut Vec<String>) -> Pointer {
        let (tree, ty) = (self.tree, self.tree[expr].ty);
        let (space, target) = (self.space_behind(ty), pointee(tree, ty).unwrap_or(ty));
        if let Some(slot) = self.whole_slot(expr) {
            return self.slot_pointer(slot);
        }
        match tree[expr].kind {
            ExprKind::Address(lvalue) => self.address(lvalue, steps),
            ExprKind::Implicit(how, operand) | ExprKind::Cast(how, operand) => match how {
                Conversion::Null => Pointer::null(space),
                Conversion::Decay => {
                    let start = self.address(operand, steps);
                    self.moved_to(start, space, expr, steps)
                }
                Conversion::Load => match self.split_variable(operand) {
                    Some(variable) => variable,
                    None => self.found(expr, self.slots.with_field(tree, operand), steps),
                },
                _ if pointee(tree, tree[operand].ty).is_some() => {
                    let pointer = self.pointer(operand, steps);
                    self.moved_to(pointer, space, expr, steps)
                }
                _ => self.found(expr, &[], steps),
            },
            ExprKind::Binary(op, left, right) => {
                let is_left = pointee(tree, tree[left].ty).is_some();
                let (start, count) = if is_left { (left, right) } else { (right, left) };
                let start = self.pointer(start, steps);
                self.advance(start, count, target, op == BinaryOp::Sub, steps)
            }
            ExprKind::Comma(first, second) => {
                steps.append(&mut self.effects_of(first));
                self.pointer(second, steps)
            }
            ExprKind::Conditional { condition, yes, no } => {
                self.choice(condition, yes, no, space, steps)
            }
            ExprKind::Assign { target: lvalue, .. }
            | ExprKind::CompoundAssign { target: lvalue, .. }
            | ExprKind::Step { target: lvalue, .. } => match self.split_variable(lvalue) {
                Some(variable) => self.update(expr, variable, target, steps),
                None => self.found(expr, &[], steps),
            },
            ExprKind::Call(Callee::Function(function), ref arguments) => {
                self.needs.bounds = true;
                let (call, base) = (self.call(function, arguments), &Pointer::types(space)[0]);
                let base = self.keep_as(call, base, steps).at(UNARY);
                self.copy_of(&Pointer::returned(space, base), steps)
            }
            ExprKind::Call(_, ref arguments)
                if arguments.len() == 1
                    && matches!(flow::role_of(self.unit, expr), Some(Role::ToSpace(_))) =>
            {
                let pointer = self.pointer(arguments[0], steps);
                let generic = self.moved_to(pointer, AddressSpace::Generic, expr, steps);
                self.moved_to(generic, space, expr, steps)
            }
            ExprKind::Statements(block) => {
                let result = self.pointer_temporary(space);
                let code = self.statement_expression(block, |writer, last| {
                    Code::effects(writer.assigned_to(&result, last))
                });
                steps.push(code.at(ASSIGN));
                result
            }
            ExprKind::List(ref items) => match items.first() {
                Some(item) => self.pointer(item.value, steps),
                None => Pointer::null(space),
            },
            _ => self.found(expr, &[], steps),
        }
    }

    /// The steps that evaluate a pointer into the variables of `result`.
    pub fn assigned_to(&mut self, result: &Pointer, expr: ExprId) -> Vec<String> {
        let mut steps = Vec::new();
        let value = self.pointer(expr, &mut steps);
        result.assign(&value, &mut steps);
        steps
    }

    pub fn pointer_temporary(&mut self, space: AddressSpace) -> Pointer {
        let declare = |ty: String| self.temporary(|_, name| format!("{ty} {name} = 0"));
        Pointer::new(space, Pointer::types(space).map(declare))
    }

    fn copy_of(&mut self, pointer: &Pointer, steps: &mut Vec<String>) -> Pointer {
        let copy = self.pointer_temporary(pointer.space);
        copy.assign(pointer, steps);
        copy
    }

    fn choice(
        &mut self,
        condition: ExprId,
        yes: Option<ExprId>,
        no: ExprId,
        space: AddressSpace,
        steps: &mut Vec<String>,
    ) -> Pointer {
        let result = self.pointer_temporary(space);
        let arm = |steps| Code::atom("0").after(steps);
        let (test, yes) = match yes {
            Some(yes) => (self.condition(condition), self.assigned_to(&result, yes)),
            None => {
                self.refuse_vote(condition);
                steps.append(&mut self.assigned_to(&result, condition));
                (Code::new(format!("{} + {}", result.base, result.offset), COMMA), Vec::new())
            }
        };
        steps.push(test.choose(arm(yes), arm(self.assigned_to(&result, no))).at(ASSIGN));
        result
    }

    /// An assignment to a split pointer, or a step of it.
    fn update(
        &mut self,
        expr: ExprId,
        variable: Pointer,
        element: TyId,
        steps: &mut Vec<String>,
    ) -> Pointer {
        self.effects += 1;
        match self.tree[expr].kind {
            ExprKind::Assign { value, .. } => steps.append(&mut self.assigned_to(&variable, value)),
            ExprKind::CompoundAssign { op, value, .. } => {
                let moved =
                    self.advance(variable.clone(), value, element, op == BinaryOp::Sub, steps);
                variable.assign(&moved, steps);
            }
            ExprKind::Step { is_increment, is_prefix, .. } => {
                let size = self.size_of(element, self.tree[expr].location);
                let (sign, undo) = if is_increment { ("+", "-") } else { ("-", "") };
                steps.push(format!("{} {sign}= {size}", variable.offset));
                if !is_prefix {
                    return variable.plus(&format!("{undo}{size}UL"));
                }
            }
            _ => {}
        }
        variable
    }

    /// Looks up the array of a pointer that is only an address. `likely` are the slots that a bundle
    /// may have put in the field that it was read from.
    fn found(&mut self, expr: ExprId, likely: &[usize], steps: &mut Vec<String>) -> Pointer {
        (self.needs.state, self.needs.bounds) = (true, true);
        let space = self.space_behind(self.tree[expr].ty);
        let likely: Vec<usize> =
            likely.iter().map(|&slot| self.array_of(Object::Slot(slot))).collect();
        let byte_pointer = &Pointer::types(space)[0];
        let address = self.plain_value(expr).cast(byte_pointer);
        let call = Code::call(&self.support.find(space, likely), [Code::atom("clinch"), address]);
        self.effects += 1;
        let base = self.keep_as(call, byte_pointer, steps).at(UNARY);
        self.copy_of(&Pointer::returned(space, base), steps)
    }

    /// The same pointer in another address space. It becomes null if it is not into that one.
    fn moved_to(
        &mut self,
        pointer: Pointer,
        space: AddressSpace,
        expr: ExprId,
        steps: &mut Vec<String>,
    ) -> Pointer {
        let byte_pointer = &Pointer::types(space)[0];
        match (pointer.space, space) {
            (from, to) if from == to => pointer,
            (_, AddressSpace::Generic) => {
                Pointer { space, base: format!("({byte_pointer}){}", pointer.base), ..pointer }
            }
            (AddressSpace::Generic, _) => {
                let base = Code::atom(format!("to_{}((uchar*){})", space.name(), pointer.base));
                let base = self.keep_as(base, byte_pointer, steps).at(UNARY);
                let [offset, size, array] = [&pointer.offset, &pointer.size, &pointer.array]
                    .map(|part| format!("({base} ? {part} : 0)"));
                self.copy_of(&Pointer::new(space, [base, offset, size, array]), steps)
            }
            _ => {
                let (location, help) = (self.tree[expr].location, "keep it in its own");
                self.refuse("it casts a pointer to another address space", location, help);
                pointer
            }
        }
    }

    /// As [`moved_to`](Self::moved_to), for a pointer that carries nothing.
    pub fn narrow_space(&mut self, code: Code, from: TyId, to: TyId) -> Code {
        match (self.space_behind(from), self.space_behind(to)) {
            (AddressSpace::Generic, space) if space != AddressSpace::Generic => {
                Code::call(&format!("to_{}", space.name()), [code])
            }
            _ => code,
        }
    }

    pub fn slot_pointer(&mut self, slot: usize) -> Pointer {
        let (name, ty) = (&self.slots.list[slot].name, self.slots.list[slot].ty);
        let space = self.space_behind(ty);
        let (size, array) =
            (self.hidden_name(Hidden::Size(slot)), self.array_of(Object::Slot(slot)));
        let base = format!("({}uchar*){name}", keyword(space));
        Pointer::new(space, [base, "0".to_owned(), size, self.objects.id(array)])
    }

    /// A pointer to an lvalue, with the bounds of the whole variable or buffer that it is in.
    fn address(&mut self, lvalue: ExprId, steps: &mut Vec<String>) -> Pointer {
        let tree = self.tree;
        let object = match tree[lvalue].kind {
            ExprKind::Deref(pointer) => return self.pointer(pointer, steps),
            ExprKind::Index { pointer, index } => {
                let start = self.pointer(pointer, steps);
                return self.advance(start, index, tree[lvalue].ty, false, steps);
            }
            ExprKind::Member { record, index } => {
                let offset = self.member(record, index).map_or(0, |member| member.offset);
                return self.address(record, steps).plus(&offset.to_string());
            }
            ExprKind::Variable(id) => Object::Variable(id),
            ExprKind::String(_) => Object::String(lvalue),
            _ => self.materialize(lvalue, steps),
        };
        let (array, space) = (self.array_of(object), self.space_of(object));
        let size = self.size_of(tree[lvalue].ty, tree[lvalue].location);
        let base = self.object_text(object).prefix("&").cast(&Pointer::types(space)[0]).at(UNARY);
        Pointer::new(space, [base, "0".to_owned(), size.to_string(), self.objects.id(array)])
    }
}
