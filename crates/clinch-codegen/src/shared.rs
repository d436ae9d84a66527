//! The `use` option: a Rust type from elsewhere in place of a generated one.

use std::collections::HashMap;

use clinch_syntax::{EnumId, RecordId, Type};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Result};

use crate::docs;
use crate::numeric::number;
use crate::request::Substitute;
use crate::scope::Scope;

/// The substitutes by the type that each replaces.
pub struct Shared<'a> {
    by_type: HashMap<Type, &'a Substitute>,
    /// Aliases for the module `__shared`, in which paths mean what they do at the macro's call.
    resolved: Vec<TokenStream>,
    /// The traits of the modules whose generic types are used.
    supertraits: Vec<TokenStream>,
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
        Ok(Self { by_type, resolved: Vec::new(), supertraits: Vec::new() })
    }

    /// The alias and the layout check that take the place of a family's definition, if it is replaced.
    pub fn expand(
        &mut self,
        scope: &Scope,
        types: &[Type],
        name: &Ident,
    ) -> Result<Option<TokenStream>> {
        let Some(substitute) = self.by_type.get(&types[0]) else { return Ok(None) };
        let target = substitute.ty.to_token_stream();
        let written = target.to_string().replace(" :: ", "::");
        let outward = written.starts_with("super::").then(|| quote!(super::super::));
        if let Some(generic) = scope.generic.as_ref().filter(|_| scope.families.vary(types)) {
            let (module, name) = (module_of(substitute, &generic.choices.name)?, &generic.name);
            self.supertraits.push(quote!(#outward #module #name));
        }
        // A bundle has no layout: each launch takes it apart, field by field, with types checked.
        let checks = scope
            .bundle(&types[0])
            .is_none()
            .then(|| layout_checks(scope, types, name, substitute, &written));
        let generics = scope.generics(types, Some(quote!('a))).used;
        let hidden = quote::format_ident!("__{}", self.resolved.len());
        self.resolved.push(quote!(pub type #hidden #generics = #outward #target #generics;));
        let docs = docs::attributes("", &format!("Shared with {}.", docs::code(&written)));
        Ok(Some(quote! {
            #docs
            pub type #name #generics = __shared::#hidden #generics;
            #checks
        }))
    }

    /// In a generic module it also has `Sealed`, which keeps other types out of the module's trait.
    pub fn into_module(self, scope: &Scope) -> Option<TokenStream> {
        let Self { resolved, supertraits, .. } = self;
        let sealed = scope.generic.as_ref().map(|_| quote!(pub trait Sealed: #(#supertraits)+* {}));
        (!resolved.is_empty() || sealed.is_some()).then(|| {
            quote! {
                mod __shared {
                    use super::super::*;
                    #(#resolved)*
                    #sealed
                }
            }
        })
    }
}

/// The path of the module that a generic substitute is in, with its last `::`.
fn module_of(substitute: &Substitute, macro_name: &str) -> Result<TokenStream> {
    match &substitute.ty {
        syn::Type::Path(syn::TypePath { qself: None, path, .. })
            if path.segments.len() > 1 && path.segments.iter().all(|it| it.arguments.is_none()) =>
        {
            let (start, parents) =
                (path.leading_colon, path.segments.iter().take(path.segments.len() - 1));
            Ok(quote!(#start #(#parents::)*))
        }
        _ => Err(Error::new(
            substitute.span,
            format!(
                "`{0}` depends on `{macro_name}`, so it can only be shared with another module that is \
                 generic over that: write `{0} = other::{0}`",
                substitute.name
            ),
        )),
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

/// Assertions for each instance in which the family has a Rust type of its own.
fn layout_checks(
    scope: &Scope,
    types: &[Type],
    name: &Ident,
    substitute: &Substitute,
    written: &str,
) -> TokenStream {
    let concrete = scope.concrete(types, name);
    let conditions =
        concrete.iter().enumerate().flat_map(|(at, name)| conditions(scope, types, at, name));
    let assertions = conditions.map(|(condition, need)| {
        let message = format!(
            "`{written}` cannot be used for the kernels' `{}`: it must {need}",
            substitute.name
        );
        quote_spanned!(substitute.span=> ::core::assert!(#condition, "{}", #message);)
    });
    quote!(const _: () = { #(#assertions)* };)
}

/// What the Rust type `name` must have to stand for the family in instance `at`, each also in words.
fn conditions(
    scope: &Scope,
    types: &[Type],
    at: usize,
    name: &TokenStream,
) -> Vec<(TokenStream, String)> {
    let (instance, ty) = (&scope.families.instances[at], &types[at]);
    let (size, align) = (instance.size(ty), instance.rust_align(ty));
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
        Type::Record(_) => {
            for member in scope.families.members(types) {
                let Some(rust_type) = scope.data_type(&member.types) else { continue };
                let rust_type =
                    scope.generic.iter().fold(rust_type, |ty, it| it.in_instance(ty, at));
                let (offset, ty) =
                    (member.offsets[at], instance.interface.type_name(&member.types[at]));
                let description = member.first.description(&scope.number([offset]), &rust_type);
                let need =
                    format!("have the `{ty}` field `{}` at byte {offset}", member.first.name);
                conditions.push((quote!(#info.has_field(#description)), need));
            }
        }
        _ => conditions.push((
            quote!(#info.stands_for_enum()),
            "be a generated enum or an integer".to_owned(),
        )),
    }
    conditions
}
