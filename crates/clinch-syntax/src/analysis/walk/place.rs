//! Lvalues, and the accesses that are made to them.

use super::Walk;
use super::pointer::{Base, Pointer};
use super::value::Value;
use crate::analysis::effects::subscripted;
use crate::analysis::lengths::Found;
use crate::analysis::trace::{Subject, Target};
use crate::contract::{Access, Formula, Range};
use crate::tree::{AddressSpace, ExprId, ExprKind, TyId, TyKind, VarId};
use crate::{Layout, ObligationKind, SlotKind, WideCast};

/// What an expression designates, before it is read or written.
#[derive(Default)]
pub(super) struct Place {
    pub content: Value,
    pub address: Option<Pointer>,
    /// The variable that it is or lies in.
    pub variable: Option<VarId>,
    /// The parts that lead there from the variable, each with the type of its whole.
    path: Vec<(TyId, usize)>,
    /// Whether it is only some of what `path` leads to.
    pub is_vague: bool,
    /// What must hold if it is accessed.
    demands: Vec<(ExprId, Demand)>,
}

enum Demand {
    /// The object that the expression designates is within the array that this points into.
    Object(Option<Pointer>),
    /// An index is below a length.
    Subscript(Formula, u64),
}

impl Place {
    /// Whether the device may have a check to make before it is accessed.
    pub fn may_fail(&self) -> bool {
        !self.demands.is_empty()
    }

    fn descend(&mut self, walk: &Walk, whole: TyId, index: Option<usize>) {
        match index {
            Some(index) => self.content = self.content.part(walk.unit, whole, index),
            None => self.content = self.content.any_part(),
        }
        match index.filter(|_| !self.is_vague) {
            Some(index) => self.path.push((whole, index)),
            None => self.is_vague = true,
        }
    }

    fn advance(&mut self, count: Formula, unit: Option<u64>) {
        self.address = self.address.take().and_then(|address| address.advanced(count, unit?));
    }
}

impl Walk<'_, '_> {
    pub fn place(&mut self, expr: ExprId) -> Place {
        self.depth += 1;
        let place = self.designated(expr);
        self.depth -= 1;
        place
    }

    fn designated(&mut self, expr: ExprId) -> Place {
        let tree = self.tree;
        match tree[expr].kind {
            ExprKind::Variable(id) => Place {
                content: self.read(id, expr),
                address: Some(Pointer::to(Base::Variable(id, self.state(id).lifetime))),
                variable: Some(id),
                ..Place::default()
            },
            ExprKind::Deref(pointer) => match self.value(pointer) {
                Value::Pointer(pointer) => self.behind(expr, Some(Pointer::clone(&pointer))),
                _ => self.behind(expr, None),
            },
            ExprKind::Index { pointer, index } => match subscripted(tree, pointer) {
                Some((array, len)) => self.subscript(expr, array, index, len),
                None => {
                    let (start, value) = (self.value(pointer), self.value(index));
                    let count = self.as_count(&value, tree[index].ty);
                    self.behind(expr, self.moved(&start, tree[pointer].ty, count))
                }
            },
            ExprKind::Lane { vector, index } => match *tree.kind_of(vector) {
                TyKind::Vector(_, lanes) => self.subscript(expr, vector, index, lanes.into()),
                _ => self.subscript(expr, vector, index, 0),
            },
            ExprKind::Member { record, index } => {
                let mut place = self.place(record);
                place.descend(self, tree[record].ty, Some(index as usize));
                let offset = match *tree.kind_of(record) {
                    TyKind::Record(id) => tree[id].layout.and(tree[id].members.get(index as usize)),
                    _ => None,
                };
                place.advance(offset.map_or(0, |member| member.offset).into(), offset.and(Some(1)));
                place
            }
            ExprKind::Swizzle { vector, ref lanes, .. } => {
                let (mut place, whole) = (self.place(vector), tree[vector].ty);
                if let [lane] = **lanes {
                    place.descend(self, whole, Some(lane.into()));
                } else {
                    let lane = |&lane: &u8| place.content.part(self.unit, whole, lane.into());
                    place.content = Value::Parts(lanes.iter().map(lane).collect());
                    place.is_vague = true;
                }
                place
            }
            ExprKind::Compound(list) => {
                self.value(list);
                Place::default()
            }
            ExprKind::String(_) | ExprKind::UnknownName(_) => Place::default(),
            _ => Place { content: self.operation(expr), ..Place::default() },
        }
    }

    fn behind(&mut self, expr: ExprId, pointer: Option<Pointer>) -> Place {
        self.loads += 1;
        Place {
            content: pointer.as_ref().map(|pointer| pointer.content.clone()).unwrap_or_default(),
            demands: vec![(expr, Demand::Object(pointer.clone().filter(|_| self.trace.is_some())))],
            address: pointer,
            ..Place::default()
        }
    }

    /// An element of an array of `len`, or a lane of a vector.
    fn subscript(&mut self, expr: ExprId, whole: ExprId, index: ExprId, len: u64) -> Place {
        let tree = self.tree;
        let (mut place, value) = (self.place(whole), self.value(index));
        let count = self.as_count(&value, tree[index].ty);
        let constant = count.as_constant().filter(|at| (0..len.into()).contains(at));
        place.descend(self, tree[whole].ty, constant.map(|at| at as usize));
        // As a struct's last member, so short an array stands for all that follows it.
        if len <= 1 && constant.is_none() {
            place.content = Value::Unknown;
        }
        if matches!(tree[expr].kind, ExprKind::Index { .. }) {
            self.loads += 1;
            place.advance(count, tree.layout(tree[expr].ty).map(|element| element.size));
        }
        let index = self.lane(&value, tree[index].ty, 0);
        place.demands.push((expr, Demand::Subscript(index, len)));
        place
    }

    /// Reads `place`, which `expr` designates.
    pub fn load(&mut self, place: &Place, expr: ExprId) -> Value {
        self.access(place, expr, false);
        let ty = self.tree[expr].ty;
        if place.variable.is_none() || !place.path.is_empty() || place.is_vague {
            self.note_stored_pointer(ty);
        }
        self.known(
            if self.tree[ty].is_volatile { Value::Unknown } else { place.content.clone() },
            ty,
        )
    }

    /// Writes `place`, which `expr` designates.
    pub fn store(&mut self, place: &Place, expr: ExprId, value: Value) {
        self.access(place, expr, true);
        if let Some(id) = place.variable.filter(|&id| self.is_followed(id)) {
            let value = if place.is_vague { Value::Unknown } else { value };
            let whole = self.state(id).value.with_part(self.unit, &place.path, value);
            self.write(id, whole);
        }
    }

    fn access(&mut self, place: &Place, expr: ExprId, is_write: bool) {
        let tree = self.tree;
        let Some((first, _)) = place.demands.first() else { return };
        if let Some(address) = &place.address {
            self.note_cast(address, *first);
            self.note_access(address, expr, touched(&tree[tree[expr].ty].kind));
        }
        if self.trace.is_none() {
            return;
        }
        let target = match (&place.address, tree[tree[expr].ty].space) {
            (Some(address), _) => address.base.target(),
            (None, Some(space)) if matches!(place.demands[0].1, Demand::Object(_)) => {
                Target::Unknown(space)
            }
            (None, _) => Target::Other,
        };
        for (node, demand) in &place.demands {
            let goal = match demand {
                Demand::Subscript(index, len) => index.lies_in(Range::new(0, i128::from(*len) - 1)),
                Demand::Object(pointer) => match tree.layout(tree[*node].ty) {
                    Some(object) => {
                        self.goal(pointer.as_ref(), object, &object.size.into(), is_write)
                    }
                    None => 0_i128.into(),
                },
            };
            self.oblige(*node, ObligationKind::Access, goal, Subject::Memory { target, is_write });
        }
    }

    /// The condition that an access of so many bytes, with the alignment of `object`, is safe.
    pub fn goal(
        &self,
        at: Option<&Pointer>,
        object: Layout,
        bytes: &Formula,
        is_write: bool,
    ) -> Formula {
        match at.and_then(|at| Some((at, self.memory(at.base)?))) {
            Some((at, memory)) if !(is_write && memory.is_const) => at.fits(&memory, object, bytes),
            _ => 0_i128.into(),
        }
    }

    /// Notes that `expr` touches so many bytes at `address`, for the checks before a launch.
    pub fn note_access(&mut self, address: &Pointer, expr: ExprId, bytes: u64) {
        if self.reach.is_unsure || self.trace.is_some() || matches!(address.base, Base::Bundle(_)) {
            return;
        }
        if address.steps.iter().any(|(count, _)| count.has_data()) {
            return;
        }
        let Some(memory) = self.memory(address.base) else { return };
        let Some([first, last]) = address.elements(memory.element.size, bytes - 1) else { return };
        let len = memory.array.len.range().low;
        if first.range().low >= 0 && last.range().high < len {
            return;
        }
        let location = self.tree[expr].location;
        let is_parted =
            |guard: &Formula| super::branch::parts_a_group(guard) && self.guards.contains(guard);
        let barrier =
            if self.barrier.iter().any(is_parted) { self.barrier.clone() } else { Vec::new() };
        let access = Access {
            array: memory.array,
            first,
            first_location: location,
            last,
            guards: self.guards.clone(),
            barrier,
            is_in_loop: false,
        };
        self.found.push(Found { access, location });
    }

    /// Notes an access through a cast that is aligned only if the start of its buffer is.
    fn note_cast(&mut self, address: &Pointer, object: ExprId) {
        let (Base::Slot(slot), Some(location)) = (address.base, address.cast) else { return };
        let ty = self.tree[object].ty;
        let (Some(memory), Some(Layout { align, .. })) =
            (self.memory(address.base), self.tree.layout(ty))
        else {
            return;
        };
        let is_known = |known: &WideCast| known.slot == slot && known.align >= align;
        if align > memory.element.align
            && !self.reach.is_optional
            && matches!(self.kernel.slots[slot].kind, SlotKind::Buffer(_))
            && address.keeps_alignment(align, true)
            && !self.wide_casts.iter().any(is_known)
        {
            self.wide_casts.retain(|narrower| narrower.slot != slot);
            let target = self.tree.unqualified_name(ty, &self.unit.names);
            self.wide_casts.push(WideCast { slot, target, align, location });
        }
    }

    /// A pointer that has been in memory may be taken for one to any variable whose address is known.
    pub fn note_stored_pointer(&mut self, ty: TyId) {
        if let TyKind::Pointer(to) = self.tree[ty].kind {
            let space = self.tree[to].space;
            self.has_stray_pointer |=
                matches!(space, Some(AddressSpace::Private | AddressSpace::Generic));
        }
    }
}

/// The bytes from its start that an access of this type certainly touches: padding need not be.
fn touched(kind: &TyKind) -> u64 {
    match *kind {
        TyKind::Scalar(scalar) | TyKind::Atomic(_, scalar) => scalar.size(),
        TyKind::Vector(scalar, lanes) => scalar.size() * u64::from(lanes),
        _ => 1,
    }
}
