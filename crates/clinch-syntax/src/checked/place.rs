//! Writes lvalues, with the tests that must pass before one is read or written.

use std::mem::take;

use super::code::{COMMA, Code};
use super::object::Object;
use super::pointer::Pointer;
use super::survey::{align_of, pointee};
use super::track::{Event, Track};
use super::writer::Writer;
use super::{Hidden, SiteKind, record};
use crate::analysis::ObligationKind;
use crate::flow::{decayed_array, root_variable};
use crate::tree::{AddressSpace, ExprId, ExprKind, TyId, TyKind};
use crate::{Number, Scalar};

/// What is done with a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    /// Only its address is taken, which is never a fault.
    Address,
    Read,
    Write,
    Update,
    Atomic,
    AtomicRead,
    AtomicWrite,
}

impl Use {
    pub fn is_write(self) -> bool {
        matches!(self, Self::Write | Self::Update | Self::Atomic | Self::AtomicWrite)
    }
}

/// After `steps`, and if all `guards` hold, `text` is a valid lvalue. It has no effects of its own.
pub(super) struct Place {
    pub steps: Vec<String>,
    pub guards: Vec<String>,
    pub text: Code,
    space: AddressSpace,
    /// A test that waits until it is known which part of the pointer's target is accessed.
    pending: Option<Pending>,
    track: Option<Track>,
}

struct Pending {
    node: ExprId,
    pointer: Pointer,
    /// The terms of the distance from the target to that part.
    inner: Vec<String>,
}

/// Where an array's length comes from.
#[derive(Clone, Copy)]
pub(super) enum Length {
    Fixed(u64),
    /// A slot, and the size of its elements.
    Slot(usize, u64),
}

impl Writer<'_> {
    pub fn read(&mut self, lvalue: ExprId) -> Code {
        let ty = self.tree[lvalue].ty;
        let Place { steps, guards, mut text, space, .. } = self.place(lvalue, Use::Read);
        if let Some(byte) = self.byte_of_bool(lvalue, &text, space) {
            text = byte.cast("bool");
        }
        self.effects += usize::from(self.tree[ty].is_volatile);
        if guards.is_empty() {
            return text.after(steps);
        }
        let zero = self.zero(ty);
        text.unless(&guards, zero).after(steps)
    }

    /// A compiler assumes that a `bool` is 0 or 1, but its byte may have been stored as another type.
    fn byte_of_bool(&self, lvalue: ExprId, text: &Code, space: AddressSpace) -> Option<Code> {
        let is_own = matches!(self.tree[lvalue].kind, ExprKind::Variable(id) if !self.survey.address_taken.contains(&id));
        let is_in_memory = self.tree[self.tree[lvalue].ty].space.is_some()
            || matches!(self.tree[lvalue].kind, ExprKind::Member { .. });
        (self.tree.kind_of(lvalue) == &TyKind::Scalar(Scalar::Bool) && is_in_memory && !is_own)
            .then(|| {
                let byte = format!("{}volatile uchar*", super::types::keyword(space));
                text.clone().prefix("&").cast(&byte).prefix("*")
            })
    }

    /// A place that is read and then written.
    pub fn updated(&mut self, lvalue: ExprId) -> Place {
        let mut place = self.place(lvalue, Use::Update);
        if let Some(byte) = self.byte_of_bool(lvalue, &place.text, place.space) {
            let stored = byte.clone().assign("=", byte.cast("bool")).at(COMMA);
            place.guards.push(format!("({stored}, true)"));
        }
        place
    }

    pub fn place(&mut self, lvalue: ExprId, usage: Use) -> Place {
        self.place_for(lvalue, usage, None)
    }

    /// `value` is the variable that holds what will be written there.
    pub fn place_for(&mut self, lvalue: ExprId, usage: Use, value: Option<&str>) -> Place {
        let (ty, location) = (self.tree[lvalue].ty, self.tree[lvalue].location);
        let mut place = self.whole(lvalue, usage);
        if let Some(track) = place.track.take().filter(|_| usage != Use::Address) {
            let mark = self.marks.get(&lvalue).cloned();
            let event = Event { ty, usage, location, value, mark: mark.as_deref() };
            place.guards.extend(self.touch(&track, event));
        }
        place
    }

    /// A place, all of which must be in bounds.
    fn whole(&mut self, lvalue: ExprId, usage: Use) -> Place {
        let mut place = self.part(lvalue, usage);
        self.test_pending(&mut place, self.tree[lvalue].ty, usage);
        if !matches!(usage, Use::Address | Use::Write) && self.may_be_padding(lvalue, place.space) {
            let target = self.types.pointer_to(self.tree[lvalue].ty, place.space);
            place.text = place.text.prefix("&").cast(&format!("volatile {target}")).prefix("*");
        }
        place
    }

    fn may_be_padding(&self, lvalue: ExprId, space: AddressSpace) -> bool {
        let (tree, survey) = (self.tree, self.survey);
        let has_address = match tree[lvalue].kind {
            ExprKind::Variable(id) => survey.address_taken.contains(&id),
            ExprKind::Deref(_) => true,
            // The cast would claim an alignment that a packed member lacks.
            ExprKind::Index { .. } | ExprKind::Member { .. } => !survey.has_packed,
            _ => false,
        };
        survey.exposed_padding.contains(&space)
            && has_address
            && !self.is_static
            && self.number(tree[lvalue].ty).is_some()
    }

    /// Adds the pending test, for an access of the type `ty`.
    fn test_pending(&mut self, place: &mut Place, ty: TyId, usage: Use) {
        let Some(Pending { node, pointer, inner }) = place.pending.take() else { return };
        let bytes = self.size_of(ty, self.tree[node].location);
        let inner = if inner.is_empty() { "0".to_owned() } else { inner.join(" + ") };
        let align = align_of(self.tree, self.tree[node].ty);
        let subject = self.whole_subject(node);
        let kind = SiteKind::Pointer { is_write: usage.is_write(), bytes, align };
        let site = self.site(kind, self.tree[node].location, subject);
        place.guards.push(self.reaches(site, &pointer, [&inner, &bytes.to_string()], align, usage));
        if ty == self.tree[node].ty {
            self.redirect_read(place, ty, usage);
        }
    }

    /// On a GPU, has a read that fails read zeros elsewhere, since a branch would hold up later loads.
    fn redirect_read(&mut self, place: &mut Place, ty: TyId, usage: Use) {
        let is_plain = usage == Use::Read && place.space == AddressSpace::Global && !self.tracks();
        let fits = !matches!(self.tree[ty].kind, TyKind::Array(..))
            && super::types::size_of(self.tree, ty)
                .is_some_and(|size| size.max(align_of(self.tree, ty)) <= 4 * record::WORDS as u64);
        if self.options.is_cpu || place.guards.is_empty() || !is_plain || !fits {
            return;
        }
        self.support.reads_zeros = true;
        let pointer = self.types.pointer_to(ty, AddressSpace::Global);
        let zeros = Code::atom("clinch->zeros").cast(&pointer);
        let own = place.text.clone().prefix("&").cast(&pointer);
        let chosen = own.unless(&take(&mut place.guards), zeros);
        place.text = self.keep_as(chosen, &pointer, &mut place.steps).prefix("*");
    }

    fn part(&mut self, expr: ExprId, usage: Use) -> Place {
        let tree = self.tree;
        match tree[expr].kind {
            ExprKind::Variable(id) => {
                let text = self.object_text(Object::Variable(id));
                let track = self.track_object(Object::Variable(id));
                Place { track, ..Place::new(text, Vec::new(), tree[tree[id].ty].space) }
            }
            ExprKind::Member { record, index } => {
                let mut place = self.part(record, usage);
                if let Some(offset @ 1..) = self.member(record, index).map(|member| member.offset) {
                    place.advance(offset.to_string(), offset);
                }
                match self.member_name(record, index) {
                    Some(name) => Place { text: place.text.suffix(&format!(".{name}")), ..place },
                    None => place,
                }
            }
            // A compiler may read and write the whole vector for one lane.
            ExprKind::Swizzle { vector, name, ref lanes } => {
                let mut place = self.whole(vector, usage);
                if let (Some(track), Some((scalar, count))) =
                    (&mut place.track, self.number(tree[vector].ty))
                {
                    let outer = track
                        .lanes
                        .take()
                        .map_or_else(|| (0..count.unwrap_or(1)).collect(), |outer| outer.0);
                    let chosen =
                        lanes.iter().filter_map(|&lane| outer.get(usize::from(lane)).copied());
                    track.lanes = Some((chosen.collect(), scalar.size()));
                }
                let has_padding =
                    matches!(tree.kind_of(vector), TyKind::Vector(_, 3)) && lanes.contains(&3);
                if has_padding && usage == Use::Update {
                    let problem = "it updates the fourth lane of a vector of three";
                    self.refuse(problem, tree[expr].location, "name the lanes, as in `.z`");
                }
                let text = match (has_padding && usage == Use::Read, self.unit.names.text(name)) {
                    // The fourth lane of three is undefined, so the third stands in for it.
                    (true, "hi") => ".zz",
                    (true, "odd") => ".yy",
                    (_, name) => &format!(".{name}"),
                };
                Place { text: place.text.suffix(text), ..place }
            }
            ExprKind::Lane { vector, index } => {
                let lanes = self.number(tree[vector].ty).and_then(|(_, lanes)| lanes).unwrap_or(0);
                let mut place = self.whole(vector, usage);
                place.track.take_if(|track| track.lanes.is_some());
                self.element(place, [expr, vector], Some(index), Length::Fixed(lanes.into()), usage)
            }
            ExprKind::Index { pointer, index } => self.target(expr, pointer, Some(index), usage),
            ExprKind::Deref(pointer) => self.target(expr, pointer, None, usage),
            ExprKind::Compound(list) if self.is_static => {
                let (ty, list) =
                    (self.types.variable(tree[expr].ty, ""), self.value(list).at(COMMA));
                Place::new(
                    Code::atom(format!("({ty}){list}")),
                    Vec::new(),
                    tree[tree[expr].ty].space,
                )
            }
            ExprKind::String(_) => {
                let text = self.object_text(Object::String(expr));
                Place::new(text, Vec::new(), Some(AddressSpace::Constant))
            }
            // A struct that is only a value gets an address, by which its members can be read.
            _ if matches!(tree[expr].kind, ExprKind::Compound(_))
                || matches!(tree.kind_of(expr), TyKind::Record(_)) && !self.is_static =>
            {
                let mut steps = Vec::new();
                let object = self.materialize(expr, &mut steps);
                Place::new(self.object_text(object), steps, None)
            }
            _ => {
                let mut steps = Vec::new();
                let text = self.without_effects(expr, &mut steps);
                Place::new(text, steps, None)
            }
        }
    }

    /// `pointer[index]`, or `*pointer`.
    fn target(
        &mut self,
        node: ExprId,
        pointer: ExprId,
        index: Option<ExprId>,
        usage: Use,
    ) -> Place {
        let (tree, ty) = (self.tree, self.tree[node].ty);
        if let Some(text) = self.bundle_behind(pointer).filter(|_| index.is_none()) {
            return Place::new(text, Vec::new(), None);
        }
        let array = decayed_array(tree, pointer);
        let length = array.and_then(|array| self.stated_length(array));
        if let (Some(array), Some(length), Some(_)) = (array, length, index) {
            let place = self.part(array, usage);
            return self.element(place, [node, array], index, Length::Fixed(length), usage);
        }
        let is_safe = usage == Use::Address
            || self.is_proved(node, ObligationKind::Access) && (array.is_none() || index.is_none());
        // Another program's buffer may end within a struct, of which the kernel reads only the start.
        let may_be_cut = self.options.is_foreign && matches!(tree[ty].kind, TyKind::Record(_));
        if let Some(slot) = self.whole_slot(pointer).filter(|_| is_safe || !may_be_cut) {
            let text = Code::atom(&self.slots.list[slot].name);
            let length = Length::Slot(slot, self.size_of(ty, tree[node].location).max(1));
            let track = self.track_object(Object::Slot(slot));
            let place = Place { track, ..Place::new(text, Vec::new(), tree[ty].space) };
            let mut place = self.element(place, [node, pointer], index, length, usage);
            self.redirect_read(&mut place, ty, usage);
            return place;
        }
        let mut steps = Vec::new();
        if is_safe && !self.carries_bounds(pointer) {
            let start = self.without_effects(pointer, &mut steps);
            let text = match index {
                Some(index) => subscript(start, self.without_effects(index, &mut steps)),
                None => start.prefix("*"),
            };
            return Place::new(text, steps, tree[ty].space);
        }
        let mut start = self.pointer(pointer, &mut steps);
        if let Some(index) = index {
            start = self.advance(start, index, ty, false, &mut steps);
        }
        let target = pointee(tree, tree[pointer].ty).unwrap_or(ty);
        let text = self.address_of(&start, target).prefix("*");
        let (space, track) = (start.space, self.track_pointer(&start, align_of(tree, ty)));
        let pending = (!is_safe).then(|| Pending { node, pointer: start, inner: Vec::new() });
        Place { steps, guards: Vec::new(), text, space, pending, track }
    }

    /// An array's length, unless it is a struct's last member and stands for all that follows.
    fn stated_length(&self, array: ExprId) -> Option<u64> {
        let tree = self.tree;
        let &TyKind::Array(_, length) = tree.kind_of(array) else { return None };
        let is_last = match tree[array].kind {
            ExprKind::Member { record, index } => matches!(
                *tree.kind_of(record), TyKind::Record(id) if tree[id].members.len() == index as usize + 1
            ),
            _ => false,
        };
        length.filter(|&length| length > 1 || !is_last || root_variable(tree, array).is_some())
    }

    /// An element of `whole`, which is an array, a vector or a parameter. No index means 0.
    fn element(
        &mut self,
        mut place: Place,
        [node, whole]: [ExprId; 2],
        index: Option<ExprId>,
        length: Length,
        usage: Use,
    ) -> Place {
        let tree = self.tree;
        let is_within = match (index.and_then(|index| tree.constant(index)), length) {
            (Some(Number::Integer(index)), Length::Fixed(length)) => {
                (0..length.into()).contains(&index)
            }
            _ => false,
        };
        let is_safe =
            usage == Use::Address || is_within || self.is_proved(node, ObligationKind::Access);
        let code = match index {
            None => Code::atom("0"),
            Some(index) if is_safe && place.pending.is_none() && place.track.is_none() => {
                self.without_effects(index, &mut place.steps)
            }
            Some(index) => self.once(index, &mut place.steps),
        };
        if !is_safe {
            let index_type = match index.map(|index| self.number(tree[index].ty)) {
                None => Scalar::Int,
                Some(number) => {
                    number.map_or(Scalar::Long, |(scalar, _)| crate::arithmetic::promoted(scalar))
                }
            };
            let fixed = if let Length::Fixed(length) = length { Some(length) } else { None };
            let kind = SiteKind::Index { is_write: usage.is_write(), index_type, length: fixed };
            let site = self.site(kind, tree[node].location, self.subject(whole));
            let length = match length {
                Length::Fixed(length) => length.to_string(),
                Length::Slot(slot, size) => {
                    self.sites_of_slot.entry(slot).or_default().push(site);
                    format!("{} / {size}", self.hidden_name(Hidden::Size(slot)))
                }
            };
            let test = self.support.index(index_type, self.options.is_cpu);
            place.guards.push(format!(
                "{test}(clinch, {site}, {}, {length})",
                code.clone().at(super::code::ASSIGN)
            ));
        }
        let size = super::types::size_of(tree, tree[node].ty).unwrap_or(0);
        place.advance(
            format!("{} * {size}", code.clone().cast("ulong").at(super::code::UNARY)),
            size,
        );
        Place { text: subscript(place.text, code), ..place }
    }
}

fn subscript(array: Code, index: Code) -> Code {
    array.suffix(&format!("[{}]", index.at(COMMA)))
}

impl Place {
    fn new(text: Code, steps: Vec<String>, space: Option<AddressSpace>) -> Self {
        let space = space.unwrap_or(AddressSpace::Private);
        Self { steps, guards: Vec::new(), text, space, pending: None, track: None }
    }

    /// Moves to a part that is `term` bytes further on, a multiple of `step`.
    fn advance(&mut self, term: String, step: u64) {
        if let Some(pending) = &mut self.pending {
            pending.inner.push(term.clone());
        }
        if let Some(track) = &mut self.track {
            track.advance(term, step);
        }
    }
}
