//! Writes calls of built-in functions, with tests of the memory that they access.

use super::arithmetic::type_name;
use super::code::{ASSIGN, Code, UNARY, string_literal};
use super::place::Use;
use super::pointer::Pointer;
use super::survey::{align_of, assumed_alignment, pointee};
use super::track::Event;
use super::writer::Writer;
use super::{SiteKind, printf};
use crate::Scalar;
use crate::analysis::ObligationKind;
use crate::builtins::{Group, Role, VectorAccess, WorkItem};
use crate::flow::{role_of, root_variable};
use crate::tree::{BinaryOp, Conversion, ExprId, ExprKind, TyId};

/// A call that is made only if its guards hold.
#[derive(Default)]
pub(super) struct Guarded {
    pub steps: Vec<String>,
    pub guards: Vec<String>,
    pub arguments: Vec<Code>,
}

impl Writer<'_> {
    pub fn builtin(&mut self, call: ExprId, name: &str, arguments: &[ExprId]) -> Code {
        let role = role_of(self.unit, call).unwrap_or(Role::Pure);
        let is_pure = matches!(
            role,
            Role::Pure
                | Role::Convert { .. }
                | Role::Reinterpret
                | Role::WorkItem(_)
                | Role::ImageQuery
        );
        self.effects += usize::from(!is_pure);
        let is_proved = self.is_proved_call(call) && !self.tracks();
        let guarded = match (role, arguments) {
            (Role::Convert { saturates: false }, &[operand]) => {
                return self.conversion(call, name, operand);
            }
            (Role::Reinterpret, &[operand]) => return Code::call(name, [self.padded(operand)]),
            (Role::WorkItem(query), &[dimension])
                if self.options.is_cpu && self.tree.constant(dimension).is_none() =>
            {
                return self.by_dimension(query, name, dimension);
            }
            (Role::Printf, _) => {
                let arguments: Vec<Code> =
                    arguments.iter().map(|&argument| self.printed(argument)).collect();
                return Code::call(name, arguments);
            }
            (Role::Assumption, _) => return Code::new("(void)0", UNARY),
            (Role::Prefetch, _) => {
                return Code::new("(void)0", UNARY).after(self.effects_only(arguments));
            }
            (Role::WaitEvents, &[count, events]) => return self.wait(call, count, events),
            (Role::Barrier(group), &[flags, ref scope @ ..]) if self.finds_races() => {
                let mut steps = Vec::new();
                let flags = self.once(flags, &mut steps);
                let barrier =
                    Code::call(name, [flags.clone()].into_iter().chain(self.values(scope)));
                let steps = barrier.after(steps).into_steps();
                return self.after_barrier(call, flags, group == Group::Work).after(steps);
            }
            (Role::AsyncCopy { .. }, &[to, from, count, .., event]) => {
                let stride = arguments.get(3).copied().filter(|_| arguments.len() > 4);
                return self.copy(call, [to, from, count, event], stride);
            }
            _ if is_proved => None,
            (Role::VectorAccess(access), _) => Some(self.vector_access(call, access, arguments)),
            (Role::OutPointer(at), _) => Some(self.through(call, arguments, &[(at, Use::Write)])),
            (Role::Atomic { reads, writes, expected }, _) => {
                let usage = match (reads, writes) {
                    (true, true) => Use::Atomic,
                    (false, true) => Use::AtomicWrite,
                    (_, false) => Use::AtomicRead,
                };
                let pointers = [Some((0, usage)), expected.map(|at| (at, Use::Update))];
                Some(self.through(call, arguments, &Vec::from_iter(pointers.into_iter().flatten())))
            }
            (Role::ImageRead | Role::ImageWrite, _) => {
                self.pixel(call, arguments, role == Role::ImageWrite)
            }
            _ => None,
        };
        let Some(Guarded { steps, guards, arguments }) = guarded else {
            return Code::call(name, self.values(arguments));
        };
        let zero = self.zero(self.tree[call].ty);
        Code::call(name, arguments).unless(&guards, zero).after(steps)
    }

    /// PoCL 7 can fail to link a query whose dimension is a variable. It then runs nothing, or
    /// another program's kernel of the same name, such as this one without its checks.
    fn by_dimension(&mut self, query: WorkItem, name: &str, dimension: ExprId) -> Code {
        use WorkItem::{EnqueuedLocalSize, GlobalSize, LocalSize, NumGroups};
        let mut steps = Vec::new();
        let dimension = self.once(dimension, &mut steps);
        let is_count = matches!(query, GlobalSize | LocalSize | EnqueuedLocalSize | NumGroups);
        let compare = |op, to| dimension.clone().binary(op, Code::integer(to, Scalar::Uint));
        // A sum, since the optimizer would merge the calls of a `?:` into one again.
        let terms = (0..3).map(|number| {
            let answer = Code::call(name, [Code::integer(number, Scalar::Uint)]);
            compare(BinaryOp::Eq, number).binary(BinaryOp::Mul, answer)
        });
        let beyond = if is_count { compare(BinaryOp::Gt, 2) } else { Code::atom("0") };
        terms.fold(beyond, |sum, term| sum.binary(BinaryOp::Add, term)).after(steps)
    }

    /// Proofs take a pointer to be as aligned as its type, which a built-in may find too little.
    pub fn is_proved_call(&self, call: ExprId) -> bool {
        let ExprKind::Call(_, arguments) = &self.tree[call].kind else { return false };
        self.is_proved(call, ObligationKind::Access)
            && arguments.iter().all(|&argument| assumed_alignment(self.tree, argument).is_none())
    }

    /// Evaluates those of some arguments that have effects.
    pub fn effects_only(&mut self, arguments: &[ExprId]) -> Vec<String> {
        let steps = arguments.iter().flat_map(|&argument| {
            let before = self.effects;
            let steps = self.effects_of(argument);
            if self.effects == before { Vec::new() } else { steps }
        });
        steps.collect()
    }

    fn conversion(&mut self, call: ExprId, name: &str, operand: ExprId) -> Code {
        let (from, to, code) = (self.tree[operand].ty, self.tree[call].ty, self.value(operand));
        let is_float = |ty| self.number(ty).map(|(scalar, _)| scalar.is_float());
        let (true, Some((scalar, lanes))) =
            ((is_float(from), is_float(to)) == (Some(true), Some(false)), self.number(to))
        else {
            return Code::call(name, [code]);
        };
        let plain = format!("convert_{}", type_name(scalar, lanes));
        match name.strip_prefix(&plain).unwrap_or_default() {
            "" | "_rtz" if lanes.is_none() => self.truncate(code, from, to, false),
            rounding => Code::call(&format!("{plain}_sat{rounding}"), [code]),
        }
    }

    /// A vector of three lanes gets a fourth, which would otherwise be unset.
    fn padded(&mut self, operand: ExprId) -> Code {
        let code = self.value(operand);
        match self.number(self.tree[operand].ty) {
            Some((scalar, Some(3))) => {
                Code::atom(format!("({}, ({})0)", code.at(ASSIGN), scalar.name()))
                    .cast(&type_name(scalar, Some(4)))
            }
            _ => code,
        }
    }

    /// An argument of `printf`, where drivers want strings to stay literals.
    fn printed(&mut self, argument: ExprId) -> Code {
        match (printf::literal(self.tree, argument), &self.tree[argument].kind) {
            (Some(bytes), _) => Code::atom(string_literal(bytes)),
            (_, &ExprKind::Conditional { condition, yes: Some(yes), no })
                if printf::is_text(self.tree, argument) =>
            {
                self.condition(condition).choose(self.printed(yes), self.printed(no))
            }
            _ => self.value(argument),
        }
    }

    pub fn element_behind(&mut self, pointer: ExprId) -> (TyId, u64) {
        let ty = self.tree[pointer].ty;
        let element = pointee(self.tree, ty).unwrap_or(ty);
        (element, self.size_of(element, self.tree[pointer].location))
    }

    /// The guard of an access that `call` makes through its argument `source`. `bytes` may vary.
    pub fn span(
        &mut self,
        [call, source]: [ExprId; 2],
        pointer: &Pointer,
        bytes: &str,
        align: u64,
        usage: Use,
    ) -> String {
        let kind = SiteKind::Pointer {
            is_write: usage.is_write(),
            bytes: bytes.parse().unwrap_or(0),
            align,
        };
        let subject = self.whole_subject(source);
        let site = self.site(kind, self.tree[call].location, subject);
        self.reaches(site, pointer, ["0", bytes], align, usage)
    }

    /// A call that accesses one object through each of some arguments.
    fn through(
        &mut self,
        call: ExprId,
        arguments: &[ExprId],
        pointers: &[(usize, Use)],
    ) -> Guarded {
        let mut guarded = Guarded::default();
        for (index, &argument) in arguments.iter().enumerate() {
            let code = match pointers.iter().find(|pointer| pointer.0 == index) {
                None => self.once(argument, &mut guarded.steps),
                Some(&(_, usage)) => match self.plain_target(argument) {
                    Some(lvalue) => {
                        let mut place = self.place(lvalue, usage);
                        guarded.steps.append(&mut place.steps);
                        guarded.guards.append(&mut place.guards);
                        place.text.prefix("&").cast(&self.types.value(self.tree[argument].ty, ""))
                    }
                    None => {
                        let (element, size) = self.element_behind(argument);
                        let pointer = self.pointer(argument, &mut guarded.steps);
                        let align = size.max(align_of(self.tree, element));
                        guarded.guards.push(self.span(
                            [call, argument],
                            &pointer,
                            &size.to_string(),
                            align,
                            usage,
                        ));
                        let event = Event {
                            ty: element,
                            usage,
                            location: self.tree[call].location,
                            value: None,
                            mark: None,
                        };
                        let touches = self
                            .track_pointer(&pointer, align)
                            .map(|track| self.touch(&track, event));
                        guarded.guards.extend(touches.unwrap_or_default());
                        self.address_of(&pointer, element)
                    }
                },
            };
            guarded.arguments.push(code);
        }
        guarded
    }

    /// The lvalue that a pointer is the address of, if testing that is all there is to do.
    fn plain_target(&self, mut pointer: ExprId) -> Option<ExprId> {
        let tree = self.tree;
        let accessed = pointee(tree, tree[pointer].ty)?;
        while let ExprKind::Implicit(Conversion::Pointer, inner) = tree[pointer].kind {
            pointer = inner;
        }
        let ExprKind::Address(lvalue) = tree[pointer].kind else { return None };
        let is_named = root_variable(tree, lvalue).is_some()
            || matches!(tree[lvalue].kind, ExprKind::Index { pointer, .. } if self.whole_slot(pointer).is_some());
        let ty = &tree[tree[lvalue].ty];
        let is_natural = ty.align.is_none()
            && (self.survey.widest_cast == 0
                || !matches!(tree[lvalue].kind, ExprKind::Member { .. } | ExprKind::Index { .. }));
        (is_named && is_natural && !ty.is_const && ty.kind == tree[accessed].kind).then_some(lvalue)
    }

    fn vector_access(
        &mut self,
        call: ExprId,
        access: VectorAccess,
        arguments: &[ExprId],
    ) -> Guarded {
        let mut guarded = Guarded::default();
        let (Some(&offset), Some(&source)) =
            (arguments.get(access.offset), arguments.get(access.pointer))
        else {
            self.refuse("an argument is missing", self.tree[call].location, "add it");
            return guarded;
        };
        let stored = access.is_store.then(|| {
            let code = self.value(arguments[0]);
            self.keep(code, self.tree[arguments[0]].ty, &mut guarded.steps)
        });
        let (element, size) = self.element_behind(source);
        let count = self.once(offset, &mut guarded.steps).cast("ulong").at(UNARY);
        let start = self.pointer(source, &mut guarded.steps);
        let pointer = start.plus(&format!("{count} * {}", u64::from(access.stride) * size));
        let (bytes, align) = (u64::from(access.lanes) * size, u64::from(access.align) * size);
        let usage = if access.is_store { Use::Write } else { Use::Read };
        guarded.guards.push(self.span([call, source], &pointer, &bytes.to_string(), align, usage));
        // A `half` is not stored as it is given.
        let is_as_given =
            self.number(self.tree[arguments[0]].ty).is_some_and(|number| number.0.size() == size);
        let value = stored.clone().filter(|_| is_as_given).map(|stored| stored.at(ASSIGN));
        let event = Event {
            ty: element,
            usage,
            location: self.tree[call].location,
            value: value.as_deref(),
            mark: None,
        };
        guarded.guards.extend(self.touch_through(&pointer, event, bytes));
        guarded.arguments.extend(
            stored.into_iter().chain([Code::atom("0"), self.address_of(&pointer, element)]),
        );
        guarded
    }
}
