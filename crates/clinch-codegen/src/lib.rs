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
mod kernel;
mod members;
mod module;
mod names;
mod record;
mod request;
mod scope;
mod shared;

use std::path::Path;

use clinch_syntax::{Diagnostic, DiskFiles, Options, Severity, Unit};
use proc_macro2::TokenStream;

use crate::request::Request;

/// Expands `clinch::kernels!`.
pub fn kernels(input: TokenStream) -> TokenStream {
    expand_kernels(input).unwrap_or_else(syn::Error::into_compile_error)
}

/// Expands `#[derive(clinch::Element)]`.
pub fn derive_element(input: TokenStream) -> TokenStream {
    syn::parse2(input)
        .and_then(derive::expand)
        .unwrap_or_else(syn::Error::into_compile_error)
}

/// The module that `kernels!` generates for `unit`, named after the file.
///
/// `unit` must have been parsed from `path` with `options`, without errors.
pub fn bindings(unit: &Unit, path: &Path, options: &Options) -> TokenStream {
    module::expand(unit, &Request::for_file(path, options))
        .unwrap_or_else(syn::Error::into_compile_error)
}

fn expand_kernels(input: TokenStream) -> syn::Result<TokenStream> {
    let request: Request = syn::parse2(input)?;
    let Some(root) = std::env::var_os("CARGO_MANIFEST_DIR") else {
        let message = "`kernels!` finds files from the folder in `CARGO_MANIFEST_DIR`, which is \
                       not set: build with cargo, or set it";
        return Err(syn::Error::new(request.path_span, message));
    };
    let files = DiskFiles { root: root.into() };
    let unit = clinch_syntax::parse(Path::new(&request.path), &request.options, &files);
    if !unit.has_errors() {
        return module::expand(&unit, &request);
    }
    let errors = unit
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .map(|diagnostic| syn::Error::new(request.path_span, quoted(&unit, diagnostic)));
    Ok(errors.map(syn::Error::into_compile_error).collect())
}

/// A diagnostic's text, for rustc to put its own `error: ` in front of.
fn quoted(unit: &Unit, diagnostic: &Diagnostic) -> String {
    let text = unit.render(diagnostic, false);
    let bare = ["error: ", "warning: "]
        .into_iter()
        .find_map(|label| text.strip_prefix(label));
    bare.unwrap_or(&text).trim_end().to_owned()
}
