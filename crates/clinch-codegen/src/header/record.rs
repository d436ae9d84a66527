//! Structs, unions, bundles and typedefs.
//!
//! A struct is written as it is where the host's compiler would lay it out as the device does.
//! Any other is packed, with its padding spelt out. Assertions confirm both.

use std::collections::{HashMap, HashSet};

use clinch_syntax::{Record, RecordId, Type};

use super::scope::{Item, Scope};
use super::text::comment;
use crate::members::{Member, flatten};

/// A record's members, with their names in C.
pub fn members<'a>(scope: &Scope<'a>, record: &'a Record) -> Vec<(Member<'a>, String)> {
    let members = flatten(record, scope.interface);
    let names = scope.names.inner().claim_all(members.iter().map(|it| it.name.to_owned()));
    members.into_iter().zip(names).collect()
}

/// Every record that the file names or a kernel reaches, each after those that it holds.
pub fn definitions(scope: &Scope) -> String {
    let interface = scope.interface;
    let mut writer = Writer { scope, defined: HashSet::new(), text: String::new() };
    for (index, record) in interface.records.iter().enumerate() {
        if record.spelling.is_some() && !record.is_bundle {
            writer.require(&Type::Record(RecordId(index)));
        }
    }
    let bindable = interface.kernels.iter().filter(|kernel| kernel.unbindable.is_none());
    interface.reached_by(bindable).iter().for_each(|ty| writer.require(ty));
    for (index, typedef) in interface.typedefs.iter().enumerate() {
        let is_known = interface.size_of(&typedef.ty).is_some()
            || matches!(typedef.ty, Type::Record(id) if writer.defined.contains(&id));
        if let Some(name) = scope.name(Item::Alias(index)).filter(|_| is_known)
            && let Some(declaration) = scope.declare(&typedef.ty, name)
        {
            writer.require(&typedef.ty);
            writer.text += &format!("\ntypedef {declaration};\n");
        }
    }
    writer.text
}

struct Writer<'a> {
    scope: &'a Scope<'a>,
    defined: HashSet<RecordId>,
    text: String,
}

impl Writer<'_> {
    fn require(&mut self, ty: &Type) {
        let scope = self.scope;
        let &Type::Record(id) = ty.without_arrays() else { return };
        let Some(name) = scope.name(Item::Record(id.0)).filter(|_| self.defined.insert(id)) else {
            return;
        };
        let record = &scope.interface.records[id.0];
        let members = members(scope, record);
        members.iter().for_each(|(member, _)| self.require(member.ty));
        self.text += &format!("\n{}", comment(&record.doc, ""));
        self.text += &match record.is_bundle {
            true => bundle(scope, name, &members),
            false => plain_data(scope, id, name, &members),
        };
    }
}

/// A launch passes its fields one at a time, so its own layout does not matter.
fn bundle(scope: &Scope, name: &str, members: &[(Member, String)]) -> String {
    let fields = members.iter().filter_map(|(member, name)| {
        let declaration = scope.declare(member.ty, name)?;
        let note = match member.ty.without_arrays() {
            pointer @ Type::Pointer(_) => comment(&scope.interface.type_name(pointer), " "),
            _ => "\n".to_owned(),
        };
        Some(format!("{}    {declaration};{note}", comment(member.comment, "    ")))
    });
    format!("typedef struct {name} {{\n{}}} {name};\n", fields.collect::<String>())
}

fn plain_data(scope: &Scope, id: RecordId, name: &str, members: &[(Member, String)]) -> String {
    let (ty, record) = (Type::Record(id), &scope.interface.records[id.0]);
    let is_packed = !is_natural(scope, id);
    let names = members.iter().map(|(member, name)| (member.name, name.as_str())).collect();
    let body = Body { scope, names, is_packed, paddings: 0 }.of(id, "    ");
    let keyword = if record.is_union { "union" } else { "struct" };
    let mut text = match is_packed {
        false => format!("typedef {keyword} {name} {{\n{body}}} {name};\n"),
        true => format!(
            "#pragma pack(push, 1)\ntypedef {keyword} CLINCH_ALIGNED({}) {name} {{\n{body}}} {name};\n\
             #pragma pack(pop)\n",
            alignment(scope, &ty)
        ),
    };
    text += &format!("CLINCH_ASSERT({name}, sizeof({name}) == {});\n", size(scope, &ty));
    for (member, field) in members.iter().filter(|(member, _)| size(scope, member.ty) > 0) {
        text +=
            &format!("CLINCH_ASSERT({name}, offsetof({name}, {field}) == {});\n", member.offset);
    }
    text
}

fn size(scope: &Scope, ty: &Type) -> u64 {
    scope.interface.size_of(ty).unwrap_or(0)
}

/// On the host. A typedef may be aligned past its size, which a struct cannot be.
fn alignment(scope: &Scope, ty: &Type) -> u64 {
    let ty = ty.without_arrays();
    let stated = scope.interface.align_of(ty).unwrap_or(1);
    stated.min(1 << size(scope, ty).trailing_zeros().min(28))
}

/// Whether C's usual rules give it, and its anonymous members, the device's layout.
fn is_natural(scope: &Scope, id: RecordId) -> bool {
    let (ty, record) = (Type::Record(id), &scope.interface.records[id.0]);
    let (mut end, mut widest) = (0u64, 1);
    for field in record.fields.iter().filter(|field| size(scope, &field.ty) > 0) {
        let align = alignment(scope, &field.ty);
        let offset = if record.is_union { 0 } else { end.next_multiple_of(align) };
        let is_odd_inside =
            matches!((&field.name, &field.ty), (None, Type::Record(id)) if !is_natural(scope, *id));
        if field.offset != offset || is_odd_inside {
            return false;
        }
        (end, widest) = (end.max(offset + size(scope, &field.ty)), widest.max(align));
    }
    widest == alignment(scope, &ty) && end.next_multiple_of(widest) == size(scope, &ty)
}

struct Body<'a> {
    scope: &'a Scope<'a>,
    names: HashMap<&'a str, &'a str>,
    is_packed: bool,
    paddings: usize,
}

impl Body<'_> {
    /// The lines between a record's braces. Members of no bytes are left out, since C++ has none.
    fn of(&mut self, id: RecordId, indent: &str) -> String {
        let scope = self.scope;
        let record = &scope.interface.records[id.0];
        let (mut text, mut end) = (String::new(), 0);
        for field in record.fields.iter().filter(|field| size(scope, &field.ty) > 0) {
            let declaration = match (&field.name, &field.ty) {
                (Some(name), ty) => scope.declare(ty, self.names[name.as_str()]),
                (None, &Type::Record(inner)) => Some(self.anonymous(inner, indent)),
                (None, _) => None,
            };
            let Some(declaration) = declaration else { continue };
            text += &self.padding(field.offset.saturating_sub(end), indent);
            text += &format!("{}{indent}{declaration};\n", comment(&field.doc, indent));
            end = end.max(field.offset + size(scope, &field.ty));
        }
        let whole = size(scope, &Type::Record(id));
        let rest = if record.is_union && end < whole { whole } else { whole - end };
        text + &self.padding(rest, indent)
    }

    fn anonymous(&mut self, id: RecordId, indent: &str) -> String {
        let keyword = if self.scope.interface.records[id.0].is_union { "union" } else { "struct" };
        let body = self.of(id, &format!("{indent}    "));
        format!("CLINCH_EXTENSION {keyword} {{\n{body}{indent}}}")
    }

    fn padding(&mut self, bytes: u64, indent: &str) -> String {
        if !self.is_packed || bytes == 0 {
            return String::new();
        }
        self.paddings += 1;
        format!("{indent}cl_uchar clinch_padding{}[{bytes}];\n", self.paddings)
    }
}
