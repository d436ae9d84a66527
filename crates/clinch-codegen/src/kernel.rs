//! One method of `Kernels` for each kernel.

use std::fmt::Write;

use clinch_syntax::{ImageAccess, ImageKind, Kernel, Param, Space, Type};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use crate::names::Namespace;
use crate::scope::Scope;
use crate::{bundle, docs};

/// What the kernels add to the module.
#[derive(Default)]
pub struct Methods {
    pub methods: Vec<TokenStream>,
    /// For each kernel that cannot be bound, the trait that says why when it is called.
    pub refusals: Vec<TokenStream>,
    /// The name and fingerprint of each bound kernel. A method launches by its index here.
    pub bound: Vec<TokenStream>,
}

pub fn expand(scope: &Scope) -> Methods {
    let kernels = &scope.interface.kernels;
    // Method lookup finds `into` and `try_into`, which take `self`, before any that takes `&self`.
    let mut namespace = Namespace::reserving("on into try_into __EMBEDDED");
    let names = namespace.claim_all(kernels.iter().map(|kernel| &kernel.name));
    let mut output = Methods::default();
    for (kernel, name) in kernels.iter().zip(names) {
        let method = match &kernel.unbindable {
            Some(reason) => Err(scope.unit.render_without_severity(reason)),
            None => method(scope, kernel, &name, output.bound.len()),
        };
        match method {
            Ok(method) => {
                let (c_name, fingerprint) = (&kernel.name, scope.interface.fingerprint(kernel));
                output.bound.push(quote!((#c_name, #fingerprint)));
                output.methods.push(method);
            }
            Err(reason) => refuse(kernel, &name, &reason, &mut output),
        }
    }
    output
}

/// A method's body so far.
struct Call<'a> {
    locals: Namespace<'a>,
    statements: Vec<TokenStream>,
    arguments: Vec<TokenStream>,
}

fn method(
    scope: &Scope,
    kernel: &Kernel,
    name: &Ident,
    index: usize,
) -> Result<TokenStream, String> {
    let mut locals = scope.locals();
    let variables = locals.claim_all(kernel.params.iter().map(|param| &param.name));
    let launch = locals.claim("launch");
    let mut call = Call { locals, statements: Vec::new(), arguments: Vec::new() };
    let mut parameters = Vec::new();
    for (position, (param, variable)) in kernel.params.iter().zip(variables).enumerate() {
        let slots = kernel.slots.iter().take_while(|slot| slot.param <= position).count();
        match call.pass(scope, param, &variable) {
            Some(ty) if call.arguments.len() == slots => parameters.push(quote!(#variable: #ty)),
            _ => {
                let (ty, place) =
                    (scope.interface.type_name(&param.ty), scope.unit.describe(param.location));
                return Err(format!(
                    "{place}: `{}` has type `{ty}`, which has no Rust form",
                    param.name
                ));
            }
        }
    }
    let docs = docs::attributes(&kernel.doc, &notes(scope, kernel));
    let index = Literal::usize_unsuffixed(index);
    let Call { statements, arguments, .. } = call;
    Ok(quote! {
        #docs
        #[inline]
        pub fn #name(
            &self,
            #launch: impl ::core::convert::Into<::clinch::Launch>,
            #(#parameters),*
        ) -> ::clinch::Result<()> {
            #(#statements)*
            self.module.launch(#index, #launch.into(), &[#(#arguments),*])
        }
    })
}

impl Call<'_> {
    /// Adds the arguments for `param`, and returns its Rust type.
    fn pass(&mut self, scope: &Scope, param: &Param, variable: &Ident) -> Option<TokenStream> {
        let referent = match &param.ty {
            Type::Pointer(pointer) => &pointer.pointee,
            ty => ty,
        };
        if let Some((name, _)) = scope.bundle(referent) {
            let mut leaves = Vec::new();
            let pattern = bundle::take_apart(scope, referent, "", &mut self.locals, &mut leaves)?;
            self.statements.push(quote!(let #pattern = #variable;));
            self.arguments.extend(leaves.iter().map(bundle::Leaf::argument));
            let lifetime = scope.borrows(referent).then(|| quote!(<'_>));
            return Some(quote!(&mut #name #lifetime));
        }
        let (ty, argument) = match &param.ty {
            Type::Pointer(pointer) => {
                let element = match referent {
                    Type::Void => quote!(impl ::clinch::bytemuck::Pod),
                    pointee => scope.data_type(pointee)?,
                };
                if pointer.space == Space::Local {
                    (quote!(::clinch::Local<#element>), quote!(local(#variable)))
                } else if pointer.is_const {
                    (quote!(&::clinch::Slice<#element>), quote!(buffer(#variable)))
                } else {
                    (quote!(&mut ::clinch::Slice<#element>), quote!(buffer_mut(#variable)))
                }
            }
            Type::Image(kind, access) => {
                let image = image_type(*kind);
                let image = quote!(::clinch::#image<impl ::clinch::Pixel>);
                match access {
                    ImageAccess::ReadOnly => (quote!(&#image), quote!(image(#variable))),
                    _ => (quote!(&mut #image), quote!(image_mut(#variable))),
                }
            }
            Type::Sampler => (quote!(&::clinch::Sampler), quote!(sampler(#variable))),
            ty => (scope.data_type(ty)?, quote!(value(&#variable))),
        };
        self.arguments.push(quote!(::clinch::__private::#argument));
        Some(ty)
    }
}

fn image_type(kind: ImageKind) -> TokenStream {
    match kind {
        ImageKind::Image1d => quote!(Image1d),
        ImageKind::Image1dArray => quote!(Image1dArray),
        ImageKind::Image2d => quote!(Image2d),
        ImageKind::Image2dArray => quote!(Image2dArray),
        ImageKind::Image3d => quote!(Image3d),
    }
}

/// Where the kernel is, and what each launch checks.
fn notes(scope: &Scope, kernel: &Kernel) -> String {
    let place = docs::code(&scope.unit.describe(kernel.location));
    let mut text = format!("Launches {} at {place}.\n", docs::code(&kernel.name));
    if let Some([x, y, z]) = kernel.required_group {
        let _ = writeln!(text, "Its local size is {x} by {y} by {z}.");
    }
    let checks =
        kernel.facts.checks.iter().filter(|check| !check.inferred || !check.bounds.is_empty());
    let mut heading = "\n# Checked before each launch\n\n";
    for check in checks {
        let origin = if check.inferred { "inferred" } else { "contract" };
        let _ = writeln!(
            text,
            "{}- {} ({origin})",
            std::mem::take(&mut heading),
            docs::code(&check.text)
        );
    }
    text += "\nAfter `load_checked`, every access is proved at the launch or checked on the device; \
             `clinch inspect` says which. After [`load()`], a launch is refused only for a fault \
             that is certain, and staying in bounds rests on the promise made there.\n";
    text
}

/// Adds a method that takes any arguments, but needs a trait that nothing implements. It costs no
/// warning, and a call fails to compile with the reason.
fn refuse(kernel: &Kernel, name: &Ident, reason: &str, output: &mut Methods) {
    let headline = format!("kernel `{}` cannot be called from Rust", kernel.name);
    let indented: Vec<String> = reason.lines().map(|line| format!("    {line}")).collect();
    let docs = docs::attributes(&format!("The {headline}:\n\n{}", indented.join("\n")), "");
    let message = format!("{headline}: {reason}").replace('{', "{{").replace('}', "}}");
    output.refusals.push(quote! {
        #[diagnostic::on_unimplemented(message = #message, label = "in this call")]
        pub trait #name {}
    });
    let parameters = kernel.params.iter().map(|_| quote!(_: impl ::core::marker::Sized));
    output.methods.push(quote! {
        #docs
        pub fn #name(&self, _: impl __unbindable::#name, #(#parameters),*) -> ::clinch::Result<()> {
            ::core::unreachable!("no type can be passed as the launch")
        }
    });
}
