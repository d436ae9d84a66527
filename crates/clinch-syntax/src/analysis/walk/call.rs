//! Calls of built-ins: the integers that they give and the memory that they access.

use super::Walk;
use super::branch::{Condition, parts_a_group};
use super::pointer::Pointer;
use super::value::{Value, integer_type};
use crate::BinaryOp::{Add, And, Ge, Le, Mul, Sub};
use crate::analysis::trace::{Subject, Target};
use crate::builtins::{self, Group, Role, VectorAccess, WorkItem};
use crate::contract::{Formula, FormulaKind, Id, IdKind, Range};
use crate::tree::{Callee, ExprId, TyKind};
use crate::{ImageUse, Layout, ObligationKind, PixelClass, Scalar, Term};

impl Walk<'_, '_> {
    pub fn call(&mut self, call: ExprId, callee: Callee, arguments: &[ExprId]) -> Value {
        match callee {
            Callee::Function(function) => self.helper(function, arguments),
            Callee::Builtin(name) => {
                let name = self.unit.names.text(name);
                match builtins::lookup(name).map(|builtin| builtin.role) {
                    None | Some(Role::Assumption) => self.unknown_call(arguments),
                    Some(role) => self.builtin(call, name, role, arguments),
                }
            }
            Callee::Unknown(name) => {
                // A built-in whose overload is not known still evaluates its arguments and returns.
                if builtins::lookup(self.unit.names.text(name)).is_none() {
                    return self.unknown_call(arguments);
                }
                self.values(arguments);
                Value::Unknown
            }
        }
    }

    pub fn values(&mut self, arguments: &[ExprId]) -> Vec<Value> {
        arguments.iter().map(|&argument| self.value(argument)).collect()
    }

    /// It may be a compiler's own macro, which need not evaluate its arguments, or return.
    fn unknown_call(&mut self, arguments: &[ExprId]) -> Value {
        self.maybe(&Condition::UNKNOWN, |walk| drop(walk.values(arguments)));
        self.stop();
        Value::Unknown
    }

    fn builtin(&mut self, call: ExprId, name: &str, role: Role, arguments: &[ExprId]) -> Value {
        let (tree, ty) = (self.tree, self.tree[call].ty);
        let values = self.values(arguments);
        let one = || Formula::from(1_i128);
        let mut access = |at: usize, is_write| {
            if let (Some(&argument), Some(value)) = (arguments.get(at), values.get(at)) {
                self.builtin_access(call, (value, argument), Span::of(one()), is_write);
            }
        };
        match (role, arguments, &values[..]) {
            (Role::Atomic { writes, expected, .. }, ..) => {
                access(0, writes);
                expected.into_iter().for_each(|expected| access(expected, true));
            }
            (Role::OutPointer(at), ..) => access(at, true),
            (Role::VectorAccess(access), ..) => {
                self.vector_access(call, access, arguments, &values)
            }
            (
                Role::AsyncCopy { is_strided },
                [to, from, count, stride, ..],
                [a, b, n, step, ..],
            ) => {
                let count = self.lane(n, tree[*count].ty, 0);
                let stride = if is_strided { self.lane(step, tree[*stride].ty, 0) } else { one() };
                let spread = count.binary(Sub, 1_i128).binary(Mul, stride).binary(Add, 1_i128);
                for (pointer, is_write) in [((a, *to), true), ((b, *from), false)] {
                    let is_local = matches!(*tree.kind_of(pointer.1), TyKind::Pointer(to)
                        if tree[to].space == Some(crate::tree::AddressSpace::Local));
                    let count = if is_local { count.clone() } else { spread.clone() };
                    self.builtin_access(
                        call,
                        pointer,
                        Span { is_certain: false, ..Span::of(count) },
                        is_write,
                    );
                }
            }
            (Role::ImageRead | Role::ImageWrite, _, [Value::Image(slot), ..]) => {
                if let Some(class) = pixel_class(name) {
                    let (accessor, location) = (name.to_owned(), tree[call].location);
                    let used = ImageUse { slot: *slot, accessor, class, location };
                    self.image_uses.push((used, !self.reach.is_optional));
                }
            }
            (Role::Barrier(Group::Work) | Role::Collective(Group::Work), ..)
                if !self.reach.is_unsure
                    && !self.reach.is_partial
                    && self.guards.iter().any(parts_a_group) =>
            {
                self.barrier = self.guards.clone();
            }
            (Role::ToSpace(_), ..) => self.note_stored_pointer(ty),
            (Role::WorkItem(item), ..) => {
                let dimension = match values.first() {
                    Some(Value::Integer(dimension)) => dimension.as_constant(),
                    _ => None,
                };
                let result = work_item(item, dimension).zip(integer_type(&tree[ty].kind));
                return result
                    .map_or(Value::Unknown, |(id, scalar)| Value::Integer(id.wrapped(scalar)));
            }
            (Role::Convert { saturates: false }, &[from], [value]) => {
                return self.convert(value, tree[from].ty, ty);
            }
            (Role::Reinterpret, &[from], [value])
                if lane_shape(tree.kind_of(from)) == lane_shape(&tree[ty].kind) =>
            {
                return self.convert(value, tree[from].ty, ty);
            }
            (Role::Pure | Role::Convert { .. }, ..)
                if arguments
                    .iter()
                    .all(|&argument| integer_type(tree.kind_of(argument)).is_some()) =>
            {
                return self.by_lanes(ty, |walk, scalar, at| {
                    let lane =
                        |(value, &argument): (_, &ExprId)| walk.lane(value, tree[argument].ty, at);
                    let lanes: Vec<_> = values.iter().zip(arguments).map(lane).collect();
                    let number = walk.undefined_number();
                    let result = integer_function(name, &lanes, scalar, number);
                    result.unwrap_or_else(|| walk.symbol(Range::of(scalar)))
                });
            }
            _ => {}
        }
        Value::Unknown
    }

    fn vector_access(
        &mut self,
        call: ExprId,
        access: VectorAccess,
        arguments: &[ExprId],
        values: &[Value],
    ) {
        let at = |index: usize| values.get(index).zip(arguments.get(index).copied());
        let (Some((offset, counted)), Some((start, pointer))) =
            (at(access.offset), at(access.pointer))
        else {
            return;
        };
        let count =
            self.as_count(offset, self.tree[counted].ty).binary(Mul, u64::from(access.stride));
        let moved = Value::from(self.moved(start, self.tree[pointer].ty, count));
        let span = Span { align: access.align.into(), ..Span::of(u64::from(access.lanes).into()) };
        self.builtin_access(call, (&moved, pointer), span, access.is_store);
    }

    fn builtin_access(
        &mut self,
        call: ExprId,
        (value, pointer): (&Value, ExprId),
        span: Span,
        is_write: bool,
    ) {
        let tree = self.tree;
        let to = if let TyKind::Pointer(to) = *tree.kind_of(pointer) { Some(to) } else { None };
        let at: Option<&Pointer> = if let Value::Pointer(at) = value { Some(at) } else { None };
        let layout = to.and_then(|to| tree.layout(to));
        self.loads += 1;
        if let (Some(at), Some(layout), Some(count), true) =
            (at, layout, span.count.as_constant(), span.is_certain)
        {
            // The padding of a vector of three need not be touched.
            let is_padded = matches!(to.map(|to| &tree[to].kind), Some(TyKind::Vector(_, 3)));
            self.note_access(
                at,
                call,
                if is_padded { 1 } else { (layout.size * count as u64).max(1) },
            );
        }
        if self.trace.is_none() {
            return;
        }
        let goal = layout.map_or(0_i128.into(), |Layout { size, align }| {
            let object = Layout { size, align: align.max(size.next_power_of_two()) * span.align };
            self.goal(at, object, &span.count.binary(Mul, size), is_write)
        });
        let space = to.and_then(|to| tree[to].space).unwrap_or(crate::tree::AddressSpace::Generic);
        let target = at.map_or(Target::Unknown(space), |at| at.base.target());
        self.oblige(call, ObligationKind::Access, goal, Subject::Memory { target, is_write });
    }
}

/// The elements that a built-in accesses through one pointer.
struct Span {
    count: Formula,
    /// The alignment of the first, in elements.
    align: u64,
    /// Whether each work-item that gets here accesses them itself.
    is_certain: bool,
}

impl Span {
    fn of(count: Formula) -> Self {
        Self { count, align: 1, is_certain: true }
    }
}

fn lane_shape(kind: &TyKind) -> Option<(u64, u8)> {
    match *kind {
        TyKind::Scalar(scalar) => Some((scalar.size(), 1)),
        TyKind::Vector(scalar, lanes) => Some((scalar.size(), lanes)),
        _ => None,
    }
}

fn pixel_class(name: &str) -> Option<PixelClass> {
    match name.strip_prefix("read_image").or(name.strip_prefix("write_image"))? {
        "f" | "h" => Some(PixelClass::Float),
        "i" => Some(PixelClass::Signed),
        "ui" => Some(PixelClass::Unsigned),
        _ => None,
    }
}

/// One lane of a built-in of integers whose result has the type `scalar`. `number` is a new one.
fn integer_function(
    name: &str,
    arguments: &[Formula],
    scalar: Scalar,
    number: u32,
) -> Option<Formula> {
    let range = Range::of(scalar);
    let saturated = |value: Formula| value.max(&range.low.into()).min(&range.high.into());
    let bits24 = if scalar.is_signed() {
        Range::new(-(1 << 23), (1 << 23) - 1)
    } else {
        Range::new(0, (1 << 24) - 1)
    };
    let product = |a: &Formula, b: &Formula, c: Formula| {
        let is_defined = a.lies_in(bits24).binary(And, b.lies_in(bits24));
        a.binary(Mul, b.clone()).binary(Add, c).wrapped(scalar).provided(is_defined, scalar, number)
    };
    let result = match (name, arguments) {
        ("abs", [a]) => a.max(&Formula::from(0_i128).binary(Sub, a.clone())),
        ("__builtin_expect", [a, _]) => a.clone(),
        (_, [a]) if name.starts_with("convert_") => saturated(a.clone()),
        ("popcount" | "clz" | "ctz", [_]) => {
            Formula::symbol(number, Range::new(0, (8 * scalar.size()).into()), false)
        }
        // With mixed types, which overload is called is not worth working out.
        _ if !arguments.iter().all(|argument| argument.range().is_within(range)) => return None,
        ("min", [a, b]) => a.min(b),
        ("max", [a, b]) => a.max(b),
        ("clamp", [a, low, high]) => {
            let is_ordered = match low.as_constant() {
                Some(_) => high.binary(Ge, low.clone()),
                None => low.binary(Le, high.clone()),
            };
            a.max(low).min(high).provided(is_ordered, scalar, number)
        }
        ("add_sat", [a, b]) => saturated(a.binary(Add, b.clone())),
        ("sub_sat", [a, b]) => saturated(a.binary(Sub, b.clone())),
        ("mul24", [a, b]) => product(a, b, 0_i128.into()),
        ("mad24", [a, b, c]) => product(a, b, c.clone()),
        _ => return None,
    };
    Some(result.wrapped(scalar))
}

fn work_item(item: WorkItem, dimension: Option<i128>) -> Option<Formula> {
    let id = |kind, dimension| Formula::new(FormulaKind::Id(Id { kind, dimension }));
    let term = Formula::launch_term;
    let linear = |kind: IdKind| {
        let inward = |outer: Formula, dimension| {
            let side = term(Id { kind, dimension }.count());
            outer.binary(Mul, side).binary(Add, id(kind, dimension))
        };
        inward(inward(id(kind, 2), 1), 0)
    };
    let d = || u8::try_from(dimension?).ok().filter(|&d| d < 3);
    Some(match item {
        WorkItem::GlobalId => id(IdKind::Global, d()?),
        WorkItem::LocalId => id(IdKind::Local, d()?),
        WorkItem::GroupId => id(IdKind::Group, d()?),
        WorkItem::GlobalSize => term(Term::GlobalSize(Some(d()?))),
        WorkItem::LocalSize | WorkItem::EnqueuedLocalSize => term(Term::LocalSize(Some(d()?))),
        WorkItem::NumGroups => term(Term::NumGroups(Some(d()?))),
        WorkItem::GlobalOffset => term(Term::GlobalOffset(d()?)),
        WorkItem::LocalLinearId => linear(IdKind::Local),
        _ => return None,
    })
}
