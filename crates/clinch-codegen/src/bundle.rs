//! Bundles: structs with pointers, which a launch passes one field at a time.

use clinch_syntax::{Pointer, Space, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::docs;
use crate::family::{Members, inner};
use crate::names::Namespace;
use crate::numeric::number;
use crate::scope::Scope;

/// One argument for the driver: a variable that borrows part of a bundle mutably.
pub struct Leaf {
    variable: Ident,
    /// The type of the value, or of the elements.
    ty: TokenStream,
    kind: Kind,
}

enum Kind {
    Value,
    View,
    ViewMut,
    Local,
}

impl Leaf {
    /// The expression that makes its `Arg`. Naming the type checks a bundle that `use` supplied.
    pub fn argument(&self) -> TokenStream {
        let Self { variable, ty, .. } = self;
        match self.kind {
            Kind::Value => quote!(::clinch::__private::value::<#ty>(#variable)),
            Kind::View => quote!(::clinch::__private::buffer::<#ty>(#variable)),
            Kind::ViewMut => quote!(::clinch::__private::buffer_mut::<#ty>(#variable)),
            Kind::Local => quote!(::clinch::__private::local::<#ty>(*#variable)),
        }
    }

    /// The expression that `Program` would be given for it.
    fn dynamic_argument(&self) -> TokenStream {
        let variable = &self.variable;
        match self.kind {
            Kind::Value | Kind::Local => quote!(*#variable),
            Kind::View => quote!(&**#variable),
            Kind::ViewMut => quote!(&mut **#variable),
        }
    }
}

pub fn expand(scope: &Scope, types: &[Type]) -> Option<TokenStream> {
    let (name, record) = scope.bundle(&types[0])?;
    let mut fields = Vec::new();
    for (member, field) in named_members(scope, types) {
        let (docs, ty) = (member.first.docs(scope.interface), field_type(scope, &member.types)?);
        fields.push(quote!(#docs pub #field: #ty));
    }
    let note = format!(
        "The struct at {}. It holds pointers, so a kernel takes it by `&mut`, and it cannot be \
         stored in a buffer.",
        docs::code(&scope.unit.describe(record.location))
    );
    let docs = docs::attributes(&record.doc, &note);

    let (mut locals, mut leaves) = (scope.locals(), Vec::new());
    let list = locals.claim("list");
    let pattern = take_apart(scope, types, "field", &mut locals, &mut leaves)?;
    let arguments = leaves.iter().map(Leaf::dynamic_argument);
    let declared = scope.generics(types, Some(quote!('a))).declared;
    let elided = scope.generics(types, Some(quote!('_))).used;
    let of_impl = scope.generics_with(Some(quote!('a)), scope.families.vary(types)).declared;
    Some(quote! {
        #docs
        #[derive(Debug)]
        pub struct #name #declared { #(#fields),* }
        impl #of_impl ::clinch::Arguments<'a> for &'a mut #name #elided {
            fn push_to(self, #list: &mut ::clinch::__private::ArgList<'a>) {
                let #pattern = self;
                #(::clinch::Arguments::push_to(#arguments, #list);)*
            }
        }
    })
}

/// A pattern that binds each of the driver's arguments in a value of this family, adding them to
/// `leaves` in order. Only a pattern can borrow several elements of one array mutably.
pub fn take_apart(
    scope: &Scope,
    types: &[Type],
    label: &str,
    locals: &mut Namespace,
    leaves: &mut Vec<Leaf>,
) -> Option<TokenStream> {
    let (ty, kind) = match (&types[0], scope.data_type(types)) {
        (_, Some(data)) => (data, Kind::Value),
        (Type::Pointer(pointer), _) => (element_type(scope, types)?, kind(pointer)),
        (Type::Array(_, len), _) => {
            let element = inner(types);
            let elements = (0..*len).map(|_| take_apart(scope, &element, label, locals, leaves));
            let elements = elements.collect::<Option<Vec<_>>>()?;
            return Some(quote!([#(#elements),*]));
        }
        (ty, _) => {
            let (name, _) = scope.bundle(ty)?;
            let mut fields = Vec::new();
            for (Members { first, types, .. }, field) in named_members(scope, types) {
                if first.overlaps {
                    return None;
                }
                let pattern = take_apart(scope, &types, first.name, locals, leaves)?;
                fields.push(quote!(#field: #pattern));
            }
            return Some(quote!(#name { #(#fields),* }));
        }
    };
    let variable = locals.claim(&format!("{label}_{}", leaves.len()));
    let pattern = quote!(#variable);
    leaves.push(Leaf { variable, ty, kind });
    Some(pattern)
}

/// The Rust type of a bundle or of one of its fields, with the lifetime `'a`.
pub fn field_type(scope: &Scope, types: &[Type]) -> Option<TokenStream> {
    if let Some(data) = scope.data_type(types) {
        return Some(data);
    }
    match &types[0] {
        Type::Pointer(pointer) => {
            let element = element_type(scope, types)?;
            Some(match kind(pointer) {
                Kind::Local => quote!(::clinch::Local<#element>),
                Kind::ViewMut => quote!(::clinch::ViewMut<'a, #element>),
                Kind::View | Kind::Value => quote!(::clinch::View<'a, #element>),
            })
        }
        Type::Array(_, len) => {
            let (element, len) = (field_type(scope, &inner(types))?, number(*len));
            Some(quote!([#element; #len]))
        }
        ty => {
            let (name, _) = scope.bundle(ty)?;
            let generics = scope.generics(types, Some(quote!('a))).used;
            Some(quote!(#name #generics))
        }
    }
}

fn named_members<'a>(scope: &Scope<'a>, types: &[Type]) -> Vec<(Members<'a>, Ident)> {
    let members = scope.families.members(types);
    let names = Namespace::default().claim_all(members.iter().map(|member| member.first.name));
    members.into_iter().zip(names).collect()
}

/// A field cannot be generic without making the whole bundle so: `void*` points to bytes.
fn element_type(scope: &Scope, pointers: &[Type]) -> Option<TokenStream> {
    let pointees = inner(pointers);
    if pointees[0] == Type::Void { Some(quote!(u8)) } else { scope.data_type(&pointees) }
}

fn kind(pointer: &Pointer) -> Kind {
    match pointer.space {
        Space::Local => Kind::Local,
        _ if pointer.is_const => Kind::View,
        _ => Kind::ViewMut,
    }
}
