//! Bundles: structs with pointers, which a launch passes one field at a time.

use clinch_syntax::{Pointer, Record, Space, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::docs;
use crate::members::{self, Member};
use crate::names::Namespace;
use crate::scope::{Scope, number};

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

pub fn expand(scope: &Scope, ty: &Type) -> Option<TokenStream> {
    let (name, record) = scope.bundle(ty)?;
    let mut fields = Vec::new();
    for (member, field) in named_members(scope, record) {
        let (docs, ty) = (member.docs(scope.interface), field_type(scope, member.ty)?);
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
    let pattern = take_apart(scope, ty, "field", &mut locals, &mut leaves)?;
    let arguments = leaves.iter().map(Leaf::dynamic_argument);
    let (lifetime, elided) = scope.borrows(ty).then(|| (quote!(<'a>), quote!(<'_>))).unzip();
    Some(quote! {
        #docs
        #[derive(Debug)]
        pub struct #name #lifetime { #(#fields),* }
        impl<'a> ::clinch::Arguments<'a> for &'a mut #name #elided {
            fn push_to(self, #list: &mut ::clinch::__private::ArgList<'a>) {
                let #pattern = self;
                #(::clinch::Arguments::push_to(#arguments, #list);)*
            }
        }
    })
}

/// A pattern that binds each of the driver's arguments in a value of type `ty`, adding them to
/// `leaves` in order. Only a pattern can borrow several elements of one array mutably.
pub fn take_apart(
    scope: &Scope,
    ty: &Type,
    label: &str,
    locals: &mut Namespace,
    leaves: &mut Vec<Leaf>,
) -> Option<TokenStream> {
    let (ty, kind) = match (ty, scope.data_type(ty)) {
        (_, Some(data)) => (data, Kind::Value),
        (Type::Pointer(pointer), _) => (element_type(scope, pointer)?, kind(pointer)),
        (Type::Array(element, len), _) => {
            let elements = (0..*len).map(|_| take_apart(scope, element, label, locals, leaves));
            let elements = elements.collect::<Option<Vec<_>>>()?;
            return Some(quote!([#(#elements),*]));
        }
        _ => {
            let (name, record) = scope.bundle(ty)?;
            let mut fields = Vec::new();
            for (member, field) in named_members(scope, record) {
                if member.overlaps {
                    return None;
                }
                let pattern = take_apart(scope, member.ty, member.name, locals, leaves)?;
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
pub fn field_type(scope: &Scope, ty: &Type) -> Option<TokenStream> {
    match ty {
        Type::Pointer(pointer) => {
            let element = element_type(scope, pointer)?;
            Some(match kind(pointer) {
                Kind::Local => quote!(::clinch::Local<#element>),
                Kind::ViewMut => quote!(::clinch::ViewMut<'a, #element>),
                Kind::View | Kind::Value => quote!(::clinch::View<'a, #element>),
            })
        }
        Type::Array(element, len) => {
            let (element, len) = (field_type(scope, element)?, number(*len));
            Some(quote!([#element; #len]))
        }
        _ => scope.data_type(ty).or_else(|| {
            let (name, _) = scope.bundle(ty)?;
            let lifetime = scope.borrows(ty).then(|| quote!(<'a>));
            Some(quote!(#name #lifetime))
        }),
    }
}

fn named_members<'a>(
    scope: &Scope<'a>,
    record: &'a Record,
) -> impl Iterator<Item = (Member<'a>, Ident)> + use<'a> {
    let members = members::flatten(record, scope.interface);
    let names = Namespace::default().claim_all(members.iter().map(|member| member.name));
    members.into_iter().zip(names)
}

/// A field cannot be generic without making the whole bundle so: `void*` points to bytes.
fn element_type(scope: &Scope, pointer: &Pointer) -> Option<TokenStream> {
    match &pointer.pointee {
        Type::Void => Some(quote!(u8)),
        pointee => scope.data_type(pointee),
    }
}

fn kind(pointer: &Pointer) -> Kind {
    match pointer.space {
        Space::Local => Kind::Local,
        _ if pointer.is_const => Kind::View,
        _ => Kind::ViewMut,
    }
}
