//! Numeric macros, and the constants of enums that have no name.

use clinch_syntax::{Constant, Interface, Number, Scalar};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::docs;
use crate::family::{all_equal, counterparts};
use crate::numeric::{Numeric, number};
use crate::scope::Scope;

/// Takes the constants' names in `scope`, so it runs before any function is generated. One that
/// differs between instances belongs to the module's trait.
pub fn expand(scope: &mut Scope) -> TokenStream {
    let families = counterparts(&scope.families.instances, |instance| {
        constants(instance.interface).map(|it| (it.name.clone(), it)).collect()
    });
    let families = Vec::from_iter(families.into_iter().flatten());
    let idents = scope.values.claim_all(families.iter().map(|family| &family[0].name));
    let mut items = TokenStream::new();
    for (family, ident) in families.iter().zip(idents) {
        let fallback = format!("{} in the OpenCL C source.", docs::code(&family[0].name));
        let docs = docs::comment_or(&family[0].doc, &fallback);
        let types = Vec::from_iter(family.iter().map(|it| Numeric::from(it.scalar)));
        let (ty, values) = (scope.numeric(&types), Vec::from_iter(family.iter().map(value)));
        let is_one = || all_equal(&Vec::from_iter(values.iter().map(ToString::to_string)));
        match scope.generic.as_ref().filter(|_| !all_equal(&types) || !is_one()) {
            Some(generic) => generic.constant(&docs, ident, &ty, &values),
            None => {
                let value = &values[0];
                items.extend(quote!(#docs pub const #ident: #ty = #value;));
            }
        }
    }
    items
}

fn constants(interface: &Interface) -> impl Iterator<Item = Constant> {
    let nameless = interface.enums.iter().filter(|item| item.name.is_empty());
    let variants = nameless.flat_map(|item| {
        item.variants.iter().map(|(name, value)| Constant {
            name: name.clone(),
            scalar: if i32::try_from(*value).is_ok() { Scalar::Int } else { item.repr },
            value: Number::Integer(*value),
            doc: item.doc.clone(),
        })
    });
    interface.constants.iter().cloned().chain(variants)
}

fn value(constant: &Constant) -> TokenStream {
    let ty = Numeric::from(constant.scalar);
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
