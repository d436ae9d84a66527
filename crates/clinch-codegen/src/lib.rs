//! The binding generator of clinch: an OpenCL C file's interface in, Rust tokens out.
//!
//! This crate is internal to clinch, and nothing in it is stable. What it generates is: the names
//! of generated items never change.

#![forbid(unsafe_code)]

mod bundle;
mod constant;
mod derive;
mod docs;
mod enumeration;
mod family;
mod generic;
#[cfg(feature = "header")]
pub mod header;
mod instance;
mod kernel;
mod load;
mod members;
mod module;
mod names;
mod numeric;
mod record;
mod request;
mod scope;
mod shared;

use std::path::Path;

use clinch_syntax::{DiskFiles, Options, Severity, Unit};
use proc_macro2::TokenStream;
use quote::quote;

use crate::request::Request;

/// Expands `clinch::kernels!`.
pub fn kernels(input: TokenStream) -> TokenStream {
    let request: Request = match syn::parse2(input) {
        Ok(request) => request,
        Err(error) => return error.into_compile_error(),
    };
    let instances = request.instances().into_iter().enumerate();
    let units = instances.map(|(index, options)| read(&request, index, &options));
    let expanded = (units.collect::<syn::Result<Vec<Unit>>>())
        .and_then(|units| module::expand(&Vec::from_iter(&units), &request));
    expanded.unwrap_or_else(|errors| {
        // Inside the module they obey its `cfg`, and rustc does not also call the module unknown.
        let Request { attributes, visibility, name, .. } = &request;
        let errors = errors.into_compile_error();
        quote!(#(#attributes)* #visibility mod #name { #errors })
    })
}

/// Expands `#[derive(clinch::Element)]`.
pub fn derive_element(input: TokenStream) -> TokenStream {
    syn::parse2(input).and_then(derive::expand).unwrap_or_else(syn::Error::into_compile_error)
}

/// The module that `kernels!` generates for `unit`, named after the file.
///
/// `unit` must have been parsed from `path` with `options`, without errors.
pub fn bindings(unit: &Unit, path: &Path, options: &Options) -> TokenStream {
    module::expand(&[unit], &Request::for_file(path, options))
        .unwrap_or_else(syn::Error::into_compile_error)
}

/// One instance of the requested file, or every error in it.
fn read(request: &Request, instance: usize, options: &Options) -> syn::Result<Unit> {
    let Some(root) = std::env::var_os("CARGO_MANIFEST_DIR") else {
        let message = "`kernels!` finds files from the folder in `CARGO_MANIFEST_DIR`, which is \
                       not set: build with cargo, or set it";
        return Err(syn::Error::new(request.path_span, message));
    };
    let files = DiskFiles { root: root.into() };
    let unit = clinch_syntax::parse(Path::new(&request.path), options, &files);
    if let Some(missing) =
        unit.diagnostics.first().filter(|_| !files.root.join(&request.path).exists())
    {
        let message =
            format!("{}; paths start at the folder of the crate's Cargo.toml", missing.message);
        return Err(syn::Error::new(request.path_span, message));
    }
    let when = request.choices.as_ref().map(|it| it.when(instance) + ": ").unwrap_or_default();
    let errors = unit
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .map(|diagnostic| {
            syn::Error::new(
                request.path_span,
                when.clone() + &unit.render_without_severity(diagnostic),
            )
        })
        .reduce(|mut all, error| {
            all.combine(error);
            all
        });
    errors.map_or(Ok(unit), Err)
}
