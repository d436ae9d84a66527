//! Structs and unions of plain data.
//!
//! A member that Rust can hold where the device does is a field. The bytes between fields are
//! fields too, so that the type is `Pod`. Any other member, one of a union or of a packed struct,
//! is copied in and out of the type's bytes by accessors.

use std::ops::Range;

use clinch_syntax::{Record, RecordId, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::derive::plain_data_impls;
use crate::docs;
use crate::members::{self, Member};
use crate::names::Namespace;
use crate::scope::{Scope, number};

/// No generated function passes a larger value, which could overflow a thread's stack.
const STACK_LIMIT: u64 = 256 * 1024;

/// A member and the way to it.
struct Part<'a> {
    member: Member<'a>,
    rust_type: TokenStream,
    bytes: Range<u64>,
    access: Access,
}

enum Access {
    Field(Ident),
    Methods {
        get: Ident,
        set: Ident,
    },
    /// Not a field, and too large to copy.
    Bytes,
}

struct Generator<'a> {
    scope: &'a Scope<'a>,
    record: &'a Record,
    name: &'a Ident,
    size: u64,
    parts: Vec<Part<'a>>,
    /// The hidden fields that fill the rest: each one's offset, name and length.
    fillers: Vec<(u64, Ident, u64)>,
}

pub fn expand(scope: &Scope, id: RecordId, name: &Ident) -> Option<TokenStream> {
    let ty = Type::Record(id);
    let record = &scope.interface.records[id.0];
    let (size, align) = (scope.size(&ty), scope.rust_align(&ty));
    let mut methods = Namespace::reserving("new boxed into try_into");
    let mut fields = Namespace::default();
    let parts = parts(scope, record, align, &mut fields, &mut methods)?;
    let fillers = fillers(&parts, size, &mut fields);
    let generator = Generator { scope, record, name, size, parts, fillers };

    let definition = generator.definition(align, scope.reached.contains(&ty));
    let constructors = generator.constructors(&mut methods);
    let accessors = generator.parts.iter().map(|part| generator.accessors(part));
    let default = (size <= STACK_LIMIT).then(|| {
        quote! {
            impl ::core::default::Default for #name {
                #[inline]
                fn default() -> Self {
                    ::clinch::bytemuck::Zeroable::zeroed()
                }
            }
        }
    });
    let (equality, debug) = (generator.equality(), generator.debug());
    let members = generator.parts.iter().map(|part| part.member.description(scope));
    let shape = if record.is_union { quote!(Union) } else { quote!(Struct) };
    let plain_data = plain_data_impls(name, size, &quote!(#shape(&[#(#members),*])));
    Some(quote! {
        #definition
        impl #name {
            #constructors
            #(#accessors)*
        }
        #default
        #equality
        #debug
        #plain_data
    })
}

fn parts<'a>(
    scope: &Scope<'a>,
    record: &'a Record,
    align: u64,
    fields: &mut Namespace,
    methods: &mut Namespace,
) -> Option<Vec<Part<'a>>> {
    let members = members::flatten(record, scope.interface);
    let is_packed = members.iter().filter(|member| !member.overlaps).any(|member| {
        let needed = scope.rust_align(member.ty);
        needed > align || member.offset % needed != 0
    });
    let is_field = |member: &Member| !is_packed && !member.overlaps;
    let names = |of_fields| {
        let chosen = members.iter().filter(move |member| is_field(member) == of_fields);
        chosen.map(|member| member.name)
    };
    let mut field_names = fields.claim_all(names(true)).into_iter();
    let mut getters = methods.claim_all(names(false)).into_iter();
    let mut parts = Vec::new();
    for member in members {
        let size = scope.size(member.ty);
        let access = if is_field(&member) {
            Access::Field(field_names.next()?)
        } else {
            let get = getters.next()?;
            let set = methods.claim(&format!("set_{}", member.name));
            if size <= STACK_LIMIT { Access::Methods { get, set } } else { Access::Bytes }
        };
        parts.push(Part {
            rust_type: scope.data_type(member.ty)?,
            bytes: member.offset..member.offset + size,
            member,
            access,
        });
    }
    Some(parts)
}

fn fillers(parts: &[Part], size: u64, fields: &mut Namespace) -> Vec<(u64, Ident, u64)> {
    let occupied = parts.iter().filter(|part| matches!(part.access, Access::Field(_)));
    let mut fillers = Vec::new();
    let mut end = 0;
    for next in occupied.map(|part| part.bytes.clone()).chain(Some(size..size)) {
        if next.start > end {
            fillers.push((end, fields.claim(&format!("_pad{}", fillers.len())), next.start - end));
        }
        end = next.end;
    }
    fillers
}

impl Generator<'_> {
    fn definition(&self, align: u64, is_confirmed: bool) -> TokenStream {
        let mut fields: Vec<(u64, TokenStream)> = Vec::new();
        for part in &self.parts {
            if let Access::Field(field) = &part.access {
                let (docs, ty) = (part.member.docs(self.scope.interface), &part.rust_type);
                fields.push((part.bytes.start, quote!(#docs pub #field: #ty)));
            }
        }
        // `..Default::default()` needs every field to be public.
        let visibility = (!fields.is_empty()).then(|| quote!(#[doc(hidden)] pub));
        for (offset, field, len) in &self.fillers {
            let len = number(*len);
            fields.push((*offset, quote!(#visibility #field: [u8; #len])));
        }
        fields.sort_by_key(|&(offset, _)| offset);
        let fields = fields.into_iter().map(|(_, field)| field);

        let mut note = format!(
            "The {} at {}: {} bytes, aligned to {align}.",
            if self.record.is_union { "union" } else { "struct" },
            docs::code(&self.scope.unit.describe(self.record.location)),
            self.size,
        );
        if !is_confirmed {
            note += "\nNo kernel's parameter reaches it, so loading does not confirm its layout.";
        }
        let (docs, name, align) =
            (docs::attributes(&self.record.doc, &note), self.name, number(align));
        quote! {
            #docs
            #[derive(Clone, Copy)]
            #[repr(C, align(#align))]
            pub struct #name { #(#fields),* }
        }
    }

    fn constructors(&self, methods: &mut Namespace) -> TokenStream {
        if self.size > STACK_LIMIT {
            return quote! {
                /// A value of all zeros, built on the heap: it is too large for the stack.
                #[must_use]
                pub fn boxed() -> ::clinch::__private::Box<Self> {
                    ::clinch::bytemuck::zeroed_box()
                }
            };
        }
        if !self.record.is_union {
            let parts: Vec<&Part> = self.parts.iter().filter(|p| p.member.initialized).collect();
            let function = self.constructor(&quote::format_ident!("new"), &parts);
            return quote! {
                /// A value with these members, in the order of their declaration, and zero padding.
                #function
            };
        }
        let functions = self.parts.iter().map(|part| {
            let name = methods.claim(&format!("from_{}", part.member.name));
            let function = self.constructor(&name, &[part]);
            quote! {
                /// A union that holds this member, with zero in all other bytes.
                #function
            }
        });
        functions.collect()
    }

    /// A function that takes `parts` and zeroes the rest.
    fn constructor(&self, name: &Ident, parts: &[&Part]) -> TokenStream {
        let mut locals = self.scope.locals();
        let arguments = locals.claim_all(parts.iter().map(|part| part.member.name));
        let types = parts.iter().map(|part| &part.rust_type);
        let signature = quote!(fn #name(#(#arguments: #types),*) -> Self);
        let this = locals.claim("this");
        let (mut fields, mut calls) = (Vec::new(), Vec::new());
        for (part, argument) in parts.iter().zip(&arguments) {
            match &part.access {
                Access::Field(field) if field == argument => fields.push(quote!(#field)),
                Access::Field(field) => fields.push(quote!(#field: #argument)),
                Access::Methods { set, .. } => calls.push(quote!(#this.#set(#argument);)),
                Access::Bytes => {}
            }
        }
        for (_, field, len) in &self.fillers {
            let len = number(*len);
            fields.push(quote!(#field: [0; #len]));
        }
        let value = quote!(Self { #(#fields),* });
        if calls.is_empty() {
            quote!(#[inline] #[must_use] pub const #signature { #value })
        } else {
            quote!(#[inline] #[must_use] pub #signature { let mut #this = #value; #(#calls)* #this })
        }
    }

    fn accessors(&self, part: &Part) -> Option<TokenStream> {
        let Access::Methods { get, set } = &part.access else {
            return None;
        };
        let (ty, offset) = (&part.rust_type, number(part.bytes.start));
        let getter_docs = part.member.docs(self.scope.interface);
        let setter_docs = docs::attributes("", &format!("Sets {}.", docs::code(part.member.name)));
        let value = self.scope.locals().claim("value");
        Some(quote! {
            #getter_docs
            #[inline]
            #[must_use]
            pub fn #get(&self) -> #ty {
                ::clinch::__private::read_member(self, #offset)
            }
            #setter_docs
            #[inline]
            pub fn #set(&mut self, #value: #ty) {
                ::clinch::__private::write_member(self, #offset, &#value);
            }
        })
    }

    /// Members are compared by value. A union's are compared by their bits, as nothing says which
    /// is meant, unless that would take in padding.
    fn equality(&self) -> TokenStream {
        let other = self.scope.locals().claim("other");
        let by_bits = |part: &&Part| match part.access {
            Access::Field(_) => false,
            Access::Methods { .. } => part.member.overlaps && self.scope.is_dense(part.member.ty),
            Access::Bytes => true,
        };
        let mut ranges: Vec<&Range<u64>> = Vec::new();
        let covered = |ranges: &[&Range<u64>], part: &Part| {
            ranges.iter().any(|r| r.start <= part.bytes.start && part.bytes.end <= r.end)
        };
        for part in self.parts.iter().filter(by_bits) {
            if !covered(&ranges, part) {
                ranges.push(&part.bytes);
            }
        }
        let values = self.parts.iter().filter(|part| !covered(&ranges, part));
        let values = values.filter_map(Part::read).map(|read| quote!(self.#read == #other.#read));
        let bits = ranges.iter().map(|range| {
            let (start, end) = (number(range.start), number(range.end));
            quote!(::clinch::__private::same_bytes(self, #other, #start..#end))
        });
        let mut tests: Vec<TokenStream> = values.chain(bits).collect();
        if tests.is_empty() {
            tests.push(quote!({ let _ = #other; true }));
        }
        let name = self.name;
        quote! {
            impl ::core::cmp::PartialEq for #name {
                #[inline]
                fn eq(&self, #other: &Self) -> bool {
                    #(#tests)&&*
                }
            }
        }
    }

    fn debug(&self) -> TokenStream {
        let (name, f) = (self.name, self.scope.locals().claim("f"));
        let title = syn::ext::IdentExt::unraw(name).to_string();
        let fields = self.parts.iter().filter_map(|part| {
            let (label, read) = (part.member.name, part.read()?);
            Some(quote!((#label, &self.#read)))
        });
        quote! {
            impl ::core::fmt::Debug for #name {
                #[inline]
                fn fmt(&self, #f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::clinch::__private::debug_members(#f, #title, &[#(#fields),*])
                }
            }
        }
    }
}

impl Part<'_> {
    /// What follows `self.` to read it.
    fn read(&self) -> Option<TokenStream> {
        match &self.access {
            Access::Field(field) => Some(quote!(#field)),
            Access::Methods { get, .. } => Some(quote!(#get())),
            Access::Bytes => None,
        }
    }
}
