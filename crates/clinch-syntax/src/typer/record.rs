//! Structs and unions, laid out by the rules that clang follows for OpenCL C.

use std::collections::HashMap;

use super::Typer;
use super::attributes::Effects;
use super::declarator::{Declared, Role};
use super::scope::{Binding, RecordState, Tag};
use crate::limits;
use crate::number::Layout;
use crate::symbol::Symbol;
use crate::syntax::{self, Base, Declaration, InitDeclarator, Specifiers, Stop, Tagged};
use crate::tree::{Definition, DefinitionScope, Member, RecordDef, RecordDefId, TyId, TyKind};

/// The members that were read so far.
#[derive(Default)]
struct Members {
    list: Vec<Member>,
    by_name: HashMap<Symbol, u32>,
    problem: Option<String>,
}

impl Typer<'_> {
    pub(super) fn record(&mut self, record: &syntax::Record, specifiers: &Specifiers) -> TyId {
        let uses = self.dependent_uses;
        let known = self.known_tag(&record.head, record.members.is_some());
        let id = match known {
            Some(Tag::Record(id))
                if self.tree[id].is_union == record.is_union
                    && !(record.members.is_some()
                        && self.scope.records[id.0 as usize].is_defined) =>
            {
                id
            }
            _ if self.faults.is_none() => return self.undefinable(&record.head),
            _ => self.add_record(record, known.is_some()),
        };
        if self.faults.is_some() {
            let effects = self.attributes(&record.head.attributes, &mut Vec::new());
            self.scope.records[id.0 as usize].effects.absorb(effects);
        }
        if let Some(declarations) = &record.members {
            if self.faults.is_none() {
                return self.undefinable(&record.head);
            }
            self.scope.records[id.0 as usize].is_defined = true;
            let members = self.members(declarations, record.is_damaged);
            self.complete(id, &record.head, members);
            self.tree.records[id.0 as usize].definition =
                self.definition(&record.head, specifiers, uses);
        }
        self.plain(TyKind::Record(id))
    }

    /// What a tag already stands for. A definition hides one of an outer scope.
    pub(super) fn known_tag(&self, head: &Tagged, is_definition: bool) -> Option<Tag> {
        let known = self.scope.tags.get(head.tag?.symbol, self.horizon)?;
        let is_hidden = is_definition && known.level < self.scope.level;
        (!is_hidden).then_some(known.meaning)
    }

    /// Text that is no part of the source adds no types.
    pub(super) fn undefinable(&mut self, head: &Tagged) -> TyId {
        self.give_up(Stop::unsure(head.tokens.start, "a type cannot be declared here"));
        self.opaque("an invalid type")
    }

    pub(super) fn report_second_tag(&mut self, head: &Tagged) {
        if let Some(name) = head.tag {
            let message =
                format!("`{}` is already the tag of another type", self.text(name.symbol));
            let help = "if its header is included twice, start that with `#pragma once`";
            self.report_at(name.at, message, help);
        }
    }

    pub(super) fn definition(
        &self,
        head: &Tagged,
        specifiers: &Specifiers,
        uses: usize,
    ) -> Definition {
        Definition {
            tag: head.tag.map(|name| name.symbol),
            scope: self.within,
            tokens: head.tokens.clone(),
            doc_at: if specifiers.tokens.start == self.start {
                self.start
            } else {
                head.tokens.start
            },
            device_dependent: self.is_dependent_since(uses, &head.tokens),
        }
    }

    pub(super) fn tag_place(&self, head: &Tagged) -> crate::Location {
        self.place(head.tag.map_or(head.tokens.start, |name| name.at))
    }

    fn add_record(&mut self, record: &syntax::Record, is_second: bool) -> RecordDefId {
        if is_second {
            self.report_second_tag(&record.head);
        }
        let id = RecordDefId(self.tree.records.len() as u32);
        let tag = record.head.tag.map(|name| name.symbol);
        // A tag that a parameter only mentions is taken to be the one that the file defines later.
        let is_promoted = self.within == DefinitionScope::Parameters
            && record.members.is_none()
            && self.function.is_none();
        let scope = if is_promoted { DefinitionScope::File } else { self.within };
        self.tree.records.push(RecordDef {
            name: tag,
            is_union: record.is_union,
            members: Vec::new(),
            layout: None,
            packing: Default::default(),
            max_align: None,
            problem: Some("it is declared but not defined".to_owned()),
            definition: Definition { tag, scope, ..Definition::default() },
            location: self.tag_place(&record.head),
        });
        self.scope.records.push(RecordState::default());
        if let Some(name) = record.head.tag {
            let binding = self.binding(name, Tag::Record(id));
            let level = if is_promoted { 0 } else { binding.level };
            self.scope.tags.set(name.symbol, Binding { level, ..binding });
        }
        id
    }

    fn members(&mut self, declarations: &[Declaration], is_damaged: bool) -> Members {
        let problem = is_damaged.then(|| "a member could not be read".to_owned());
        let mut members = Members { problem, ..Members::default() };
        for declaration in declarations {
            let Declaration::Names { specifiers, declarators, tokens } = declaration else {
                self.declaration(declaration);
                continue;
            };
            let specified = self.specifiers(specifiers);
            let is_anonymous =
                matches!(&specifiers.base, Base::Record(inner) if inner.head.tag.is_none());
            for InitDeclarator { declarator, is_bit_field, .. } in declarators {
                let declared = self.declarator(&specified, declarator, Role::Other);
                if *is_bit_field {
                    members.problem =
                        Some("it has a bit-field, which OpenCL C does not support".to_owned());
                }
                if declarator.name.is_some() || is_anonymous {
                    self.add_member(declarator.name, &declared, tokens.clone(), &mut members);
                }
            }
        }
        members
    }

    fn add_member(
        &mut self,
        name: Option<syntax::Name>,
        declared: &Declared,
        tokens: std::ops::Range<usize>,
        members: &mut Members,
    ) {
        let at = name.map_or(tokens.start, |name| name.at);
        let label = name
            .map_or("an unnamed member".to_owned(), |name| format!("`{}`", self.text(name.symbol)));
        let (position, mut ty) = (members.list.len() as u32, declared.ty);
        match (name, &self.tree[ty].kind) {
            (Some(name), _) if members.by_name.insert(name.symbol, position).is_some() => {
                self.report_at(at, format!("there are two members named {label}"), "");
            }
            (None, TyKind::Record(inner)) => {
                for &name in self.scope.records[inner.0 as usize].members.keys() {
                    members.by_name.entry(name).or_insert(position);
                }
            }
            _ => {}
        }
        let is_incomplete = match self.tree[self.tree.without_arrays(ty)].kind {
            TyKind::Record(id) => self.tree[id].definition.tokens.is_empty(),
            ref other => *other == TyKind::Void,
        };
        if is_incomplete {
            if !self.input.preprocessed.lacks_include && self.input.preprocessed.gaps.is_empty() {
                let help = "define the type before this; a struct cannot hold itself";
                self.report_at(at, format!("{label} has a type that is not complete here"), help);
            }
            // Nothing that walks the records may meet a cycle.
            ty = self.opaque("an incomplete type");
        }
        members.list.push(Member {
            name: name.map(|name| name.symbol),
            ty,
            offset: 0,
            align: 1,
            packing: declared.effects.packing,
            tokens,
            location: self.place(at),
        });
    }

    fn complete(&mut self, id: RecordDefId, head: &Tagged, mut members: Members) {
        let inner_depth =
            |member: &Member| match self.tree[self.tree.without_arrays(member.ty)].kind {
                TyKind::Record(inner) => {
                    self.scope.records[inner.0 as usize].depth + self.tree.innermost(member.ty).0
                }
                _ => 0,
            };
        let mut depth = 1 + members.list.iter().map(inner_depth).max().unwrap_or(0);
        if depth > limits::RECORD_DEPTH {
            let message =
                format!("structs are nested more than {} deep here", limits::RECORD_DEPTH);
            self.report_at(head.tokens.start, message.clone(), "");
            (members, depth) = (Members { problem: Some(message), ..Members::default() }, 1);
        }
        let holds_address = members.list.iter().any(|member| self.holds_address(member.ty));
        let state = &mut self.scope.records[id.0 as usize];
        (state.depth, state.holds_address, state.members) = (depth, holds_address, members.by_name);
        let Effects { packing, unknown, .. } = state.effects;
        let changes = &self.input.preprocessed.packing;
        let in_force =
            changes[..changes.partition_point(|change| change.from <= head.tokens.start)].last();
        let layouts: Option<Vec<Layout>> =
            members.list.iter().map(|member| self.member_layout(member.ty)).collect();
        let location = self.tag_place(head);

        let record = &mut self.tree.records[id.0 as usize];
        (record.members, record.packing, record.location) = (members.list, packing, location);
        record.max_align = in_force.and_then(|change| change.max_align);
        record.problem = members
            .problem
            .or(unknown.map(|name| format!("its `{name}` attribute is not understood")));
        if let (Some(layouts), None) = (layouts, &record.problem) {
            record.layout = lay_out(record, &layouts);
            record.problem =
                record.layout.is_none().then(|| "it takes more than 128 TiB".to_owned());
        }
    }

    fn member_layout(&self, ty: TyId) -> Option<Layout> {
        match self.tree[ty].kind {
            TyKind::Array(element, None) => Some(Layout { size: 0, ..self.tree.layout(element)? }),
            _ => self.tree.layout(ty),
        }
    }
}

/// Places the members, whose types have these layouts. `None` if the record is too large.
fn lay_out(record: &mut RecordDef, layouts: &[Layout]) -> Option<Layout> {
    let (mut size, mut align) = (0_u64, record.packing.align.unwrap_or(1));
    for (member, layout) in record.members.iter_mut().zip(layouts) {
        // `packed` overrides a typedef's alignment but not the member's own; the pragma caps both.
        let natural =
            if record.packing.is_packed || member.packing.is_packed { 1 } else { layout.align };
        member.align = natural
            .max(member.packing.align.unwrap_or(1))
            .min(record.max_align.unwrap_or(u64::MAX));
        member.offset = if record.is_union { 0 } else { size.next_multiple_of(member.align) };
        size = size.max(member.offset + layout.size);
        align = align.max(member.align);
        if size > limits::TYPE_BYTES {
            return None;
        }
    }
    Some(Layout { size: size.next_multiple_of(align), align })
}
