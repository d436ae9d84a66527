//! One method of `Kernels` for each kernel.

use std::collections::HashSet;
use std::fmt::Write;

use clinch_syntax::{ImageAccess, ImageKind, Kernel, Space, Type};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use crate::family::inner;
use crate::generic::Generic;
use crate::names::Namespace;
use crate::scope::Scope;
use crate::{bundle, docs};

/// What the kernels add to the module.
#[derive(Default)]
pub struct Methods {
    pub methods: Vec<TokenStream>,
    /// For each kernel that cannot be bound, the trait that says why when it is called.
    pub refusals: Vec<TokenStream>,
    /// By instance, the name and fingerprint of each bound kernel. A method launches by its index here.
    pub bound: Vec<Vec<TokenStream>>,
}

pub fn expand(scope: &Scope) -> Methods {
    let instances = &scope.families.instances;
    let mut seen = HashSet::new();
    let all = instances.iter().flat_map(|instance| &instance.interface.kernels);
    let kernels = Vec::from_iter(all.filter(|kernel| seen.insert(&kernel.name)));
    // Method lookup finds `into` and `try_into`, which take `self`, before any that takes `&self`.
    let mut namespace = Namespace::reserving("on into try_into __EMBEDDED");
    let names = namespace.claim_all(kernels.iter().map(|kernel| &kernel.name));
    let mut output = Methods { bound: vec![Vec::new(); instances.len()], ..Methods::default() };
    for (kernel, name) in kernels.into_iter().zip(names) {
        let bound = family(scope, kernel).and_then(|family| {
            output.methods.push(method(scope, &family, &name, output.bound[0].len())?);
            for ((bound, instance), kernel) in output.bound.iter_mut().zip(instances).zip(family) {
                let (c_name, fingerprint) = (&kernel.name, instance.interface.fingerprint(kernel));
                bound.push(quote!((#c_name, #fingerprint)));
            }
            Ok(())
        });
        if let Err(reason) = bound {
            refuse(kernel, &name, &reason, &mut output);
        }
    }
    output
}

/// Each instance's form of `kernel`, or why they have no method.
fn family<'a>(scope: &Scope<'a>, kernel: &'a Kernel) -> Result<Vec<&'a Kernel>, String> {
    let mut family = Vec::new();
    for (index, instance) in scope.families.instances.iter().enumerate() {
        let own = match &scope.generic {
            None => kernel,
            Some(Generic { choices, .. }) => {
                let own = instance.interface.kernels.iter().find(|it| it.name == kernel.name);
                let own = own.ok_or_else(|| format!("it is left out {}", choices.when(index)))?;
                if own.params.len() != kernel.params.len() {
                    return Err(format!("it has other parameters {}", choices.when(index)));
                }
                own
            }
        };
        match &own.unbindable {
            Some(reason) => return Err(instance.unit.render_without_severity(reason)),
            None => family.push(own),
        }
    }
    Ok(family)
}

/// A method's body so far.
struct Call<'a> {
    locals: Namespace<'a>,
    statements: Vec<TokenStream>,
    arguments: Vec<TokenStream>,
}

fn method(
    scope: &Scope,
    family: &[&Kernel],
    name: &Ident,
    index: usize,
) -> Result<TokenStream, String> {
    let (kernel, mut locals) = (family[0], scope.locals());
    let variables = locals.claim_all(kernel.params.iter().map(|param| &param.name));
    let launch = locals.claim("launch");
    let mut call = Call { locals, statements: Vec::new(), arguments: Vec::new() };
    let mut parameters = Vec::new();
    for (position, (param, variable)) in kernel.params.iter().zip(variables).enumerate() {
        let slots = kernel.slots.iter().take_while(|slot| slot.param <= position).count();
        let types = Vec::from_iter(family.iter().map(|it| it.params[position].ty.clone()));
        let agree = scope.families.agree(&types);
        match agree.then(|| call.pass(scope, &types, &variable)).flatten() {
            Some(ty) if call.arguments.len() == slots => parameters.push(quote!(#variable: #ty)),
            _ => {
                let (ty, place) =
                    (scope.interface.type_name(&param.ty), scope.unit.describe(param.location));
                let problem = match scope.generic.as_ref().filter(|_| !agree) {
                    None => "has no Rust form".to_owned(),
                    Some(generic) => format!(
                        "has other members or another form for some choice of `{}`. Only the \
                         types of numbers and the lengths of arrays may depend on that",
                        generic.choices.name
                    ),
                };
                return Err(format!("{place}: `{}` has type `{ty}`, which {problem}", param.name));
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
    /// Adds the arguments for a parameter of this family, and returns its Rust type.
    fn pass(&mut self, scope: &Scope, types: &[Type], variable: &Ident) -> Option<TokenStream> {
        let referent = match types[0] {
            Type::Pointer(_) => &inner(types),
            _ => types,
        };
        if let Some((name, _)) = scope.bundle(&referent[0]) {
            let mut leaves = Vec::new();
            let pattern = bundle::take_apart(scope, referent, "", &mut self.locals, &mut leaves)?;
            self.statements.push(quote!(let #pattern = #variable;));
            self.arguments.extend(leaves.iter().map(bundle::Leaf::argument));
            let generics = scope.generics(referent, Some(quote!('_))).used;
            return Some(quote!(&mut #name #generics));
        }
        let (ty, argument) = match &types[0] {
            Type::Pointer(pointer) => {
                let element = match referent[0] {
                    Type::Void => quote!(impl ::clinch::bytemuck::Pod),
                    _ => scope.data_type(referent)?,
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
            _ => (scope.data_type(types)?, quote!(value(&#variable))),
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
