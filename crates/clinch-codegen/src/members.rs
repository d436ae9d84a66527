//! A record's members as C code sees them, with anonymous structs and unions opened up.

use clinch_syntax::{Interface, Record, Type};
use proc_macro2::TokenStream;
use quote::quote;

use crate::docs;

/// One named member.
pub struct Member<'a> {
    pub name: &'a str,
    pub ty: &'a Type,
    /// Bytes from the start of the outermost record.
    pub offset: u64,
    pub comment: &'a str,
    /// Whether it is part of a union, and so shares its bytes.
    pub overlaps: bool,
    /// Whether a C initializer list sets it: of a union, only the first member is set.
    pub initialized: bool,
}

pub fn flatten<'a>(record: &'a Record, interface: &'a Interface) -> Vec<Member<'a>> {
    let mut members = Vec::new();
    for (index, field) in record.fields.iter().enumerate() {
        let inner = match (&field.name, &field.ty) {
            (Some(name), ty) => vec![Member {
                name,
                ty,
                offset: 0,
                comment: &field.doc,
                overlaps: false,
                initialized: true,
            }],
            (None, Type::Record(id)) => flatten(&interface.records[id.0], interface),
            (None, _) => continue,
        };
        members.extend(inner.into_iter().map(|member| Member {
            offset: field.offset + member.offset,
            overlaps: member.overlaps || record.is_union,
            initialized: member.initialized && (index == 0 || !record.is_union),
            ..member
        }));
    }
    members
}

impl Member<'_> {
    /// Its comment, or else its C type.
    pub fn docs(&self, interface: &Interface) -> TokenStream {
        let ty = docs::code(&interface.type_name(self.ty));
        docs::comment_or(self.comment, &format!("{ty} in OpenCL C."))
    }

    /// The `clinch::__private::Field` that describes it, given its offset and its Rust type.
    pub fn description(&self, offset: &TokenStream, ty: &TokenStream) -> TokenStream {
        let name = self.name;
        quote!(::clinch::__private::Field::new(#name, #offset, <#ty as ::clinch::Element>::TYPE))
    }
}
