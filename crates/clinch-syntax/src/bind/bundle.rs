//! Flattening a struct with pointers into one slot for each field.

use super::slots::{Binder, Bound};
use super::types::holds_pointer;
use crate::{Field, Pointer, RecordId, Space, Type};

impl Binder<'_> {
    /// Binds a parameter that points to a bundle. As written, drivers may build it, to be used
    /// with shared virtual memory; so a fault here is this kernel's alone.
    pub fn bundle_pointer(&mut self, pointer: &Pointer) -> Bound {
        let is_single = matches!(pointer.pointee, Type::Record(_));
        if is_single && pointer.is_const && pointer.space != Space::Local {
            return self.bundle(&pointer.pointee, &mut Vec::new(), false);
        }
        let bundle = pointer.pointee.without_arrays();
        // A linked structure has a better fix than passing it by value.
        let (path, location) = (self.path.clone(), self.location);
        self.bundle(bundle, &mut Vec::new(), false)?;
        (self.path, self.location) = (path, location);
        let name = self.unit.interface.type_name(bundle);
        self.unbindable(
            &format!(
                "is a buffer of `{name}`, but a struct with pointers cannot be stored in a buffer"
            ),
            &format!(
                "pass one `{name}` by value or as `global const {name}*`; \
                 for many, keep their data in one buffer and store offsets in place of pointers"
            ),
        )
    }

    /// Binds a bundle or an array of them, or a field of one. `enclosing` are the bundles around it.
    pub fn bundle(&mut self, ty: &Type, enclosing: &mut Vec<RecordId>, by_value: bool) -> Bound {
        let interface = &self.unit.interface;
        let holds_pointer = holds_pointer(interface, ty);
        match ty {
            Type::Image(..) | Type::Sampler => {
                let problem = format!("is {}, which a struct cannot hold", interface.quoted(ty));
                self.invalid(&problem, "make it a parameter of its own")
            }
            Type::Array(_, 0) => self.unbindable(
                "is an array with no elements",
                "give it a length, or make it a pointer",
            ),
            Type::Array(element, length) if holds_pointer => {
                let stem = self.path.len();
                for index in 0..*length {
                    self.path.truncate(stem);
                    self.path.push_str(&format!("[{index}]"));
                    self.bundle(element, enclosing, by_value)?;
                }
                Ok(())
            }
            Type::Pointer(pointer) => self.pointer_field(pointer, enclosing, by_value),
            Type::Record(id) if holds_pointer => self.fields(*id, enclosing, by_value),
            _ => self.value(ty),
        }
    }

    fn fields(&mut self, id: RecordId, enclosing: &mut Vec<RecordId>, by_value: bool) -> Bound {
        let record = &self.unit.interface.records[id.0];
        if record.is_union && record.is_bundle {
            let problem = "is a union with pointers, and the host cannot know which member counts";
            return self.refuse(by_value, problem, "make it a struct");
        } else if record.is_union {
            return self.unbindable("has a union with no name", "give the union a name");
        } else if record.fields.is_empty() {
            return self.unbindable("has a struct with no members", "remove that struct");
        }
        enclosing.push(id);
        let (stem, location) = (self.path.len(), self.location);
        for Field { name, ty, location, .. } in &record.fields {
            self.location = *location;
            match (name, ty) {
                (None, Type::Record(inner)) => self.fields(*inner, enclosing, by_value)?,
                _ => {
                    self.path.extend([".", name.as_deref().unwrap_or_default()]);
                    self.bundle(ty, enclosing, by_value)?;
                }
            }
            self.path.truncate(stem);
        }
        enclosing.pop();
        self.location = location;
        match &record.layout {
            Ok(_) => Ok(()),
            Err(reason) => {
                self.unbindable(&format!("is a struct that is not understood: {reason}"), "")
            }
        }
    }

    fn pointer_field(
        &mut self,
        pointer: &Pointer,
        enclosing: &[RecordId],
        by_value: bool,
    ) -> Bound {
        let interface = &self.unit.interface;
        let pointee = pointer.pointee.without_arrays();
        let name = || interface.type_name(pointee);
        let (problem, help) = match pointee {
            Type::Record(id) if enclosing.contains(id) => (
                format!("points to `{}`, the struct that it is part of", name()),
                "keep the nodes in one buffer, and store an index in place of each pointer"
                    .to_owned(),
            ),
            _ if pointer.space == Space::Private => (
                "is a pointer with no address space".to_owned(),
                "write `global` or `constant` before its type".to_owned(),
            ),
            Type::Record(id) if interface.records[id.0].is_bundle => (
                format!(
                    "points to `{}`, but a struct with pointers cannot be stored in a buffer",
                    name()
                ),
                format!("hold the `{}` itself, or a fixed array of them", name()),
            ),
            Type::Pointer(_) => (
                "is a pointer to a pointer".to_owned(),
                "use a fixed array of pointers, or one buffer with offsets in another".to_owned(),
            ),
            _ => return self.buffer(pointer),
        };
        self.refuse(by_value, &problem, &help)
    }
}
