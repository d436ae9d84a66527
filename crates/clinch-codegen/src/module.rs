//! The generated module as a whole.

use clinch_syntax::{EnumId, RecordId, Type, Unit};
use proc_macro2::TokenStream;
use quote::quote;

use crate::family::counterparts;
use crate::generic::Generic;
use crate::request::Request;
use crate::scope::Scope;
use crate::shared::Shared;
use crate::{bundle, constant, docs, enumeration, load, record};

/// `units` has one for each of the request's instances.
pub fn expand(units: &[&Unit], request: &Request) -> syn::Result<TokenStream> {
    let mut scope = Scope::new(units, request.choices.as_ref());
    let constants = constant::expand(&mut scope);
    let (aliases, types) = (aliases(&scope), types(&scope, request)?);
    let kernels = load::expand(&scope, request);
    let generic = scope.generic.as_ref().map(Generic::expand);

    let Request { attributes, visibility, name, variables, .. } = request;
    let is_documented = attributes.iter().any(|attribute| {
        attribute.path().is_ident("doc") && attribute.meta.require_name_value().is_ok()
    });
    let summary = format!("Bindings for the OpenCL C in {}.", docs::code(&request.path));
    let summary = (!is_documented).then(|| docs::attributes("", &summary));
    Ok(quote! {
        #summary
        #[allow(
            dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals,
            private_interfaces, unreachable_patterns, unreachable_pub, unused_imports,
            clippy::all, clippy::pedantic, clippy::nursery, clippy::undocumented_unsafe_blocks
        )]
        #(#attributes)*
        #visibility mod #name {
            #(const _: &str = ::core::env!(#variables);)*
            #constants
            #generic
            #aliases
            #types
            #kernels
        }
    })
}

fn aliases(scope: &Scope) -> TokenStream {
    let families = counterparts(&scope.families.instances, |instance| {
        instance.interface.typedefs.iter().map(|it| (&it.name, it.ty.clone())).collect()
    });
    let aliases = scope.aliases.iter().filter_map(|(index, name)| {
        let types = families[*index].as_ref().filter(|types| scope.families.agree(types))?;
        let target = match scope.bundle(&types[0]) {
            Some(_) => bundle::field_type(scope, types),
            None => scope.data_type(types),
        }?;
        let generics = scope.generics(types, Some(quote!('a))).used;
        let place = docs::code(&scope.unit.describe(scope.interface.typedefs[*index].location));
        let docs = docs::attributes("", &format!("The typedef at {place}."));
        Some(quote!(#docs pub type #name #generics = #target;))
    });
    aliases.collect()
}

fn types(scope: &Scope, request: &Request) -> syn::Result<TokenStream> {
    let mut shared = Shared::new(scope, &request.substitutes)?;
    let mut items = Vec::new();
    for (index, item) in scope.interface.enums.iter().enumerate() {
        let types = scope.families.of(&Type::Enum(EnumId(index)));
        if let Some((name, types)) = scope.enums[index].as_ref().zip(types) {
            let alias = shared.expand(scope, types, name)?;
            items.push(alias.or_else(|| Some(enumeration::expand(scope, item, types, name))));
        }
    }
    for (index, item) in scope.interface.records.iter().enumerate() {
        let types = scope.families.of(&Type::Record(RecordId(index)));
        if let Some((name, types)) = scope.records[index].as_ref().zip(types) {
            items.push(shared.expand(scope, types, name)?.or_else(|| match item.is_bundle {
                true => bundle::expand(scope, types),
                false => record::expand(scope, item, types, name),
            }));
        }
    }
    items.push(shared.into_module(scope));
    Ok(quote!(#(#items)*))
}
