//! The tree's types as the host sees them.

use super::comments::Docs;
use crate::diagnostic::{Location, excerpt};
use crate::interface::{
    Enum, EnumId, Field, ImageAccess, ImageKind, Interface, Pointer, Record, RecordId, Space, Type,
    Typedef,
};
use crate::number::{LANES, Layout, Scalar};
use crate::symbol::SymbolMap;
use crate::tree::{
    AddressSpace, Alias, Definition, DefinitionScope, Member, RecordDef, TyId, TyKind,
};
use crate::unit::Unit;

/// The types that are as wide as a device's addresses.
pub(super) const ADDRESS_SIZED: &[&str] = &["size_t", "uintptr_t", "ptrdiff_t", "intptr_t"];

/// How the interface's types stand to the tree's. Those of a block have no counterpart.
pub(super) struct Host {
    /// For each of the tree's records and enums.
    pub records: Vec<Option<RecordId>>,
    pub enums: Vec<Option<EnumId>>,
    /// For each of the interface's records, a member at any depth that a kernel cannot take by
    /// value: its name and its type's.
    pub forbidden_members: Vec<Option<(String, String)>>,
}

impl Host {
    pub fn ty(&self, unit: &Unit, id: TyId) -> Type {
        let (ty, text) = (&unit.tree[id], |name| unit.names.text(name).to_owned());
        let local = || Type::Opaque("a type of a function's own".to_owned());
        match (&ty.kind, ty.alias) {
            // Another program's kernel has its device, and so its sizes.
            (_, Some(Alias::AddressSized(name))) if !unit.options.is_foreign => {
                Type::Opaque(text(name))
            }
            (_, Some(Alias::Enum(id))) => self.enums[id.0 as usize].map_or_else(local, Type::Enum),
            (TyKind::Record(id), _) => self.records[id.0 as usize].map_or_else(local, Type::Record),
            (TyKind::Void, _) => Type::Void,
            (&TyKind::Scalar(scalar), _) => Type::Scalar(scalar),
            (&TyKind::Vector(scalar, lanes), _) => Type::Vector(scalar, lanes),
            // An atomic type is laid out as its plain type.
            (&TyKind::Atomic(name, scalar), _) if text(name).ends_with(scalar.name()) => {
                Type::Scalar(scalar)
            }
            (&TyKind::Atomic(name, _), _) => Type::Opaque(text(name)),
            (&TyKind::Array(element, length), _) => {
                Type::Array(Box::new(self.ty(unit, element)), length.unwrap_or(0))
            }
            (&TyKind::Pointer(target), _) => {
                let space = host_space(unit.tree[target].space);
                Type::Pointer(Box::new(Pointer {
                    space,
                    pointee: self.ty(unit, target),
                    is_const: unit.tree[target].is_const || space == Space::Constant,
                    is_restrict: ty.is_restrict,
                }))
            }
            (TyKind::Opaque(name), _) => opaque_type(name),
            (TyKind::Unknown, _) => Type::Opaque("an unknown type".to_owned()),
        }
    }
}

/// A generic pointer is no more use to the host than a private one.
pub(super) fn host_space(space: Option<AddressSpace>) -> Space {
    match space {
        Some(AddressSpace::Global) => Space::Global,
        Some(AddressSpace::Constant) => Space::Constant,
        Some(AddressSpace::Local) => Space::Local,
        Some(AddressSpace::Private | AddressSpace::Generic) | None => Space::Private,
    }
}

fn opaque_type(name: &str) -> Type {
    let accesses = [ImageAccess::ReadOnly, ImageAccess::WriteOnly, ImageAccess::ReadWrite];
    let mut words = name.split(' ');
    let access =
        words.next().and_then(|word| accesses.into_iter().find(|access| access.name() == word));
    match access.zip(words.next()) {
        Some((access, name)) => match ImageKind::ALL.into_iter().find(|kind| kind.name() == name) {
            Some(kind) => Type::Image(kind, access),
            None => Type::Opaque(name.to_owned()),
        },
        None if name == "sampler_t" => Type::Sampler,
        None => Type::Opaque(name.to_owned()),
    }
}

fn numbered<'a, Id>(
    definitions: impl Iterator<Item = &'a Definition>,
    id: fn(usize) -> Id,
) -> Vec<Option<Id>> {
    let mut next = 0..;
    definitions
        .map(|definition| {
            (definition.scope != DefinitionScope::Block).then(|| next.next().map(id))?
        })
        .collect()
}

/// The records, enums and typedefs, before the first two are named.
pub(super) fn list_types(unit: &Unit) -> (Interface, Host) {
    let (tree, tokens) = (&unit.tree, &unit.preprocessed.tokens);
    let mut host = Host {
        records: numbered(tree.records.iter().map(|record| &record.definition), RecordId),
        enums: numbered(tree.enums.iter().map(|item| &item.definition), EnumId),
        forbidden_members: Vec::new(),
    };
    let (mut interface, mut docs) = (Interface::default(), Docs::new(&unit.sources));
    for (item, _) in tree.enums.iter().zip(&host.enums).filter(|(_, id)| id.is_some()) {
        interface.enums.push(Enum {
            name: String::new(),
            spelling: None,
            repr: item.repr,
            variants: item
                .constants
                .iter()
                .map(|&(name, value)| (unit.names.text(name).to_owned(), value))
                .collect(),
            doc: docs.above(tokens, item.definition.doc_at),
            location: item.location,
        });
    }
    let mut records: Vec<(&RecordDef, RecordId)> = tree
        .records
        .iter()
        .zip(&host.records)
        .filter_map(|(record, id)| Some((record, (*id)?)))
        .collect();
    for (record, _) in &records {
        let is_defined = !record.definition.tokens.is_empty();
        interface.records.push(Record {
            name: String::new(),
            spelling: None,
            is_union: record.is_union,
            layout: Err(String::new()),
            fields: record
                .members
                .iter()
                .map(|member| field(unit, &host, member, &mut docs))
                .collect(),
            index: Default::default(),
            is_bundle: false,
            doc: if is_defined {
                docs.above(tokens, record.definition.doc_at)
            } else {
                String::new()
            },
            location: record.location,
        });
    }
    // A record ends after those that it holds.
    records.sort_by_key(|(record, _)| record.definition.tokens.end);
    host.forbidden_members = vec![None; records.len()];
    for (record, id) in records {
        let fields = &interface.records[id.0].fields;
        host.forbidden_members[id.0] =
            fields.iter().find_map(|field| forbidden_member(&interface, &host, field));
        let is_bundle = fields.iter().any(|field| holds_pointer(&interface, &field.ty));
        let layout = host_layout(&interface, record, fields);
        let own = &mut interface.records[id.0];
        (own.is_bundle, own.layout) = (is_bundle, layout);
        for (position, field) in own.fields.iter().enumerate() {
            match &field.name {
                Some(name) => drop(own.index.named.insert(name.clone(), position)),
                None => own.index.anonymous.push(position),
            }
        }
    }
    for typedef in &tree.typedefs {
        let name = unit.names.text(typedef.name).to_owned();
        interface.typedefs.push(Typedef {
            name,
            ty: host.ty(unit, typedef.ty),
            location: typedef.location,
        });
    }
    (interface, host)
}

fn field(unit: &Unit, host: &Host, member: &Member, docs: &mut Docs) -> Field {
    let tokens = &unit.preprocessed.tokens;
    let above = docs.above(tokens, member.tokens.start);
    Field {
        name: member.name.map(|name| unit.names.text(name).to_owned()),
        ty: host.ty(unit, member.ty),
        offset: member.offset,
        doc: if above.is_empty() { docs.beside(&tokens[member.tokens.end - 1]) } else { above },
        location: member.location,
    }
}

pub(super) fn holds_pointer(interface: &Interface, ty: &Type) -> bool {
    match ty.without_arrays() {
        Type::Record(id) => interface.records[id.0].is_bundle,
        element => matches!(element, Type::Pointer(_)),
    }
}

/// The record's layout if every device agrees on it, pointers aside; else why not.
fn host_layout(
    interface: &Interface,
    record: &RecordDef,
    fields: &[Field],
) -> Result<Layout, String> {
    let unfit = |field: &Field| {
        let what = match field.ty.without_arrays() {
            Type::Record(id) => excerpt(&format!(
                "a struct with no known layout: {}",
                interface.records[id.0].layout.as_ref().err()?
            )),
            element
                if matches!(element, Type::Pointer(_)) || interface.size_of(element).is_some() =>
            {
                return None;
            }
            element => interface.quoted(element),
        };
        Some(format!(
            "{} is {what}",
            field.name.as_ref().map_or("an unnamed member".to_owned(), |name| format!("`{name}`"))
        ))
    };
    match record.problem.clone().or_else(|| fields.iter().find_map(unfit)) {
        Some(problem) => Err(problem),
        None => record.layout.ok_or_else(|| "it holds an array of more than 128 TiB".to_owned()),
    }
}

fn forbidden_member(interface: &Interface, host: &Host, field: &Field) -> Option<(String, String)> {
    let ty = field.ty.without_arrays();
    let is_forbidden = match ty {
        Type::Record(id) => return host.forbidden_members[id.0].clone(),
        Type::Opaque(name) => name == "event_t" || ADDRESS_SIZED.contains(&name.as_str()),
        other => matches!(other, Type::Scalar(Scalar::Bool) | Type::Image(..) | Type::Sampler),
    };
    is_forbidden.then(|| (field.name.clone().unwrap_or_default(), interface.type_name(ty)))
}

/// The first `double` or vector of it that no device-dependent `#if` guards.
pub(super) fn first_double(unit: &Unit) -> Option<(String, Location)> {
    let mut is_double = SymbolMap::default();
    let names =
        LANES.map(|lanes| format!("double{lanes}")).into_iter().chain(["double".to_owned()]);
    names.filter_map(|name| unit.names.find(&name)).for_each(|name| *is_double.entry(name) = true);
    let (tokens, is_double) = (unit.preprocessed.tokens.as_slice(), is_double.as_slice());
    let mut i = 0;
    while i < tokens.len() {
        let symbol = tokens[i].text.0 as usize;
        if symbol < is_double.len() && is_double[symbol] && !tokens[i].is_device_dependent() {
            return Some((unit.names.text(tokens[i].text).to_owned(), tokens[i].place()));
        }
        i += 1;
    }
    None
}
