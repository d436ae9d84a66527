//! The names of records and enums: a typedef's, else the tag, else that of the first user.

use super::types::Host;
use crate::diagnostic::excerpt;
use crate::interface::{Interface, Type};
use crate::tree::{Definition, DefinitionScope};
use crate::unit::Unit;

pub(super) fn name_types(unit: &Unit, host: &Host, interface: &mut Interface) {
    let tree = &unit.tree;
    let by_tag = |definition: &Definition, keyword: &str| {
        let tag = definition.tag.map(|tag| unit.names.text(tag));
        let spelling = tag
            .filter(|_| definition.scope == DefinitionScope::File)
            .map(|tag| format!("{keyword} {tag}"));
        (tag.unwrap_or_default().to_owned(), spelling)
    };
    for (definition, id) in tree.records.iter().map(|record| &record.definition).zip(&host.records)
    {
        if let Some(record) = id.map(|id| &mut interface.records[id.0]) {
            (record.name, record.spelling) =
                by_tag(definition, if record.is_union { "union" } else { "struct" });
        }
    }
    for (definition, id) in tree.enums.iter().map(|item| &item.definition).zip(&host.enums) {
        if let Some(item) = id.map(|id| &mut interface.enums[id.0]) {
            (item.name, item.spelling) = by_tag(definition, "enum");
        }
    }
    // The first typedef with no qualifiers replaces a tag. One with qualifiers is a last resort.
    for wants_plain in [true, false] {
        for typedef in tree.typedefs.iter().filter(|typedef| typedef.is_direct) {
            let ty = &tree[typedef.ty];
            let (name, spelling, layout) = match host.ty(unit, typedef.ty) {
                Type::Record(id) => {
                    let record = &mut interface.records[id.0];
                    (&mut record.name, &mut record.spelling, record.layout.as_mut().ok())
                }
                Type::Enum(id) => {
                    let item = &mut interface.enums[id.0];
                    (&mut item.name, &mut item.spelling, None)
                }
                _ => continue,
            };
            let is_plain = !ty.is_const && !ty.is_volatile && ty.space.is_none();
            if if wants_plain {
                is_plain && spelling.as_ref() != Some(name)
            } else {
                name.is_empty()
            } {
                unit.names.text(typedef.name).clone_into(name);
                *spelling = Some(name.clone());
                if let (Some(layout), Some(align), true) = (layout, ty.align, is_plain) {
                    layout.align = align;
                }
            }
        }
    }
    let kernels = tree
        .functions
        .iter()
        .filter(|function| function.is_kernel && function.definition().is_some());
    for param in kernels.flat_map(|kernel| &kernel.params).map(|&param| &tree[param]) {
        if let Some(name) = param.name {
            name_if_unnamed(interface, &host.ty(unit, param.ty), || {
                unit.names.text(name).to_owned()
            });
        }
    }
    // A record with no tag starts after the record that it is a member of, which is named by then.
    for index in 0..interface.records.len() {
        let fields = std::mem::take(&mut interface.records[index].fields);
        let parent = excerpt(&interface.records[index].name);
        for field in fields.iter().filter(|_| !parent.is_empty()) {
            name_if_unnamed(interface, &field.ty, || match &field.name {
                Some(name) => format!("{parent}.{name}"),
                None => parent.clone(),
            });
        }
        interface.records[index].fields = fields;
    }
}

fn name_if_unnamed(interface: &mut Interface, ty: &Type, name: impl FnOnce() -> String) {
    let own = match ty.innermost() {
        Type::Record(id) => &mut interface.records[id.0].name,
        Type::Enum(id) => &mut interface.enums[id.0].name,
        _ => return,
    };
    if own.is_empty() {
        *own = name();
    }
}
