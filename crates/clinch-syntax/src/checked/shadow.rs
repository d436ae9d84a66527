//! Lays out the shadow memory of the debugging checks, and writes the functions that keep it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::function::STATE;
use super::object::Object;
use super::statement::Lines;
use super::support::INLINE;
use super::types::{keyword, size_of};
use super::writer::Writer;
use super::{Extent, Hidden, Shadow, ShadowValue, Shadowed, SiteKind, race};
use crate::Location;
use crate::tree::AddressSpace::{self, Generic, Global, Local, Private};

/// What is asked of the flags of some bytes.
#[derive(Clone, Copy)]
pub(super) enum Flags {
    Set,
    All,
    Any,
}

impl Flags {
    /// Added for a read that is only copied.
    pub const COPIED: u8 = 4;
}

/// What the accesses to an array have in common.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// A power of two that divides every offset and every length.
    pub granule: u64,
    pub is_written: bool,
    pub has_atomics: bool,
}

impl Touch {
    pub const fn of(granule: u64) -> Self {
        Self { granule, is_written: false, has_atomics: false }
    }

    fn and(self, other: Self) -> Self {
        Self {
            granule: self.granule.min(other.granule),
            is_written: self.is_written || other.is_written,
            has_atomics: self.has_atomics || other.has_atomics,
        }
    }
}

#[derive(Default)]
pub(super) struct Shadows {
    /// By address space, and by array where that is known.
    touches: BTreeMap<(AddressSpace, Option<usize>), Touch>,
    races: BTreeSet<AddressSpace>,
    unset: BTreeSet<AddressSpace>,
    flags: BTreeSet<AddressSpace>,
    /// The private variables that pointers reach and that start unset, with their sizes.
    pub private: BTreeMap<usize, u64>,
    pub has_sub_groups: bool,
    /// The functions, once the layout is known.
    pub text: String,
    pub layout: Option<Shadow>,
    pub local_bytes: u64,
}

fn named_spaces(space: AddressSpace) -> Vec<AddressSpace> {
    if space == Generic { vec![Global, Local, Private] } else { vec![space] }
}

impl Shadows {
    pub fn note(&mut self, space: AddressSpace, array: Option<usize>, touch: Touch) {
        for space in named_spaces(space) {
            self.touches
                .entry((space, array))
                .and_modify(|known| *known = known.and(touch))
                .or_insert(touch);
        }
    }

    /// The spaces whose `clinch_race_*` an access to `space` must call.
    pub fn race_spaces(&mut self, space: AddressSpace) -> Vec<AddressSpace> {
        let spaces: Vec<_> =
            named_spaces(space).into_iter().filter(|&space| space != Private).collect();
        self.races.extend(&spaces);
        spaces
    }

    /// Functions of `(clinch, site, array, offset, bytes, flags)`.
    pub fn unset(&mut self, space: AddressSpace) -> Vec<String> {
        self.unset.extend(named_spaces(space));
        named_spaces(space).iter().map(|space| format!("clinch_unset_{}", space.name())).collect()
    }

    /// As [`unset`](Self::unset), followed by the flags, which are in `space`, and their granule's shift.
    pub fn flags(&mut self, space: AddressSpace) -> String {
        self.flags.insert(space);
        format!("clinch_flags_{}", space.name())
    }
}

/// The `case`s of the functions that look an array's shadow up, by the array's own space.
#[derive(Default)]
struct Cases {
    races: BTreeMap<AddressSpace, String>,
    unset: BTreeMap<AddressSpace, String>,
}

impl Cases {
    fn add(
        cases: &mut BTreeMap<AddressSpace, String>,
        space: AddressSpace,
        array: usize,
        text: &str,
    ) {
        let _ =
            write!(cases.entry(space).or_default(), "case {}: {text}; break;\n        ", array + 1);
    }
}

impl Writer<'_> {
    /// How the arrays of a space are shadowed, each with its number.
    fn shadowed(&mut self, space: AddressSpace) -> Vec<(usize, Shadowed)> {
        let touches = &self.shadows.touches;
        let by_pointer = touches.get(&(space, None)).copied();
        // Buffers that are one must have one shadow, and so one layout.
        let all = touches
            .iter()
            .filter(|(key, _)| key.0 == space)
            .map(|(_, &touch)| touch)
            .reduce(Touch::and);
        let shared = all.filter(|_| space == Global && self.options.is_foreign);
        let mut found = Vec::new();
        for (array, &(object, is_read_only)) in self.objects.arrays.iter().enumerate() {
            let element =
                size_of(self.tree, self.tree.without_arrays(self.type_of(object))).unwrap_or(1);
            let by_pointer =
                by_pointer.map(|touch| touch.and(Touch::of(1 << element.trailing_zeros().min(4))));
            let own = [touches.get(&(space, Some(array))).copied(), by_pointer]
                .into_iter()
                .flatten()
                .reduce(Touch::and);
            let Some(own) = own.filter(|_| self.space_of(object) == space) else { continue };
            let extent = match object {
                Object::Slot(slot) => Extent::Slot(slot),
                _ if space == Local => {
                    Extent::Fixed(size_of(self.tree, self.type_of(object)).unwrap_or(0))
                }
                _ => continue,
            };
            let touch = shared.map_or(own, |shared| shared.and(own));
            let has_cells = self.finds_races() && touch.is_written && !is_read_only;
            let is_declared_const = self.tree[self.type_of(object)].is_const;
            found.push((
                array,
                Shadowed {
                    name: self.legend.arrays[array].name.clone(),
                    extent,
                    shift: touch.granule.ilog2(),
                    cells: if has_cells { 2 + u64::from(touch.has_atomics) } else { 0 },
                    has_flags: space == Local && self.finds_unset(),
                    is_written: own.is_written && !is_declared_const,
                },
            ));
        }
        found
    }

    /// Gives the state its shadows, in `lines` at the kernel's start.
    pub fn start_shadows(&mut self, location: Location, lines: &mut Lines) {
        let (buffers, locals) = (self.shadowed(Global), self.shadowed(Local));
        let mut cases = Cases::default();
        if self.finds_races() {
            if !self.options.has_wide_atomics {
                let help =
                    "choose a device that has `cl_khr_int64_base_atomics`, or leave `races` out";
                self.refuse("finding races needs 64-bit atomics", location, help);
            }
            let site = self.site(SiteKind::NoRoom, location, None);
            self.support.fields.extend([
                "ulong stamp_local, stamp_global, group_mask, other".into(),
                "uint layout".into(),
            ]);
            lines.push(format!("clinch_start_stamps(clinch, {site});"));
        }
        self.shadow_buffers(&buffers, &mut cases, lines);
        let home = self.shadow_locals(&locals, &mut cases, lines);
        for (array, size) in std::mem::take(&mut self.shadows.private) {
            lines.push(format!("uchar clinch_set_{array}[{}] = {{}};", size.max(1)));
            self.field(
                lines,
                "private uchar*",
                &format!("set_{array}"),
                &format!("clinch_set_{array}"),
            );
            Cases::add(
                &mut cases.unset,
                Private,
                array,
                &format!("flags = clinch->set_{array}, covered = {size}"),
            );
        }
        let strip = |arrays: Vec<(usize, Shadowed)>| {
            arrays
                .into_iter()
                .map(|array| array.1)
                .filter(|array| array.cells > 0 || array.has_flags)
                .collect::<Vec<_>>()
        };
        let shadow = Shadow {
            buffers: strip(buffers),
            locals: if home == Global { strip(locals) } else { Vec::new() },
        };
        self.shadows.layout = self.hidden.contains(&Hidden::Shadow).then_some(shadow);
        self.shadows.text = self.shadow_functions(&cases, home);
    }

    fn shadow_buffers(
        &mut self,
        buffers: &[(usize, Shadowed)],
        cases: &mut Cases,
        lines: &mut Lines,
    ) {
        for (array, shadowed) in buffers {
            let (&Shadowed { shift, cells, .. }, Extent::Slot(slot)) = (shadowed, shadowed.extent)
            else {
                continue;
            };
            if cells > 0 {
                let [start, covered] = [ShadowValue::Start(slot), ShadowValue::Covered(slot)]
                    .map(|value| self.hidden_name(Hidden::ShadowValue(value)));
                let start = format!("{} + {start}", self.hidden_name(Hidden::Shadow));
                self.field(lines, "global ulong*", &format!("cells_{array}"), &start);
                self.field(lines, "ulong", &format!("covered_{array}"), &covered);
                let text = format!(
                    "cells = clinch->cells_{array}, covered = clinch->covered_{array}, shift = {shift}, count = {cells}"
                );
                Cases::add(&mut cases.races, Global, *array, &text);
            }
            if self.finds_unset() && self.options.is_foreign {
                let [filled, start, size] =
                    [Hidden::Filled(slot), Hidden::FilledStart(slot), Hidden::Size(slot)]
                        .map(|hidden| self.hidden_name(hidden));
                self.field(
                    lines,
                    "global uchar*",
                    &format!("set_{array}"),
                    &format!("{filled} + {start}"),
                );
                self.field(
                    lines,
                    "ulong",
                    &format!("fresh_{array}"),
                    &format!("{filled} ? {size} : 0"),
                );
                Cases::add(
                    &mut cases.unset,
                    Global,
                    *array,
                    &format!("flags = clinch->set_{array}, covered = clinch->fresh_{array}"),
                );
            }
        }
    }

    /// Returns where the shadow of `local` memory is: beside it if it is known to fit.
    fn shadow_locals(
        &mut self,
        locals: &[(usize, Shadowed)],
        cases: &mut Cases,
        lines: &mut Lines,
    ) -> AddressSpace {
        if locals.is_empty() {
            return Global;
        }
        let fixed = |shadowed: &Shadowed| {
            if let Extent::Fixed(bytes) = shadowed.extent { Some(bytes) } else { None }
        };
        let own: Option<u64> = locals.iter().map(|local| fixed(&local.1)).sum();
        let words: u64 =
            locals.iter().map(|local| local.1.words(fixed(&local.1).unwrap_or(0))).sum();
        let takes_local = self.slots.list.iter().any(|slot| self.space_behind(slot.ty) == Local);
        // Half is left for padding, for votes and for other groups.
        let fits =
            !takes_local && own.is_some_and(|own| own + 8 * words <= self.options.local_memory / 2);
        let home = if fits { Local } else { Global };
        let space = keyword(home);
        lines.push("ulong clinch_words = 0;".to_owned());
        let mut fields = Vec::new();
        for (array, shadowed @ Shadowed { shift, cells, .. }) in locals {
            let size = match shadowed.extent {
                Extent::Fixed(bytes) => bytes.to_string(),
                Extent::Slot(slot) => self.hidden_name(Hidden::Size(slot)),
            };
            // As in `Shadowed::words`.
            let granules = format!("(({size} + {}) >> {shift})", (1 << shift) - 1);
            lines.push(format!("ulong clinch_start_{array} = clinch_words;"));
            lines.push(format!(
                "clinch_words += {granules} * {cells} + ({granules} + 7) / 8 * {};",
                u8::from(shadowed.has_flags)
            ));
            let start = format!("clinch_own_shadow + clinch_start_{array}");
            fields.push((
                "ulong".to_owned(),
                format!("covered_{array}"),
                format!("clinch_is_sampled ? {size} : 0"),
            ));
            let lookup = format!("covered = clinch->covered_{array}, shift = {shift}");
            if *cells > 0 {
                fields.push((format!("{space}ulong*"), format!("cells_{array}"), start.clone()));
                Cases::add(
                    &mut cases.races,
                    Local,
                    *array,
                    &format!("cells = clinch->cells_{array}, {lookup}, count = {cells}"),
                );
            }
            if shadowed.has_flags {
                fields.push((
                    format!("{space}uchar*"),
                    format!("set_{array}"),
                    format!("({space}uchar*)({start} + {granules} * {cells})"),
                ));
                Cases::add(
                    &mut cases.unset,
                    Local,
                    *array,
                    &format!("flags = clinch->set_{array}, {lookup}"),
                );
            }
        }
        if fits {
            self.shadows.local_bytes = 8 * words.max(1);
            lines.extend([
                format!("local ulong clinch_own_shadow[{}];", words.max(1)),
                "bool clinch_is_sampled = true;".to_owned(),
                "clinch_clear(clinch_own_shadow, clinch_words);".to_owned(),
            ]);
        } else {
            let (shadow, groups) = (
                self.hidden_name(Hidden::Shadow),
                self.hidden_name(Hidden::ShadowValue(ShadowValue::Groups)),
            );
            lines.push(format!("bool clinch_is_sampled = clinch_group() < {groups};"));
            lines.push(format!("global ulong* clinch_own_shadow = {shadow} + (clinch_is_sampled ? clinch_group() * clinch_words : 0);"));
        }
        fields.iter().for_each(|(ty, name, value)| self.field(lines, ty, name, value));
        home
    }

    fn shadow_functions(&mut self, cases: &Cases, local_home: AddressSpace) -> String {
        let home = |space| if space == Local { local_home } else { space };
        let case = |cases: &BTreeMap<_, String>, space| {
            cases.get(&space).cloned().unwrap_or_default() + "default: return true;"
        };
        let mut text =
            include_str!("debugging.cl").replace("COPIES", &self.survey.copies.max(1).to_string());
        if self.finds_races() {
            let (sub_bits, lanes) = match self.shadows.has_sub_groups {
                true => ("(39 - item_bits) / 2", "get_max_sub_group_size()"),
                false => ("0", "1"),
            };
            let size = if self.tree.standard >= 200 {
                "get_enqueued_local_size("
            } else {
                "get_local_size("
            };
            let stamps = include_str!("stamp.cl")
                .replace("SUB_BITS", sub_bits)
                .replace("LANES", lanes)
                .replace("SIZE(", size);
            let flags = [
                ("SAME_GROUP", race::SAME_GROUP),
                ("SAME_WARP", race::SAME_WARP),
                ("SECOND", race::SECOND),
                ("UNNAMED", race::UNNAMED),
            ];
            text += &flags
                .iter()
                .fold(stamps, |text, (name, bit)| text.replace(name, &bit.to_string()));
        }
        for &space in &self.shadows.races {
            let functions = include_str!("race.cl")
                .replace("_SPACE", &format!("_{}", space.name()))
                .replace("ORDER", space.name());
            text += &functions
                .replace("SPACE ulong", &format!("{}ulong", keyword(home(space))))
                .replace("SPACE", space.name())
                .replace("CASES", &case(&cases.races, space));
        }
        let homes: Vec<AddressSpace> =
            self.shadows.unset.iter().map(|&space| home(space)).collect();
        self.shadows.flags.extend(homes);
        for space in &self.shadows.flags {
            let carries = self.options.is_foreign.to_string();
            text += &include_str!("flags.cl")
                .replace("SPACE", space.name())
                .replace("CARRIES", &carries);
        }
        for &space in &self.shadows.unset {
            let (name, home, cases) = (space.name(), home(space).name(), case(&cases.unset, space));
            let _ = write!(
                text,
                "INLINE bool clinch_unset_{name}(STATE, uint site, uint array, ulong offset, ulong bytes, uint action) {{
    {home} uchar* flags = 0;
    ulong covered = 0;
    uint shift = 0;
    switch (array >> 2) {{
        {cases}
    }}
    return offset >= covered || bytes > covered - offset || clinch_flags_{home}(clinch, site, array, offset, bytes, action, flags, shift);
}}
"
            );
        }
        text.replace("INLINE", INLINE).replace("STATE", STATE)
    }
}
