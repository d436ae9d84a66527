//! The `use` option: a Rust type from elsewhere in place of a generated one.

use std::collections::HashMap;

use clinch_syntax::{EnumId, RecordId, Type};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Result};

use crate::request::Substitute;
use crate::scope::{Scope, number};
use crate::{docs, members};

/// The substitutes by the type that each replaces.
pub struct Shared<'a> {
    by_type: HashMap<Type, &'a Substitute>,
    /// Aliases for the module `__shared`, in which paths mean what they do at the macro's call.
    resolved: Vec<TokenStream>,
}

impl<'a> Shared<'a> {
    pub fn new(scope: &Scope, substitutes: &'a [Substitute]) -> Result<Self> {
        let replaceable = replaceable(scope);
        let mut by_type = HashMap::new();
        for substitute in substitutes {
            let name = &substitute.name;
            let Some((_, ty)) = replaceable.iter().find(|(known, _)| known == name) else {
                let mut known: Vec<String> = replaceable.iter().map(|r| docs::code(r.0)).collect();
                known.sort();
                known.dedup();
                let list = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                let message =
                    format!("the file has no struct, union or enum `{name}`; it has {list}");
                return Err(Error::new(substitute.span, message));
            };
            if by_type.insert(ty.clone(), substitute).is_some() {
                let message = format!("`{name}` is given a Rust type twice: keep one");
                return Err(Error::new(substitute.span, message));
            }
        }
        Ok(Self { by_type, resolved: Vec::new() })
    }

    /// The alias and the layout check that take the place of `ty`'s definition, if it is replaced.
    pub fn expand(&mut self, scope: &Scope, ty: &Type, name: &Ident) -> Option<TokenStream> {
        let substitute = self.by_type.get(ty)?;
        let mut target = substitute.ty.to_token_stream();
        let written = target.to_string().replace(" :: ", "::");
        if written.starts_with("super::") {
            target = quote!(super::super::#target);
        }
        // A bundle has no layout: each launch takes it apart, field by field, with types checked.
        let (lifetime, check) = match scope.bundle(ty) {
            Some(_) => (scope.borrows(ty).then(|| quote!(<'a>)), None),
            None => (None, Some(layout_check(scope, ty, name, substitute, &written))),
        };
        let hidden = quote::format_ident!("__{}", self.resolved.len());
        self.resolved.push(quote!(pub type #hidden #lifetime = #target #lifetime;));
        let docs = docs::attributes("", &format!("Shared with {}.", docs::code(&written)));
        Some(quote! {
            #docs
            pub type #name #lifetime = __shared::#hidden #lifetime;
            #check
        })
    }

    pub fn into_module(self) -> Option<TokenStream> {
        let resolved = self.resolved;
        (!resolved.is_empty()).then(|| {
            quote! {
                mod __shared {
                    use super::super::*;
                    #(#resolved)*
                }
            }
        })
    }
}

/// Every C name of a generated struct, union or enum, typedef names first.
fn replaceable<'a>(scope: &Scope<'a>) -> Vec<(&'a str, Type)> {
    let interface = scope.interface;
    let typedefs = interface.typedefs.iter().map(|t| (t.name.as_str(), t.ty.clone()));
    let records = (interface.records.iter().enumerate())
        .map(|(index, record)| (record.name.as_str(), Type::Record(RecordId(index))));
    let enums = (interface.enums.iter().enumerate())
        .map(|(index, item)| (item.name.as_str(), Type::Enum(EnumId(index))));
    let is_generated = |(_, ty): &(&str, Type)| match ty {
        Type::Record(id) => scope.records[id.0].is_some(),
        Type::Enum(id) => scope.enums[id.0].is_some(),
        _ => false,
    };
    typedefs.chain(records).chain(enums).filter(is_generated).collect()
}

fn layout_check(
    scope: &Scope,
    ty: &Type,
    name: &Ident,
    substitute: &Substitute,
    written: &str,
) -> TokenStream {
    let (size, align) = (scope.size(ty), scope.rust_align(ty));
    let (size_literal, align_literal) = (number(size), number(align));
    let info = quote!(<#name as ::clinch::Element>::TYPE);
    let mut conditions = vec![
        (quote!(::core::mem::size_of::<#name>() == #size_literal), format!("be {size} bytes")),
        (
            quote!(::core::mem::align_of::<#name>() <= #align_literal),
            format!("be aligned to at most {align} bytes"),
        ),
    ];
    match ty {
        Type::Record(id) => {
            for member in members::flatten(&scope.interface.records[id.0], scope.interface) {
                let (description, ty) =
                    (member.description(scope), scope.interface.type_name(member.ty));
                let need =
                    format!("have the `{ty}` field `{}` at byte {}", member.name, member.offset);
                conditions.push((quote!(#info.has_field(#description)), need));
            }
        }
        _ => conditions.push((
            quote!(#info.stands_for_enum()),
            "be a generated enum or an integer".to_owned(),
        )),
    }
    let assertions = conditions.into_iter().map(|(condition, need)| {
        let message = format!(
            "`{written}` cannot be used for the kernels' `{}`: it must {need}",
            substitute.name
        );
        quote_spanned!(substitute.span=> ::core::assert!(#condition, "{}", #message);)
    });
    quote!(const _: () = { #(#assertions)* };)
}
