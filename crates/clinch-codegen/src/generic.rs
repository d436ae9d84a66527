//! The trait of a generic module, which holds all that differs between its instances.

use std::cell::RefCell;

use clinch_syntax::Scalar;
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use crate::docs;
use crate::family::all_equal;
use crate::names::Namespace;
use crate::numeric::{Numeric, number};
use crate::request::Choices;

/// The module's type parameter and its trait.
pub struct Generic<'a> {
    pub choices: &'a Choices,
    pub name: Ident,
    pub parameter: Ident,
    /// Added as the module's items need them.
    associated: RefCell<Vec<Associated>>,
}

/// A type or a constant of the trait.
struct Associated {
    name: Ident,
    declaration: TokenStream,
    /// One for each instance.
    definitions: Vec<TokenStream>,
    /// For a type, the text of what it stands for.
    key: String,
}

/// The trait's name for a macro's: `REAL` gives `Real`, and `VALUE_TYPE` gives `ValueType`.
pub fn trait_name(name: &str) -> String {
    let word = |word: &str| {
        let is_mixed = word.contains(char::is_lowercase);
        let mut letters = word.chars();
        let first = String::from_iter(letters.next()).to_uppercase();
        first + &if is_mixed { letters.collect() } else { letters.as_str().to_lowercase() }
    };
    name.split('_').map(word).collect()
}

impl<'a> Generic<'a> {
    /// `name` is already taken in `types`, which holds all the module's types.
    pub fn new(choices: &'a Choices, name: Ident, types: &mut Namespace) -> Self {
        Self { choices, name, parameter: types.claim("T"), associated: RefCell::default() }
    }

    /// An item of the trait, for the type parameter.
    fn item(&self, item: &Ident) -> TokenStream {
        let Self { name, parameter, .. } = self;
        quote!(<#parameter as #name>::#item)
    }

    /// An expression for the instance's own of `values`.
    pub fn choose(&self, values: &[impl ToTokens]) -> TokenStream {
        let index = self.index();
        quote!(const { [#(#values),*][#index] })
    }

    /// An expression for the instance's place among the others.
    pub fn index(&self) -> TokenStream {
        self.item(&format_ident!("__INSTANCE"))
    }

    /// The type that is each of `types` in its instance.
    pub fn numeric(&self, types: &[Numeric]) -> TokenStream {
        let Self { parameter, choices: Choices { types: own, .. }, .. } = self;
        if all_equal(types) {
            return types[0].to_token_stream();
        }
        if types == own {
            return quote!(#parameter);
        }
        // Vectors of the parameter come from the library, so that several modules share them.
        if let Some(width) = width(types)
            && lanes(types) == *own
        {
            let vector = format_ident!("Vector{width}");
            return quote!(<#parameter as ::clinch::types::Primitive>::#vector);
        }
        let name = Vec::from_iter(types.iter().map(|ty| ty.title())).join("Or");
        let docs = docs::attributes("", &format!("{}, by the type.", either(types)));
        self.associated_type(&name, docs, &self.bounds(types), types)
    }

    /// A type of the trait that users need not name.
    pub fn hidden_type(&self, bounds: &TokenStream, types: &[TokenStream]) -> TokenStream {
        let name = format!("__Type{}", self.associated.borrow().len());
        self.associated_type(&name, quote!(#[doc(hidden)]), bounds, types)
    }

    fn associated_type(
        &self,
        name: &str,
        docs: TokenStream,
        bounds: &TokenStream,
        types: &[impl ToTokens],
    ) -> TokenStream {
        let (mut all, key) = (self.associated.borrow_mut(), quote!(#bounds #(#types)*).to_string());
        if let Some(known) = all.iter().find(|known| known.key == key) {
            return self.item(&known.name);
        }
        let name = format_ident!("{name}");
        let path = self.item(&name);
        all.push(Associated {
            declaration: quote!(#docs type #name: #bounds;),
            definitions: types.iter().map(|ty| quote!(type #name = #ty;)).collect(),
            name,
            key,
        });
        path
    }

    /// Adds a constant to the trait.
    pub fn constant(
        &self,
        docs: &TokenStream,
        name: Ident,
        ty: &TokenStream,
        values: &[TokenStream],
    ) {
        self.associated.borrow_mut().push(Associated {
            declaration: quote!(#docs const #name: #ty;),
            definitions: values.iter().map(|value| quote!(const #name: #ty = #value;)).collect(),
            name,
            key: String::new(),
        });
    }

    /// The traits that all of `types` have, so that generic code can compute with them.
    fn bounds(&self, types: &[Numeric]) -> TokenStream {
        let all = |test: fn(Scalar) -> bool| types.iter().all(|ty| test(ty.scalar));
        let mut bounds = vec![quote!(::clinch::__private::Data), quote!(::core::default::Default)];
        let mut add = |holds: bool, bound| bounds.extend(holds.then_some(bound));
        let is_number = all(|it| !matches!(it, Scalar::Half | Scalar::Bool));
        add(is_number, quote!(::clinch::algo::Number));
        match width(types) {
            Some(1) if all(|it| it != Scalar::Bool) => {
                let number = quote!(::clinch::algo::Number);
                let vectors = quote! {
                    <Vector2: #number, Vector3: #number, Vector4: #number, Vector8: #number, Vector16: #number>
                };
                let vectors = is_number.then_some(vectors);
                add(true, quote!(::clinch::types::Primitive #vectors));
                add(is_number, quote!(::clinch::algo::Scalar));
                add(is_number && all(Scalar::is_float), quote!(::clinch::algo::Float));
                add(all(|it| it.size() >= 4), quote!(::clinch::algo::Key));
                add(all(|it| it.size() >= 4 && !it.is_float()), quote!(::clinch::algo::Index));
                add(all(|it| it.is_float() || it.is_signed()), quote!(::clinch::__private::Signed));
                add(all(|it| it.is_float() || it.size() < 8), quote!(::core::convert::Into<f64>));
            }
            Some(width @ 2..) => {
                let (lane, width) = (self.numeric(&lanes(types)), number(width));
                add(true, quote!(::clinch::__private::Vector<#lane, #width>));
            }
            _ => {}
        }
        quote!(#(#bounds)+*)
    }

    /// The trait and its implementations. It comes last, when nothing more is added.
    pub fn expand(&self) -> TokenStream {
        let Self { name, choices: Choices { name: c_name, types, .. }, .. } = self;
        let bounds = self.bounds(types);
        let associated = self.associated.borrow();
        let declarations = associated.iter().map(|item| &item.declaration);
        let implementations = types.iter().enumerate().map(|(index, ty)| {
            let definitions = associated.iter().map(|item| &item.definitions[index]);
            quote! {
                impl __shared::Sealed for #ty {}
                impl #name for #ty {
                    const __INSTANCE: usize = #index;
                    #(#definitions)*
                }
            }
        });
        let listed = format!("{}: {}", docs::code(c_name), either(types));
        let docs = docs::attributes("", &format!("The types that the kernels take for {listed}."));
        let message = format!("the kernels do not take `{{Self}}` for {listed}");
        let items = quote! {
            #docs
            #[diagnostic::on_unimplemented(message = #message)]
            pub trait #name: __shared::Sealed + #bounds {
                #[doc(hidden)]
                const __INSTANCE: usize;
                #(#declarations)*
            }
            #(#implementations)*
        };
        self.substitute(items, &quote!(Self))
    }

    /// A Rust type as it is in one instance.
    pub fn in_instance(&self, ty: TokenStream, instance: usize) -> TokenStream {
        self.substitute(ty, &self.choices.types[instance].to_token_stream())
    }

    /// Puts `ty` in place of the type parameter.
    fn substitute(&self, tokens: TokenStream, ty: &TokenStream) -> TokenStream {
        let mut names_constant = false;
        let replace = |token: TokenTree| {
            let is_const = matches!(&token, TokenTree::Ident(word) if word == "const");
            match (std::mem::replace(&mut names_constant, is_const), token) {
                (false, TokenTree::Ident(word)) if word == self.parameter => ty.clone(),
                (_, TokenTree::Group(it)) => {
                    Group::new(it.delimiter(), self.substitute(it.stream(), ty)).into_token_stream()
                }
                (_, other) => other.into(),
            }
        };
        tokens.into_iter().map(replace).collect()
    }
}

/// The number of lanes, if all have the same.
fn width(types: &[Numeric]) -> Option<u8> {
    Some(types[0].lanes).filter(|&lanes| types.iter().all(|ty| ty.lanes == lanes))
}

fn lanes(types: &[Numeric]) -> Vec<Numeric> {
    types.iter().map(|ty| ty.scalar.into()).collect()
}

/// As in "`float` or `double`".
pub fn either(types: &[impl std::fmt::Display]) -> String {
    Vec::from_iter(types.iter().map(|ty| docs::code(&ty.to_string()))).join(" or ")
}
