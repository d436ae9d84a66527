//! The macros of clinch. Use them through the `clinch` crate, which documents them.

#![forbid(unsafe_code)]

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
