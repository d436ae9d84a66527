//! The names of records and enums: a typedef's, else the tag, else that of the first user.

use crate::diagnostic::excerpt;
use crate::{Interface, Type, Unit};

pub(super) fn name_types(unit: &mut Unit) {
    let (interface, declarations) = (&mut unit.interface, &unit.declarations);
    for (record, state) in interface.records.iter_mut().zip(&declarations.scope.records) {
        let typedef = match (state.typedef, state.tag) {
            (Some((name, align)), _) => {
                if let (Ok(layout), Some(align)) = (&mut record.layout, align) {
                    layout.align = align;
                }
                Some(name)
            }
            (None, Some(_)) => None,
            (None, None) => state.qualified_typedef,
        };
        let Some(name) = typedef.or(state.tag) else {
            continue;
        };
        record.name = unit.names.text(name).to_owned();
        record.spelling = match typedef {
            Some(_) => Some(record.name.clone()),
            None if state.is_hidden => None,
            None if record.is_union => Some(format!("union {}", record.name)),
            None => Some(format!("struct {}", record.name)),
        };
    }
    let kernels = declarations.functions.iter().filter(|f| f.is_kernel && f.body.is_some());
    for param in kernels.flat_map(|kernel| &kernel.params) {
        if let Some((name, _)) = param.declared.name {
            name_if_unnamed(interface, &param.declared.ty, || unit.names.text(name).to_owned());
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
