//! Sizes, alignments and offsets, by the rules that clang follows for OpenCL C.

use super::parser::Parser;
use super::{Declarations, Declared};
use crate::{Layout, Type, limits};

/// A member, as far as it matters to its record's layout.
pub(super) struct Placement {
    /// Its type's layout.
    pub layout: Layout,
    /// Its own `aligned` attribute.
    pub align: Option<u64>,
    pub is_packed: bool,
}

/// How a record is to be laid out.
pub(super) struct Rules {
    pub is_union: bool,
    pub is_packed: bool,
    /// Its `aligned` attribute.
    pub align: Option<u64>,
    /// What `#pragma pack` allows.
    pub max_align: Option<u64>,
}

/// The record's layout and each member's offset; `None` if it is too large.
pub(super) fn lay_out(rules: &Rules, members: &[Placement]) -> Option<(Layout, Vec<u64>)> {
    let (mut size, mut align) = (0_u64, rules.align.unwrap_or(1));
    let mut offsets = Vec::with_capacity(members.len());
    for member in members {
        // `packed` overrides a typedef's alignment but not the member's own; the pragma caps both.
        let natural = if rules.is_packed || member.is_packed { 1 } else { member.layout.align };
        let member_align =
            natural.max(member.align.unwrap_or(1)).min(rules.max_align.unwrap_or(u64::MAX));
        let offset = if rules.is_union { 0 } else { size.next_multiple_of(member_align) };
        offsets.push(offset);
        size = size.max(offset + member.layout.size);
        align = align.max(member_align);
        if size > limits::TYPE_BYTES {
            return None;
        }
    }
    let size = size.next_multiple_of(align);
    Some((Layout { size, align }, offsets))
}

impl Parser<'_> {
    /// A type's layout, with 64-bit pointers; or what it is that has none.
    pub fn layout_of(&self, declared: &Declared) -> Result<Layout, String> {
        let natural = self.natural_layout(&declared.ty)?;
        Ok(Layout { align: declared.align.unwrap_or(natural.align), ..natural })
    }

    fn natural_layout(&self, ty: &Type) -> Result<Layout, String> {
        let interface = self.interface();
        let known = match ty {
            Type::Record(id) => self.scope().records[id.0].layout,
            Type::Pointer(_) => Some(Layout { size: 8, align: 8 }),
            Type::Array(element, length) => {
                let element = self.natural_layout(element)?;
                let size = element.size.checked_mul(*length).filter(|&n| n <= limits::TYPE_BYTES);
                let size = size.ok_or("an array of more than 128 TiB")?;
                Some(Layout { size, ..element })
            }
            _ => interface.size_of(ty).map(|size| Layout { size, align: size }),
        };
        known.ok_or_else(|| match ty {
            Type::Record(id) => {
                let reason = interface.records[id.0].layout.as_ref().err();
                let reason = reason.map_or("", String::as_str);
                crate::diagnostic::excerpt(&format!("a struct with no known layout: {reason}"))
            }
            _ => interface.quoted(ty),
        })
    }

    pub fn holds_pointer(&self, ty: &Type) -> bool {
        match ty.without_arrays() {
            Type::Pointer(_) => true,
            Type::Record(id) => self.interface().records[id.0].is_bundle,
            _ => false,
        }
    }
}

impl Declarations {
    /// Whether the record or enum that a type leads to may be another on a device.
    pub(super) fn is_dependent(&self, ty: &Type) -> bool {
        match ty.innermost() {
            Type::Record(id) => self.records[id.0].device_dependent,
            Type::Enum(id) => self.enums[id.0].device_dependent,
            _ => false,
        }
    }
}
