//! Structs and unions.

use super::Presence;
use super::attributes::Attributes;
use super::declarator::{Declarator, Role, depth};
use super::layout::{Placement, Rules, lay_out};
use super::parser::Parser;
use super::scope::{ADDRESS_SIZED, RecordState, Tag, Word};
use super::specifiers::Specifiers;
use crate::constant::Parsed;
use crate::symbol::{Symbol, sym};
use crate::{Field, FieldIndex, Record, RecordId, Scalar, Type, limits};

/// The members that were read so far.
#[derive(Default)]
struct Members {
    fields: Vec<Field>,
    placements: Vec<Placement>,
    index: FieldIndex,
    /// Why the layout is not known.
    problem: Option<String>,
}

/// What comes before the `{` of a struct, union or enum.
pub(super) struct Head {
    /// The position of the keyword.
    pub start: usize,
    /// The cursor's `dependent_reads` before the keyword.
    pub reads: usize,
    pub attributes: Attributes,
    pub tag: Option<(Symbol, usize)>,
    /// What the tag already stands for.
    pub known: Option<Tag>,
}

impl Parser<'_> {
    /// Reads what follows the keyword, up to the `{` if there is one.
    pub fn head(&mut self) -> Parsed<Box<Head>> {
        let start = self.cursor.position - 1;
        let is_dependent = self.cursor.tokens[start].is_device_dependent();
        let reads = self.cursor.dependent_reads - usize::from(is_dependent);
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.name()?;
        if tag.is_none() && !matches!(self.cursor.peek(), sym::LBRACE | sym::COLON) {
            return Err(self.cursor.expected("a name or `{`"));
        }
        let known = tag.and_then(|(name, _)| self.scope().tags.get(name));
        let known = known.filter(|&(_, position)| position < self.horizon).map(|(tag, _)| tag);
        Ok(Box::new(Head { start, reads, attributes, tag, known }))
    }

    /// How the definition that began at `head`, and ends here, depends on the device.
    pub fn presence(&self, head: &Head) -> Presence {
        let tokens = head.start..self.cursor.position;
        Presence {
            device_dependent: self.cursor.dependent_reads > head.reads
                || self.has_gap(tokens.clone()),
            tokens,
        }
    }

    /// A query does not define types: it skips the definition, if one is next.
    pub fn unnamed_type(&mut self) -> Parsed<Type> {
        if self.cursor.peek() == sym::LBRACE {
            self.skip_group(sym::LBRACE, sym::RBRACE)?;
        }
        Ok(Type::Opaque("a type of a function's own".to_owned()))
    }

    pub fn report_second_tag(&mut self, head: &Head) {
        if let Some((name, at)) = head.tag {
            let message = format!("`{}` is already the tag of another type", self.text(name));
            let help = "if its header is included twice, start that with `#pragma once`";
            self.report_at(at, message, help);
        }
    }

    /// Reads what follows `struct` or `union`.
    pub fn record(&mut self, is_union: bool) -> Parsed<Type> {
        let mut head = self.head()?;
        let has_body = self.cursor.peek() == sym::LBRACE;
        if self.is_query() {
            return match head.known {
                Some(Tag::Record(id)) if !has_body => Ok(Type::Record(id)),
                _ => self.unnamed_type(),
            };
        }
        let id = self.record_id(&mut head, is_union, has_body)?;
        if has_body {
            let members = self.members()?;
            self.attributes(&mut head.attributes)?;
            self.complete(id, &head, *members)?;
        }
        Ok(Type::Record(id))
    }

    /// The record that `head` names, which is added if it is new.
    fn record_id(&mut self, head: &mut Head, is_union: bool, has_body: bool) -> Parsed<RecordId> {
        let location = self.place(head.tag.map_or(head.start, |(_, at)| at));
        let known = match head.known {
            Some(Tag::Record(id))
                if self.interface().records[id.0].is_union == is_union
                    && !(has_body && self.scope().records[id.0].is_defined) =>
            {
                Some(id)
            }
            Some(_) => {
                self.report_second_tag(head);
                None
            }
            None => None,
        };
        let is_hidden = self.is_in_params && has_body;
        let (interface, declarations) = self.open()?;
        let id = known.unwrap_or(RecordId(interface.records.len()));
        if known.is_none() {
            interface.records.push(Record {
                name: String::new(),
                spelling: None,
                is_union,
                layout: Err("it is declared but not defined".to_owned()),
                fields: Vec::new(),
                index: FieldIndex::default(),
                is_bundle: false,
                doc: String::new(),
                location,
            });
            declarations.records.push(Presence::default());
            declarations.scope.records.push(RecordState {
                tag: head.tag.map(|(name, _)| name),
                is_hidden,
                ..RecordState::default()
            });
            if let Some((name, at)) = head.tag.filter(|_| !is_hidden) {
                *declarations.scope.tags.entry(name) = Some((Tag::Record(id), at));
            }
        }
        let state = &mut declarations.scope.records[id.0];
        head.attributes.absorb(&state.attributes);
        state.attributes.absorb(&head.attributes);
        if has_body {
            state.is_defined = true;
            interface.records[id.0].location = location;
        }
        Ok(id)
    }

    fn members(&mut self) -> Parsed<Box<Members>> {
        let open = self.cursor.position;
        self.cursor.advance();
        let mut members = Box::<Members>::default();
        while !self.cursor.eat(sym::RBRACE) {
            if self.cursor.token().is_none()
                || self.word() == Some(Word::Kernel)
                || self.has_given_up()
            {
                return Err(self.unclosed(open));
            }
            let start = self.cursor.position;
            if let Err(stop) = self.member_declaration(&mut members) {
                if stop.is_certain {
                    return Err(stop);
                }
                self.report(*stop);
                members.problem = Some("a member could not be read".to_owned());
                self.cursor.position = self.cursor.position.max(start + 1);
                self.skip_to([sym::SEMI; 2]);
                while matches!(self.cursor.peek(), sym::RPAREN | sym::RBRACKET) {
                    self.cursor.advance();
                    self.skip_to([sym::SEMI; 2]);
                }
            }
        }
        Ok(members)
    }

    fn member_declaration(&mut self, members: &mut Members) -> Parsed<()> {
        let start = self.cursor.position;
        if self.cursor.eat(sym::SEMI) {
            return Ok(());
        }
        if self.word() == Some(Word::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        self.member_declarators(&specifiers, start, members)
    }

    fn member_declarators(
        &mut self,
        specifiers: &Specifiers,
        start: usize,
        members: &mut Members,
    ) -> Parsed<()> {
        let first = members.fields.len();
        loop {
            let declarator = self.declarator(specifiers, Role::Object)?;
            let is_anonymous = specifiers.is_direct
                && declarator.is_bare
                && matches!(declarator.declared.ty, Type::Record(id) if self.scope().records[id.0].tag.is_none());
            if self.cursor.eat(sym::COLON) {
                self.skip_to([sym::COMMA, sym::SEMI]);
                members.problem =
                    Some("it has a bit-field, which OpenCL C does not support".to_owned());
            }
            if declarator.declared.name.is_some() || is_anonymous {
                self.add_member(*declarator, start, members);
            } else if !declarator.is_bare {
                return Err(self.cursor.expected("a member's name"));
            }
            if !self.cursor.eat(sym::COMMA) {
                break;
            }
        }
        // Compilers only warn if the last member lacks its `;`.
        if self.cursor.peek() != sym::RBRACE {
            self.semicolon()?;
        }
        let tokens = self.cursor.tokens;
        let above = self.docs.above(tokens, start);
        let doc = if above.is_empty() {
            self.docs.beside(&tokens[self.cursor.position - 1])
        } else {
            above
        };
        for field in &mut members.fields[first..] {
            field.doc = self.docs.copy(&doc);
        }
        Ok(())
    }

    fn add_member(&mut self, declarator: Declarator, start: usize, members: &mut Members) {
        let (align, is_packed) = (declarator.attributes.align, declarator.attributes.is_packed);
        let declared = declarator.into_object();
        let at = declared.name.map_or(start, |(_, at)| at);
        let name = declared.name.map(|(name, _)| self.text(name));
        let label = name.map_or("an unnamed member".to_owned(), |name| format!("`{name}`"));
        let position = members.fields.len();
        match name {
            None => members.index.anonymous.push(position),
            Some(name) if members.index.named.insert(name.to_owned(), position).is_some() => {
                self.report_at(at, format!("there are two members named {label}"), "");
            }
            Some(_) => {}
        }
        let is_incomplete = match declared.ty.without_arrays() {
            Type::Record(id) => self.declarations().records[id.0].tokens.is_empty(),
            other => *other == Type::Void,
        };
        if is_incomplete && !self.preprocessed.lacks_include && self.preprocessed.gaps.is_empty() {
            let help = "define the type before this; a struct cannot hold itself";
            self.report_at(at, format!("{label} has a type that is not complete here"), help);
        }
        match self.layout_of(&declared) {
            Ok(layout) => members.placements.push(Placement { layout, align, is_packed }),
            Err(what) => drop(members.problem.get_or_insert(format!("{label} is {what}"))),
        }
        members.fields.push(Field {
            name: name.map(str::to_owned),
            // Nothing that walks the records may meet a cycle.
            ty: if is_incomplete {
                Type::Opaque("an incomplete type".to_owned())
            } else {
                declared.ty
            },
            offset: 0,
            doc: String::new(),
            location: self.place(at),
        });
    }

    fn complete(&mut self, id: RecordId, head: &Head, mut members: Members) -> Parsed<()> {
        let inner_depth = |field: &Field| match field.ty.without_arrays() {
            Type::Record(inner) => self.scope().records[inner.0].depth + depth(&field.ty),
            _ => 0,
        };
        let depth = 1 + members.fields.iter().map(inner_depth).max().unwrap_or(0);
        if depth > limits::RECORD_DEPTH {
            let message =
                format!("structs are nested more than {} deep here", limits::RECORD_DEPTH);
            self.report_at(head.start, message.clone(), "");
            members = Members { problem: Some(message), ..Members::default() };
        }
        let forbidden_member = members.fields.iter().find_map(|field| self.forbidden_member(field));
        let is_bundle = members.fields.iter().any(|field| self.holds_pointer(&field.ty));
        let packing = &self.preprocessed.packing;
        let in_force = packing[..packing.partition_point(|p| p.from <= head.start)].last();
        let rules = Rules {
            is_union: self.interface().records[id.0].is_union,
            is_packed: head.attributes.is_packed,
            align: head.attributes.align,
            max_align: in_force.and_then(|packing| packing.max_align),
        };
        let unknown =
            head.attributes.unknown.map(|name| format!("its `{name}` attribute is not understood"));
        let layout = match members.problem.or(unknown) {
            Some(problem) => Err(problem),
            None => {
                lay_out(&rules, &members.placements).ok_or("it takes more than 128 TiB".to_owned())
            }
        };
        let layout = layout.map(|(layout, offsets)| {
            for (field, offset) in members.fields.iter_mut().zip(offsets) {
                field.offset = offset;
            }
            layout
        });
        let presence = self.presence(head);
        let doc = self.type_doc(head);
        let (interface, declarations) = self.open()?;
        declarations.records[id.0] = presence;
        let state = &mut declarations.scope.records[id.0];
        state.layout = layout.as_ref().ok().copied();
        state.depth = if members.fields.is_empty() { 1 } else { depth };
        state.forbidden_member = forbidden_member;
        let record = &mut interface.records[id.0];
        (record.layout, record.fields, record.index) = (layout, members.fields, members.index);
        (record.is_bundle, record.doc) = (is_bundle, doc);
        Ok(())
    }

    /// The comment above a definition, or above the `typedef` that it is part of.
    pub fn type_doc(&mut self, head: &Head) -> String {
        let is_outermost = self.cursor.depth == 1;
        self.docs.above(self.cursor.tokens, if is_outermost { self.start } else { head.start })
    }

    /// The name and type of what in this field keeps its struct from being a kernel's parameter.
    fn forbidden_member(&self, field: &Field) -> Option<(String, String)> {
        let ty = field.ty.without_arrays();
        let is_forbidden = match ty {
            Type::Record(id) => return self.scope().records[id.0].forbidden_member.clone(),
            Type::Opaque(name) => name == "event_t" || ADDRESS_SIZED.contains(&name.as_str()),
            other => matches!(other, Type::Scalar(Scalar::Bool) | Type::Image(..) | Type::Sampler),
        };
        is_forbidden
            .then(|| (field.name.clone().unwrap_or_default(), self.interface().type_name(ty)))
    }
}
