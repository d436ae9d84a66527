//! Structs and unions of plain data.
//!
//! A member that Rust can hold where the device does is a field. The bytes between fields are
//! fields too, so that the type is `Pod`. Any other member, one of a union or of a packed struct,
//! is copied in and out of the type's bytes by accessors.

mod parts;

use clinch_syntax::{Record, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use self::parts::{Access, Filler, Part, Parts, STACK_LIMIT};
use crate::derive::plain_data_impls;
use crate::docs;
use crate::instance::Instance;
use crate::names::Namespace;
use crate::numeric::number;
use crate::scope::{Generics, Scope};

struct Generator<'a> {
    scope: &'a Scope<'a>,
    record: &'a Record,
    types: &'a [Type],
    name: &'a Ident,
    generics: Generics,
    /// Whether it is over [`STACK_LIMIT`] in any instance.
    is_large: bool,
    parts: Vec<Part<'a>>,
    fillers: Vec<Filler>,
}

/// `record` is the first of the family `types`.
pub fn expand(scope: &Scope, record: &Record, types: &[Type], name: &Ident) -> Option<TokenStream> {
    let mut methods = Namespace::reserving("new boxed into try_into");
    let Parts { parts, fillers } = Parts::of(scope, types, &mut methods)?;
    let is_large = scope.families.each(types, Instance::size).iter().any(|&it| it > STACK_LIMIT);
    let generics = scope.generics(types, None);
    let generator = Generator { scope, record, types, name, generics, is_large, parts, fillers };

    let (definition, constructors) = (generator.definition(), generator.constructors(&mut methods));
    let accessors = generator.parts.iter().map(|part| generator.accessors(part));
    let Generics { declared, used } = &generator.generics;
    let default = (!is_large).then(|| {
        quote! {
            impl #declared ::core::default::Default for #name #used {
                #[inline]
                fn default() -> Self {
                    ::clinch::bytemuck::Zeroable::zeroed()
                }
            }
        }
    });
    let (equality, debug) = (generator.equality(), generator.debug());
    let members =
        generator.parts.iter().map(|it| it.member.description(&it.offset(scope), &it.rust_type));
    let shape = if record.is_union { quote!(Union) } else { quote!(Struct) };
    let plain_data = plain_data_impls(scope, types, name, &quote!(#shape(&[#(#members),*])));
    Some(quote! {
        #definition
        impl #declared #name #used {
            #constructors
            #(#accessors)*
        }
        #default
        #equality
        #debug
        #plain_data
    })
}

impl Generator<'_> {
    fn definition(&self) -> TokenStream {
        let Self { scope, name, generics: Generics { declared, .. }, .. } = self;
        let mut fields = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            if let Access::Field(field) = &part.access {
                let (docs, ty) = (part.member.docs(scope.interface), &part.rust_type);
                fields.push((index + 1, quote!(#docs pub #field: #ty)));
            }
        }
        // `..Default::default()` needs every field to be public.
        let visibility = (!fields.is_empty()).then(|| quote!(#[doc(hidden)] pub));
        for Filler { after, name, ty } in &self.fillers {
            fields.push((*after, quote!(#visibility #name: #ty)));
        }
        fields.sort_by_key(|&(place, _)| place);
        let fields = fields.into_iter().map(|(_, field)| field);

        let aligns = scope.families.each(self.types, Instance::rust_align);
        let either = |mut numbers: Vec<u64>| {
            numbers.dedup();
            Vec::from_iter(numbers.iter().map(u64::to_string)).join(" or ")
        };
        let align = aligns.iter().copied().min().map(number);
        let mut note = format!(
            "The {} at {}: {} bytes, aligned to {}.",
            if self.record.is_union { "union" } else { "struct" },
            docs::code(&scope.unit.describe(self.record.location)),
            either(scope.families.each(self.types, Instance::size)),
            either(aligns),
        );
        if !scope.reached.contains(&self.types[0]) {
            note += "\nNo kernel's parameter reaches it, so loading does not confirm its layout.";
        }
        let docs = docs::attributes(&self.record.doc, &note);
        quote! {
            #docs
            #[derive(Clone, Copy)]
            #[repr(C, align(#align))]
            pub struct #name #declared { #(#fields),* }
        }
    }

    fn constructors(&self, methods: &mut Namespace) -> TokenStream {
        if self.is_large {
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
        for Filler { name, .. } in &self.fillers {
            fields.push(quote!(#name: ::clinch::__private::zeroed()));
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
        let (ty, offset) = (&part.rust_type, part.offset(self.scope));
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
            Access::Methods { .. } => part.member.overlaps && part.is_dense,
            Access::Bytes => true,
        };
        let mut compared: Vec<&Part> = Vec::new();
        let covered = |compared: &[&Part], part| compared.iter().any(|whole| whole.covers(part));
        for part in self.parts.iter().filter(by_bits) {
            if !covered(&compared, part) {
                compared.push(part);
            }
        }
        let values = self.parts.iter().filter(|part| !covered(&compared, part));
        let values = values.filter_map(Part::read).map(|read| quote!(self.#read == #other.#read));
        let bits = compared.iter().map(|part| {
            let end = self.scope.number(part.bytes.iter().map(|bytes| bytes.end));
            let start = part.offset(self.scope);
            quote!(::clinch::__private::same_bytes(self, #other, #start..#end))
        });
        let mut tests: Vec<TokenStream> = values.chain(bits).collect();
        if tests.is_empty() {
            tests.push(quote!({ let _ = #other; true }));
        }
        let (name, Generics { declared, used }) = (self.name, &self.generics);
        quote! {
            impl #declared ::core::cmp::PartialEq for #name #used {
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
        let Generics { declared, used } = &self.generics;
        quote! {
            impl #declared ::core::fmt::Debug for #name #used {
                #[inline]
                fn fmt(&self, #f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::clinch::__private::debug_members(#f, #title, &[#(#fields),*])
                }
            }
        }
    }
}
