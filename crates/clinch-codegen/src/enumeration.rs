//! Enums, as open newtypes: a device may write any value, which a Rust enum cannot hold.

use std::collections::HashSet;

use clinch_syntax::{Enum, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use crate::derive::plain_data_impls;
use crate::docs;
use crate::names::Namespace;
use crate::numeric::{Numeric, number};
use crate::scope::Scope;

pub fn expand(scope: &Scope, item: &Enum, types: &[Type], name: &Ident) -> TokenStream {
    let repr = Numeric::from(item.repr);
    let place = docs::code(&scope.unit.describe(item.location));
    let note = format!("The enum at {place}. It can hold any value, not only those named here.");
    let docs = docs::attributes(&item.doc, &note);

    let idents = Namespace::default().claim_all(item.variants.iter().map(|(name, _)| name));
    let constants = item.variants.iter().zip(idents).map(|((_, value), ident)| {
        let (docs, value) = (docs::attributes("", &format!("The value {value}.")), number(*value));
        quote!(#docs pub const #ident: Self = Self(#value);)
    });

    let mut locals = scope.locals();
    let (f, value) = (locals.claim("f"), locals.claim("value"));
    let mut seen = HashSet::new();
    let arms = item.variants.iter().filter(|(_, value)| seen.insert(*value));
    let arms = arms.map(|(label, value)| {
        let value = number(*value);
        quote!(#value => #f.write_str(#label),)
    });
    let title = name.unraw().to_string();
    let shape = quote!(Enum(<#repr as ::clinch::Element>::TYPE, &[]));
    let plain_data = plain_data_impls(scope, types, name, &shape);
    quote! {
        #docs
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct #name(#[doc = " The number that the device sees."] pub #repr);
        impl #name {
            #(#constants)*
        }
        impl ::core::convert::From<#repr> for #name {
            #[inline]
            fn from(#value: #repr) -> Self {
                Self(#value)
            }
        }
        impl ::core::convert::From<#name> for #repr {
            #[inline]
            fn from(#value: #name) -> Self {
                #value.0
            }
        }
        impl ::core::fmt::Debug for #name {
            #[inline]
            fn fmt(&self, #f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self.0 {
                    #(#arms)*
                    #value => #f.debug_tuple(#title).field(&#value).finish(),
                }
            }
        }
        #plain_data
    }
}
