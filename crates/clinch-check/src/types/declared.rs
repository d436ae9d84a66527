//! Describing the types that a source declares.

use std::collections::HashMap;

use clinch_syntax::{Interface, Type as Declared};

use super::{Shape, Type, intern};

/// Describes the types of one source, each once.
pub struct Types<'a> {
    interface: &'a Interface,
    known: HashMap<&'a Declared, &'static Type>,
}

impl<'a> Types<'a> {
    /// For the types of `interface`.
    pub fn new(interface: &'a Interface) -> Self {
        Self { interface, known: HashMap::new() }
    }

    pub(crate) fn interface(&self) -> &'a Interface {
        self.interface
    }

    /// The description of `declared`.
    pub fn describe(&mut self, declared: &'a Declared) -> &'static Type {
        match declared {
            Declared::Void => &Type { name: "void", size: 1, shape: Shape::Void },
            Declared::Scalar(scalar) => Type::scalar(*scalar),
            _ => self.known.get(declared).copied().unwrap_or_else(|| {
                let ty = self.compound(declared);
                *self.known.entry(declared).or_insert(ty)
            }),
        }
    }

    fn compound(&mut self, declared: &'a Declared) -> &'static Type {
        let (interface, fitted) = (self.interface, |n| usize::try_from(n).unwrap_or(usize::MAX));
        let name = interface.type_name(declared);
        match (declared, interface.size_of(declared).map(fitted)) {
            (Declared::Vector(lane, lanes), Some(size)) => {
                intern::vector(&name, size, *lane, *lanes)
            }
            (Declared::Array(element, len), Some(_)) => {
                intern::array(self.describe(element), fitted(*len))
            }
            (Declared::Enum(id), _) => {
                let item = &interface.enums[id.0];
                intern::enumeration(&name, item.repr, &item.variants)
            }
            (Declared::Record(id), Some(size)) => {
                let record = &interface.records[id.0];
                let fields = record.fields.iter().map(|field| {
                    let name = field.name.as_deref().unwrap_or_default();
                    (name, fitted(field.offset), self.describe(&field.ty))
                });
                intern::record(&name, size, record.is_union, fields)
            }
            _ => intern::opaque(&name),
        }
    }
}
