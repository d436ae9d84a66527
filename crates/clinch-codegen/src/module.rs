//! The generated module as a whole.

use std::path::Path;

use clinch_syntax::{EnumId, RecordId, Type, Unit};
use proc_macro2::TokenStream;
use quote::quote;

use crate::request::Request;
use crate::scope::Scope;
use crate::shared::Shared;
use crate::{bundle, constant, docs, enumeration, kernel, record};

pub fn expand(unit: &Unit, request: &Request) -> syn::Result<TokenStream> {
    let mut scope = Scope::new(unit);
    let constants = constant::expand(&mut scope);
    let types = types(&scope, request)?;
    let kernels = kernels(&scope, request);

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
            #types
            #kernels
        }
    })
}

fn types(scope: &Scope, request: &Request) -> syn::Result<TokenStream> {
    let mut shared = Shared::new(scope, &request.substitutes)?;
    let mut items = Vec::new();
    for (index, name) in &scope.aliases {
        let typedef = &scope.interface.typedefs[*index];
        let target = match scope.bundle(&typedef.ty) {
            Some(_) => bundle::field_type(scope, &typedef.ty),
            None => scope.data_type(&typedef.ty),
        };
        let lifetime = scope.borrows(&typedef.ty).then(|| quote!(<'a>));
        let place = docs::code(&scope.unit.describe(typedef.location));
        let docs = docs::attributes("", &format!("The typedef at {place}."));
        items.push(target.map(|target| quote!(#docs pub type #name #lifetime = #target;)));
    }
    for (index, item) in scope.interface.enums.iter().enumerate() {
        if let Some(name) = &scope.enums[index] {
            let alias = shared.expand(scope, &Type::Enum(EnumId(index)), name);
            items.push(alias.or_else(|| Some(enumeration::expand(scope, item, name))));
        }
    }
    for (index, item) in scope.interface.records.iter().enumerate() {
        if let Some(name) = &scope.records[index] {
            let ty = Type::Record(RecordId(index));
            items.push(shared.expand(scope, &ty, name).or_else(|| {
                if item.is_bundle {
                    bundle::expand(scope, &ty)
                } else {
                    record::expand(scope, RecordId(index), name)
                }
            }));
        }
    }
    items.push(shared.into_module());
    Ok(quote!(#(#items)*))
}

/// `Kernels`, and the functions that load it.
fn kernels(scope: &Scope, request: &Request) -> TokenStream {
    let kernel::Methods { methods, refusals, bound } = kernel::expand(scope);
    let refusals = (!refusals.is_empty()).then(|| quote!(mod __unbindable { #(#refusals)* }));
    let embedded = embedded(scope.unit, request, &bound);
    let mut locals = scope.locals();
    let [device, options, queue, module] =
        ["device", "options", "queue", "module"].map(|name| locals.claim(name));
    let errors = "\n# Errors\n\n\
        Fails if the device's compiler refuses the source, or if it sees another signature or\n\
        layout than these bindings have.";
    let safety = "\n\n# Safety\n\n\
        Every launch through the returned value that passes clinch's checks must stay in bounds,\n\
        be aligned, and write nothing through `const`. Each method lists what is checked.";
    let (notes, errors) =
        (docs::attributes("", &format!("{errors}{safety}")), docs::attributes("", errors));
    quote! {
        /// Builds the kernels for a device, so that no launch can leave its memory.
        ///
        /// A fault that is certain is refused at the launch. Any other is an error of the kind
        /// `Fault` from the next wait, or from a read of what the launch could write.
        #errors
        pub fn load_checked(#device: &::clinch::Device) -> ::clinch::Result<Kernels> {
            load_checked_with(#device, &::clinch::BuildOptions::new())
        }

        /// As [`load_checked()`], with options on top of those given to `kernels!`.
        #errors
        pub fn load_checked_with(
            #device: &::clinch::Device,
            #options: &::clinch::BuildOptions,
        ) -> ::clinch::Result<Kernels> {
            let #module = ::clinch::__private::Module::load_checked(#device, Kernels::__EMBEDDED, #options)?;
            ::core::result::Result::Ok(Kernels { module: #module })
        }

        /// Builds the kernels for a device, to run as they are written.
        #notes
        pub unsafe fn load(#device: &::clinch::Device) -> ::clinch::Result<Kernels> {
            unsafe { load_with(#device, &::clinch::BuildOptions::new()) }
        }

        /// As [`load()`], with options on top of those given to `kernels!`.
        #notes
        pub unsafe fn load_with(
            #device: &::clinch::Device,
            #options: &::clinch::BuildOptions,
        ) -> ::clinch::Result<Kernels> {
            let #module = unsafe { ::clinch::__private::Module::load(#device, Kernels::__EMBEDDED, #options) }?;
            ::core::result::Result::Ok(Kernels { module: #module })
        }

        /// The kernels, built for one device by [`load_checked()`] or [`load()`]. Each method queues a launch.
        #[derive(Clone, Debug)]
        pub struct Kernels {
            module: ::clinch::__private::Module,
        }

        impl Kernels {
            const __EMBEDDED: &'static ::clinch::__private::Embedded = {
                static EMBEDDED: ::clinch::__private::Embedded = #embedded;
                &EMBEDDED
            };

            /// The same kernels, launching on another of the device's queues.
            #[inline]
            #[must_use]
            pub fn on(&self, #queue: &::clinch::Queue) -> Self {
                Self { module: self.module.on(#queue) }
            }

            #(#methods)*
        }

        impl ::core::convert::AsRef<::clinch::Program> for Kernels {
            #[inline]
            fn as_ref(&self) -> &::clinch::Program {
                self.module.program()
            }
        }

        #refusals
    }
}

/// The sources and options, for `load` to read again. Including each file also makes cargo
/// rebuild the crate when one is edited.
fn embedded(unit: &Unit, request: &Request, kernels: &[TokenStream]) -> TokenStream {
    let file = |path: &Path| {
        let name = path.to_string_lossy();
        let location = if path.is_absolute() {
            quote!(#name)
        } else {
            quote!(::core::concat!(::core::env!("CARGO_MANIFEST_DIR"), "/", #name))
        };
        quote!((#name, ::core::include_bytes!(#location)))
    };
    let pairs = |pairs: &[(String, String)]| {
        let pairs = pairs.iter().map(|(key, value)| quote!((#key, #value)));
        quote!(&[#(#pairs),*])
    };
    let Request { path, options, .. } = request;
    let files = unit.paths().into_iter().map(|path| file(&path));
    let (defines, contracts) = (pairs(&options.defines), pairs(&options.contracts));
    let include_dirs = options.include_dirs.iter().map(|dir| dir.to_string_lossy());
    let standard = match options.standard {
        Some(version) => quote!(Some(#version)),
        None => quote!(None),
    };
    quote! {
        ::clinch::__private::Embedded {
            main: #path,
            files: &[#(#files),*],
            defines: #defines,
            include_dirs: &[#(#include_dirs),*],
            standard: ::core::option::Option::#standard,
            contracts: #contracts,
            kernels: &[#(#kernels),*],
        }
    }
}
