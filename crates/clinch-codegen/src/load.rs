//! `Kernels`, the functions that load it, and the source that they read.

use std::path::Path;

use clinch_syntax::{Options, Unit};
use proc_macro2::TokenStream;
use quote::quote;

use crate::generic::Generic;
use crate::request::Request;
use crate::scope::{Generics, Scope};
use crate::{docs, kernel};

pub fn expand(scope: &Scope, request: &Request) -> TokenStream {
    let kernel::Methods { methods, refusals, bound } = kernel::expand(scope);
    let refusals = (!refusals.is_empty()).then(|| quote!(mod __unbindable { #(#refusals)* }));
    let (options, instances) = (request.instances(), &scope.families.instances);
    let embedded = (0..instances.len())
        .map(|at| embedded(request, at, instances[at].unit, &options[at], &bound[at]));
    let (count, generic) = (instances.len(), scope.generic.as_ref());
    let Generics { declared, used } = scope.generics_with(None, true);
    let (turbofish, index) =
        (generic.map(|_| quote!(::#used)), generic.map_or(quote!(0), Generic::index));
    let marker_field = generic.map(|_| quote!(marker: ::core::marker::PhantomData #used));
    let marker = generic.map(|_| quote!(marker: ::core::marker::PhantomData));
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
        pub fn load_checked #declared(#device: &::clinch::Device) -> ::clinch::Result<Kernels #used> {
            load_checked_with(#device, &::clinch::BuildOptions::new())
        }

        /// As [`load_checked()`], with options on top of those given to `kernels!`.
        #errors
        pub fn load_checked_with #declared(
            #device: &::clinch::Device,
            #options: &::clinch::BuildOptions,
        ) -> ::clinch::Result<Kernels #used> {
            let #module = ::clinch::__private::Module::load_checked(#device, Kernels #turbofish::__EMBEDDED, #options)?;
            ::core::result::Result::Ok(Kernels { module: #module, #marker })
        }

        /// Builds the kernels for a device, to run as they are written.
        #notes
        pub unsafe fn load #declared(#device: &::clinch::Device) -> ::clinch::Result<Kernels #used> {
            unsafe { load_with(#device, &::clinch::BuildOptions::new()) }
        }

        /// As [`load()`], with options on top of those given to `kernels!`.
        #notes
        pub unsafe fn load_with #declared(
            #device: &::clinch::Device,
            #options: &::clinch::BuildOptions,
        ) -> ::clinch::Result<Kernels #used> {
            let #module = unsafe { ::clinch::__private::Module::load(#device, Kernels #turbofish::__EMBEDDED, #options) }?;
            ::core::result::Result::Ok(Kernels { module: #module, #marker })
        }

        /// The kernels, built for one device by [`load_checked()`] or [`load()`]. Each method queues a launch.
        #[derive(Clone, Debug)]
        pub struct Kernels #declared {
            module: ::clinch::__private::Module,
            #marker_field
        }

        impl #declared Kernels #used {
            const __EMBEDDED: &'static ::clinch::__private::Embedded = {
                static EMBEDDED: [::clinch::__private::Embedded; #count] = [#(#embedded),*];
                &EMBEDDED[#index]
            };

            /// The same kernels, launching on another of the device's queues.
            #[inline]
            #[must_use]
            pub fn on(&self, #queue: &::clinch::Queue) -> Self {
                Self { module: self.module.on(#queue), #marker }
            }

            #(#methods)*
        }

        impl #declared ::core::convert::AsRef<::clinch::Program> for Kernels #used {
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
fn embedded(
    request: &Request,
    instance: usize,
    unit: &Unit,
    options: &Options,
    kernels: &[TokenStream],
) -> TokenStream {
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
    let Request { path, choices, .. } = request;
    let choice = choices.as_ref().map_or(quote!(None), |choices| {
        let (name, ty) = (&choices.name, choices.types[instance].to_string());
        quote!(Some((#name, #ty)))
    });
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
            choice: ::core::option::Option::#choice,
        }
    }
}
