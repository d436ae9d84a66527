//! The macros of clinch. Use them through the `clinch` crate, which documents them.

#![forbid(unsafe_code)]

use std::path::PathBuf;

use proc_macro::TokenStream;

#[allow(missing_docs, reason = "documented where `clinch` re-exports it")]
#[proc_macro]
pub fn kernels(input: TokenStream) -> TokenStream {
    clinch_codegen::kernels(input.into()).into()
}

#[allow(missing_docs, reason = "documented where `clinch` re-exports it")]
#[proc_macro_derive(Element)]
pub fn derive_element(input: TokenStream) -> TokenStream {
    clinch_codegen::derive_element(input.into()).into()
}

/// The bytes of the shared library that the named dependency builds beside its `rlib`, or none if
/// there is no such file, as under `cargo check`. It is how the `clinch` command carries its layer.
#[doc(hidden)]
#[proc_macro]
pub fn include_cdylib(dependency: TokenStream) -> TokenStream {
    // Only the compiler's own arguments, `--extern NAME=PATH`, tell the file's name and folder.
    let prefix = format!("{dependency}=");
    let library = std::env::args_os()
        .filter_map(|word| Some(PathBuf::from(word.to_str()?.strip_prefix(&prefix)?)))
        .filter(|path| path.extension().is_some_and(|extension| extension == "rlib"))
        .find_map(|path| path.with_extension("so").canonicalize().ok());
    let code = library.map_or("&[]".to_owned(), |path| format!("include_bytes!({path:?})"));
    code.parse().unwrap_or_default()
}
