//! Numeric macros, and the constants of enums that have no name.

use clinch_syntax::{Constant, Number, Scalar};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::docs;
use crate::scope::{Scope, number, scalar_type};

/// Takes the constants' names in `scope`, so it runs before any function is generated.
pub fn expand(scope: &mut Scope) -> TokenStream {
    let nameless = scope.interface.enums.iter().filter(|item| item.name.is_empty());
    let variants: Vec<Constant> = nameless
        .flat_map(|item| {
            item.variants.iter().map(|(name, value)| Constant {
                name: name.clone(),
                scalar: if i32::try_from(*value).is_ok() { Scalar::Int } else { item.repr },
                value: Number::Integer(*value),
                doc: item.doc.clone(),
            })
        })
        .collect();
    let constants = || scope.interface.constants.iter().chain(&variants);
    let idents = scope.values.claim_all(constants().map(|constant| &constant.name));
    let items = constants().zip(idents).map(|(constant, ident)| {
        let fallback = format!("{} in the OpenCL C source.", docs::code(&constant.name));
        let docs = docs::comment_or(&constant.doc, &fallback);
        let (ty, value) = (scalar_type(constant.scalar), value(constant));
        quote!(#docs pub const #ident: #ty = #value;)
    });
    items.collect()
}

fn value(constant: &Constant) -> TokenStream {
    let ty = scalar_type(constant.scalar);
    let literal = match (constant.value, constant.scalar) {
        (Number::Integer(value), Scalar::Bool) => {
            let value = number(value);
            return quote!(#ty(#value));
        }
        (Number::Integer(value), _) => number(value),
        (Number::Float(value), scalar) => {
            let value = if scalar == Scalar::Double { value } else { f64::from(value as f32) };
            match value {
                f64::INFINITY => return quote!(#ty::INFINITY),
                f64::NEG_INFINITY => return quote!(#ty::NEG_INFINITY),
                _ if value.is_nan() => return quote!(#ty::NAN),
                _ if scalar == Scalar::Double => Literal::f64_unsuffixed(value),
                _ => Literal::f32_unsuffixed(value as f32),
            }
        }
    };
    match constant.scalar {
        Scalar::Half => quote!(#ty::from_f32_const(#literal)),
        _ => quote!(#literal),
    }
}
