//! `clinch inspect`.

mod arrays;
mod json;
mod text;

use clinch_syntax::{Field, Interface, Record, SlotKind, Type};

use crate::failure::{Failure, Result};
use crate::front_end;
use crate::output;
use crate::usage::Inspect;

pub fn inspect(request: &Inspect) -> Result {
    let source = &request.source;
    let unit = front_end::read(source)?;
    let text = if request.rust {
        let tokens = clinch_codegen::bindings(&unit, &source.path, &front_end::options(source));
        let file = syn::parse2(tokens)
            .map_err(|error| Failure::new(format_args!("cannot format the bindings: {error}")))?;
        prettyplease::unparse(&file)
    } else if let Some(name) = &request.checked {
        arrays::checked_source(&unit, name, !request.no_proofs)?
    } else if request.json {
        format!("{:#}\n", json::describe(&unit.interface))
    } else {
        text::describe(&unit)
    };
    Ok(output::print(text)?)
}

/// A slot's type as a declaration gives it, with typedefs resolved.
pub fn slot_type(interface: &Interface, kind: &SlotKind) -> String {
    match kind {
        SlotKind::Value(ty) => interface.type_name(ty),
        SlotKind::Buffer(pointer) | SlotKind::Local(pointer) => {
            interface.type_name(&Type::Pointer(pointer.clone().into()))
        }
        SlotKind::Image(kind, access) => format!("{} {}", access.name(), kind.name()),
        SlotKind::Sampler => interface.type_name(&Type::Sampler),
    }
}

/// A record's named fields with their offsets. Those of anonymous members count as its own.
fn members<'a>(interface: &'a Interface, record: &'a Record) -> Vec<(&'a str, &'a Field, u64)> {
    let mut found = Vec::new();
    for field in &record.fields {
        match (&field.name, &field.ty) {
            (Some(name), _) => found.push((name.as_str(), field, field.offset)),
            (None, Type::Record(id)) => {
                let inner = members(interface, &interface.records[id.0]).into_iter();
                found.extend(inner.map(|(name, inner, at)| (name, inner, field.offset + at)));
            }
            (None, _) => {}
        }
    }
    found
}
