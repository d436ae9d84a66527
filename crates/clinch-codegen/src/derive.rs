//! Implementations of `clinch::Element`: derived for a user's struct, and for generated types.

use clinch_syntax::Type;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Member, Result};

use crate::numeric::number;
use crate::scope::{Generics, Scope};

/// `Zeroable`, `Pod` and `Element` for a generated type, whose `Pod` fields add up to its size.
pub fn plain_data_impls(
    scope: &Scope,
    types: &[Type],
    name: &Ident,
    shape: &TokenStream,
) -> TokenStream {
    let (description, concrete) = (description(name, shape), scope.concrete(types, name));
    let sizes = scope.families.each(types, |instance, ty| number(instance.size(ty)));
    let Generics { declared, used } = scope.generics(types, None);
    quote! {
        // The assertion shows that the fields fill the type, which is what `Pod` needs.
        #(const _: () = ::core::assert!(::core::mem::size_of::<#concrete>() == #sizes);)*
        unsafe impl #declared ::clinch::bytemuck::Zeroable for #name #used {}
        unsafe impl #declared ::clinch::bytemuck::Pod for #name #used {}
        unsafe impl #declared ::clinch::Element for #name #used {
            const TYPE: &'static ::clinch::__private::Type = #description;
        }
    }
}

fn description(name: &Ident, shape: &TokenStream) -> TokenStream {
    let name = name.unraw().to_string();
    quote! {
        &::clinch::__private::Type::new(
            #name,
            ::core::mem::size_of::<Self>(),
            ::clinch::__private::Shape::#shape,
        )
    }
}

pub fn expand(mut input: DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        let message = "`Element` can be derived only for a struct: for an enum or a union, use \
                       the type that `kernels!` generates";
        return Err(Error::new(input.ident.span(), message));
    };
    let type_of = |ty: &syn::Type| quote_spanned!(ty.span()=> <#ty as ::clinch::Element>::TYPE);
    let description = match data.fields.iter().next() {
        Some(only) if data.fields.len() == 1 && is_transparent(&input) => type_of(&only.ty),
        _ => {
            let members = data.fields.members().zip(&data.fields).map(|(member, field)| {
                let name = match &member {
                    Member::Named(name) => name.unraw().to_string(),
                    Member::Unnamed(position) => position.index.to_string(),
                };
                let ty = type_of(&field.ty);
                quote!(::clinch::__private::Field::new(#name, ::core::mem::offset_of!(Self, #member), #ty))
            });
            description(&input.ident, &quote!(Struct(&[#(#members),*])))
        }
    };
    if !input.generics.params.is_empty() {
        let bounds = &mut input.generics.make_where_clause().predicates;
        bounds.push(syn::parse_quote!(Self: ::clinch::bytemuck::Pod));
        for syn::Field { ty, .. } in &data.fields {
            bounds.push(syn::parse_quote!(#ty: ::clinch::Element));
        }
    }
    let name = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #parameters ::clinch::Element for #name #arguments #bounds {
            const TYPE: &'static ::clinch::__private::Type = #description;
        }
    })
}

fn is_transparent(input: &DeriveInput) -> bool {
    input.attrs.iter().any(|attribute| {
        attribute.path().is_ident("repr")
            && attribute.parse_args::<Ident>().is_ok_and(|repr| repr == "transparent")
    })
}
