//! Adds the debugging checks to each access: for races, for unset memory and for pending copies.
//!
//! They are guards that always hold, after those of the bounds.

use std::collections::HashMap;

use super::code::{ASSIGN, Code};
use super::object::{Home, Object};
use super::place::Use;
use super::pointer::Pointer;
use super::shadow::{Flags, Touch};
use super::statement::{Lines, push_steps};
use super::survey::align_of;
use super::types::{is_event, size_of};
use super::writer::Writer;
use super::{Access, Checks, SiteKind};
use crate::Location;
use crate::flow::IntervalSet;
use crate::tree::{AddressSpace, ExprId, Storage, Tree, TyId, TyKind, VarId};

/// Where in which array an lvalue is.
#[derive(Clone)]
pub(super) struct Track {
    space: AddressSpace,
    /// The array, if it is known here.
    object: Option<Object>,
    /// What a pointer into it carries.
    array: String,
    /// The terms of the distance from its start.
    offset: Vec<String>,
    /// A power of two that divides that distance.
    granule: u64,
    /// The lanes of a vector that are meant, with their size, if not all.
    pub lanes: Option<(Vec<u8>, u64)>,
}

/// The barrier intervals in which each `local` array is written. `None` stands for any array.
pub(super) type LocalWrites = HashMap<Option<Object>, IntervalSet>;

fn lowest_bit(number: u64) -> u64 {
    1 << number.trailing_zeros().min(4)
}

impl Track {
    /// Moves it by `term`, which is a multiple of `step`.
    pub fn advance(&mut self, term: String, step: u64) {
        self.offset.push(term);
        self.granule = self.granule.min(lowest_bit(step));
    }

    fn offset(&self, more: u64) -> String {
        let terms =
            self.offset.iter().cloned().chain([more.to_string()]).filter(|term| term != "0");
        terms.reduce(|sum, term| format!("{sum} + {term}")).unwrap_or_else(|| "0".to_owned())
    }
}

/// One access, as the debugging checks see it.
#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub ty: TyId,
    pub usage: Use,
    pub location: Location,
    /// The variable that holds what is written.
    pub value: Option<&'a str>,
    /// If it is one side of a [copy](super::carry), the variable with the mark.
    pub mark: Option<&'a str>,
}

impl Writer<'_> {
    pub fn finds_races(&self) -> bool {
        self.options.checks.contains(Checks::RACES) && !self.is_static
    }

    pub fn finds_unset(&self) -> bool {
        self.options.checks.contains(Checks::UNINITIALIZED) && !self.is_static
    }

    pub fn tracks(&self) -> bool {
        self.finds_races() || self.finds_unset()
    }

    /// Whether it is a private variable that has flags for its unset parts.
    pub fn may_be_unset(&self, id: VarId) -> bool {
        let (tree, variable) = (self.tree, &self.tree[id]);
        let element = &tree[tree.without_arrays(variable.ty)];
        self.finds_unset()
            && (variable.storage, element.space) == (Storage::Block, Some(AddressSpace::Private))
            && (variable.init.is_none() || self.survey.copy_targets.contains(&id))
            && !matches!(element.kind, TyKind::Pointer(_))
            && !is_event(tree, variable.ty)
    }

    /// The start of an array, if its accesses are tracked.
    pub fn track_object(&mut self, object: Object) -> Option<Track> {
        let (space, ty) = (self.space_of(object), &self.tree[self.type_of(object)]);
        let is_tracked = match (object, space) {
            (Object::Variable(id), AddressSpace::Private) => self.may_be_unset(id),
            (Object::Variable(_) | Object::Slot(_), AddressSpace::Local) => self.tracks(),
            // Another program may pass one buffer twice, or one that nothing has filled.
            (Object::Slot(_), AddressSpace::Global) if self.options.is_foreign => self.tracks(),
            (Object::Slot(_), AddressSpace::Global) => self.finds_races() && !ty.is_const,
            _ => false,
        };
        let number = is_tracked.then(|| self.array_of(object))?;
        let array = self.objects.id(number);
        Some(Track {
            space,
            object: Some(object),
            array,
            offset: Vec::new(),
            granule: 16,
            lanes: None,
        })
    }

    /// The target of a pointer that is aligned to `align`.
    pub fn track_pointer(&self, pointer: &Pointer, align: u64) -> Option<Track> {
        let is_tracked = match pointer.space {
            AddressSpace::Constant => false,
            AddressSpace::Private => self.finds_unset(),
            AddressSpace::Global => {
                self.finds_races() || self.finds_unset() && self.options.is_foreign
            }
            AddressSpace::Local | AddressSpace::Generic => self.tracks(),
        };
        is_tracked.then(|| Track {
            space: pointer.space,
            object: None,
            array: pointer.array.clone(),
            offset: vec![pointer.offset.clone()],
            granule: lowest_bit(align),
            lanes: None,
        })
    }

    /// The guards of an access.
    pub fn touch(&mut self, track: &Track, event: Event<'_>) -> Vec<String> {
        let size = size_of(self.tree, event.ty).unwrap_or(0);
        // Each piece is an offset in the array, one in the value, and a length.
        let pieces: Vec<[u64; 3]> = match (&track.lanes, &self.tree[event.ty].kind) {
            (Some((lanes, size)), _) => lanes
                .iter()
                .zip(0..)
                .map(|(&lane, at)| [u64::from(lane) * size, at * size, *size])
                .collect(),
            (None, TyKind::Vector(_, 3)) => vec![[0, 0, size / 4 * 3]],
            _ => vec![[0, 0, size]],
        };
        self.touch_pieces(track, event, &pieces)
    }

    /// As [`touch`](Self::touch), for these bytes whatever the type.
    pub fn touch_bytes(&mut self, track: &Track, event: Event<'_>, bytes: u64) -> Vec<String> {
        self.touch_pieces(track, event, &[[0, 0, bytes]])
    }

    fn touch_pieces(
        &mut self,
        track: &Track,
        event: Event<'_>,
        pieces: &[[u64; 3]],
    ) -> Vec<String> {
        let granule = pieces.iter().fold(track.granule, |granule, &[offset, _, bytes]| {
            granule.min(lowest_bit(offset | bytes))
        });
        let array = track.object.map(|object| self.array_of(object));
        let touch = Touch {
            granule,
            is_written: event.usage.is_write(),
            has_atomics: matches!(event.usage, Use::Atomic | Use::AtomicWrite),
        };
        self.shadows.note(track.space, array, touch);
        self.effects += 1;
        let mut guards = Vec::new();
        if self.finds_unset() {
            self.test_unset(track, event, pieces, &mut guards);
        }
        if self.finds_races() && track.space != AddressSpace::Private {
            self.test_races(track, event, pieces, &mut guards);
        }
        guards
    }

    pub fn race_site(&mut self, access: Access, location: Location) -> usize {
        let site = self.site(SiteKind::Race(access), location, None);
        self.legend.sites[site - 1].cause = Some(self.unit.describe(location));
        site
    }

    /// Whether this access or another may write its `local` array between the same two barriers.
    /// Most reads of a tile have no such write, and so need no check.
    fn meets_local_write(&mut self, array: Option<Object>, usage: Use) -> bool {
        let intervals = &self.survey.intervals;
        let now = self.frame.statement.map_or(IntervalSet::MAX, |stmt| intervals.during(stmt));
        if usage.is_write() {
            *self.local_writes.entry(array).or_default() |= now;
            return true;
        }
        self.known_writes.iter().any(|(&written, &then)| {
            then & now != 0 && (written == array || written.is_none() || array.is_none())
        })
    }

    fn test_races(
        &mut self,
        track: &Track,
        event: Event<'_>,
        pieces: &[[u64; 3]],
        guards: &mut Vec<String>,
    ) {
        let (access, kind) = match event.usage {
            Use::Read if self.tree[event.ty].is_volatile => (Access::Read, "CLINCH_VOLATILE"),
            Use::Address | Use::Read => (Access::Read, "CLINCH_READ"),
            Use::Write => (Access::Write, "CLINCH_WRITE"),
            Use::Update => (Access::Update, "CLINCH_WRITE"),
            Use::Atomic | Use::AtomicRead | Use::AtomicWrite => (Access::Atomic, "CLINCH_ATOMIC"),
        };
        let kind = if event.usage == Use::AtomicRead { "CLINCH_VOLATILE" } else { kind };
        let site = self.race_site(access, event.location);
        for space in self.shadows.race_spaces(track.space) {
            if space == AddressSpace::Local && !self.meets_local_write(track.object, event.usage) {
                continue;
            }
            for &[offset, within, bytes] in pieces {
                let value = event.value.map_or("0".to_owned(), |name| {
                    format!("(private const uchar*)&{name} + {within}")
                });
                let (array, offset) = (&track.array, track.offset(offset));
                guards.push(format!(
                    "clinch_race_{}(clinch, {site}, {array}, {offset}, {bytes}, {kind}, {value})",
                    space.name()
                ));
            }
        }
    }

    fn test_unset(
        &mut self,
        track: &Track,
        event: Event<'_>,
        pieces: &[[u64; 3]],
        guards: &mut Vec<String>,
    ) {
        let tree = self.tree;
        let is_store = matches!(event.usage, Use::Write | Use::AtomicWrite);
        let mut spans: Vec<(u64, u64, Flags)> =
            pieces.iter().map(|piece| (piece[0], piece[2], Flags::All)).collect();
        match tree[event.ty].kind {
            TyKind::Vector(scalar, 3) if is_store && track.lanes.is_none() => {
                spans[0].1 = 4 * scalar.size()
            }
            // A struct may be copied while it is only partly filled, but not be handed to the host so.
            TyKind::Record(_) if !is_store => {
                spans[0].2 = Flags::Any;
                if self.is_stored_globally {
                    plain_members(tree, event.ty, 0, &mut spans);
                }
            }
            _ => {}
        }
        let site = if is_store { 0 } else { self.site(SiteKind::Unset, event.location, None) };
        let site = event.mark.filter(|_| is_store).map_or(site.to_string(), str::to_owned);
        let copied = event.mark.filter(|_| !is_store);
        for (offset, bytes, flags) in spans {
            let flags = if is_store { Flags::Set } else { flags };
            self.shadows.note(
                track.space,
                track.object.map(|object| self.objects.number(object)),
                Touch::of(lowest_bit(offset | bytes)),
            );
            let rest = format!(
                "clinch, {site}, {}, {}, {bytes}, {}",
                track.array,
                track.offset(offset),
                flags as u8 + copied.map_or(0, |_| Flags::COPIED)
            );
            match track.object.and_then(|object| self.own_flags(object)) {
                Some((name, shift)) => guards.push(format!(
                    "{}({rest}, {name}, {shift})",
                    self.shadows.flags(AddressSpace::Private)
                )),
                None => guards.extend(
                    self.shadows.unset(track.space).iter().map(|test| format!("{test}({rest})")),
                ),
            }
        }
        guards.extend(copied.map(|mark| format!("({mark} = clinch_take_mark(clinch), true)")));
        if self.survey.copies > 0 && track.space != AddressSpace::Private {
            let (site, bytes) = (
                self.site(SiteKind::PendingCopy, event.location, None),
                size_of(tree, event.ty).unwrap_or(1),
            );
            guards.push(format!(
                "clinch_is_copied(clinch, {site}, {}, {}, {bytes})",
                track.array,
                track.offset(0)
            ));
        }
    }

    /// The name and the granule's shift of the flags that a private variable has beside it.
    fn own_flags(&mut self, object: Object) -> Option<(String, u32)> {
        let Object::Variable(id) = object else { return None };
        if self.space_of(object) != AddressSpace::Private || self.survey.address_taken.contains(&id)
        {
            return None;
        }
        let lane = self.number(self.tree.without_arrays(self.tree[id].ty));
        Some((
            format!("clinch_set_{}", self.name_of(object)),
            lane.map_or(0, |lane| lane.0.size().ilog2()),
        ))
    }

    /// At a variable's declaration, marks all of it unset. Gives the line to follow its initializer.
    pub fn forget(&mut self, id: VarId, out: &mut Lines) -> Option<String> {
        let object = Object::Variable(id);
        if !self.may_be_unset(id) || self.home(object) == Home::File {
            return None;
        }
        let size = size_of(self.tree, self.tree[id].ty).unwrap_or(0);
        let (flags, count) = match self.own_flags(object) {
            Some((name, shift)) => {
                self.frame.hoisted.push(format!("uchar {name}[{}] = {{}}", (size >> shift).max(1)));
                (name, size >> shift)
            }
            None => {
                let array = self.array_of(object);
                self.needs.state = true;
                self.shadows.private.insert(array, size);
                (format!("clinch->set_{array}"), size)
            }
        };
        let each = format!(
            "for (uint clinch_at = 0; clinch_at < {count}; clinch_at++) {flags}[clinch_at]"
        );
        out.push(format!("{each} = 0;"));
        let mut steps = Vec::new();
        let mark = self.carry_from(self.tree[id].init?, &mut steps);
        push_steps(out, steps);
        Some(format!("{each} = 1 + {};", mark.as_deref().unwrap_or("0")))
    }

    /// What follows a barrier with these flags, which has no effects.
    pub fn after_barrier(&mut self, call: ExprId, flags: Code, is_whole_group: bool) -> Code {
        let site = self.site(SiteKind::NoRoom, self.tree[call].location, None);
        self.shadows.has_sub_groups |= !is_whole_group;
        Code::atom(format!("clinch_pass(clinch, {site}, {}, {is_whole_group})", flags.at(ASSIGN)))
    }

    /// The guards of an access through a pointer, by a built-in.
    pub fn touch_through(
        &mut self,
        pointer: &Pointer,
        event: Event<'_>,
        bytes: u64,
    ) -> Vec<String> {
        let track = self.track_pointer(pointer, align_of(self.tree, event.ty));
        track.map(|track| self.touch_bytes(&track, event, bytes)).unwrap_or_default()
    }
}

/// The members of a struct that are neither arrays nor unions, of which any part may be unused.
fn plain_members(tree: &Tree, ty: TyId, offset: u64, spans: &mut Vec<(u64, u64, Flags)>) {
    match tree[ty].kind {
        _ if spans.len() > 32 => {}
        TyKind::Record(id) if !tree[id].is_union => {
            tree[id]
                .members
                .iter()
                .for_each(|m| plain_members(tree, m.ty, offset + m.offset, spans));
        }
        TyKind::Scalar(scalar) => spans.push((offset, scalar.size(), Flags::All)),
        TyKind::Vector(scalar, lanes) => {
            spans.push((offset, scalar.size() * u64::from(lanes), Flags::All))
        }
        _ => {}
    }
}
