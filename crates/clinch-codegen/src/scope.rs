//! The generated module's names, and the Rust type for each C type.

use std::cell::OnceCell;
use std::collections::HashSet;

use clinch_syntax::{EnumId, Interface, Record, RecordId, Space, Type, Unit};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::family::{Families, all_equal, inner, lengths};
use crate::generic::{Generic, trait_name};
use crate::instance::Instance;
use crate::names::Namespace;
use crate::numeric::{Numeric, number, primitive};
use crate::request::Choices;

/// No generated type takes these names, so generated code can use them bare, and a glob import of
/// the module cannot shadow a primitive. An enum's constructor would clash with `load`.
const RESERVED_TYPES: &str = "Kernels load load_with load_checked load_checked_with __shared __unbindable bool char str f16 f32 f64 \
                              f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// What every part of the generator needs to know.
pub struct Scope<'a> {
    /// The first instance's, which gives the names, the comments and the order.
    pub unit: &'a Unit,
    pub interface: &'a Interface,
    pub families: Families<'a>,
    pub generic: Option<Generic<'a>>,
    /// By record, its Rust name if it has a Rust form.
    pub records: Vec<Option<Ident>>,
    /// By enum, its Rust name. One without is its integer.
    pub enums: Vec<Option<Ident>>,
    /// The typedefs that become aliases, by index.
    pub aliases: Vec<(usize, Ident)>,
    /// The records and enums that a kernel's parameters reach.
    pub reached: HashSet<Type>,
    /// Functions, constants and enum constructors. A pattern cannot bind these names.
    pub values: Namespace<'static>,
    /// By record, the answer of `borrows`. A record may be reached along a number of paths that
    /// doubles with each level of nesting.
    borrowing: Vec<OnceCell<bool>>,
}

/// An item's lifetime and type parameter, in angle brackets if it has any.
pub struct Generics {
    /// As they are declared: `<'a, T: Real>`.
    pub declared: Option<TokenStream>,
    /// As they are used: `<'a, T>`.
    pub used: Option<TokenStream>,
}

/// Something that needs a name in the module's type namespace.
enum Named {
    Record(usize),
    Enum(usize),
    Alias(usize),
}

impl<'a> Scope<'a> {
    /// `units` has one for each of the `choices`, or else just one.
    pub fn new(units: &[&'a Unit], choices: Option<&'a Choices>) -> Self {
        let (unit, interface) = (units[0], &units[0].interface);
        let bindable = interface.kernels.iter().filter(|k| k.unbindable.is_none());
        let mut scope = Self {
            unit,
            interface,
            families: Families::new(units.iter().copied().map(Instance::new).collect()),
            generic: None,
            records: vec![None; interface.records.len()],
            enums: vec![None; interface.enums.len()],
            aliases: Vec::new(),
            reached: interface.reached_by(bindable).into_iter().collect(),
            values: Namespace::reserving("load load_with load_checked load_checked_with"),
            borrowing: vec![OnceCell::new(); interface.records.len()],
        };
        let named = scope.named_types();
        let mut types = Namespace::reserving(RESERVED_TYPES);
        let generic = choices.map(|choices| (choices, types.claim(&trait_name(&choices.name))));
        let names = types.claim_all(named.iter().map(|n| n.0));
        scope.generic = generic.map(|(choices, name)| Generic::new(choices, name, &mut types));
        for ((_, named), ident) in named.into_iter().zip(names) {
            match named {
                Named::Record(index) => scope.records[index] = Some(ident),
                Named::Alias(index) => scope.aliases.push((index, ident)),
                Named::Enum(index) => {
                    scope.values.reserve(&ident);
                    scope.enums[index] = Some(ident);
                }
            }
        }
        scope
    }

    /// What gets a name, in order of precedence: typedef names, then tags.
    fn named_types(&self) -> Vec<(&'a str, Named)> {
        let interface = self.interface;
        let mut wanted = self.wanted_types();
        wanted.retain(|ty| self.families.of(ty).is_some());
        let (mut typedefs, mut tags) = (Vec::new(), Vec::new());
        let mut add = |name: &'a String, spelling: &Option<String>, named| {
            let is_typedef = spelling.as_ref() == Some(name);
            let list = if is_typedef { &mut typedefs } else { &mut tags };
            list.push((name.as_str(), named));
        };
        for (index, record) in interface.records.iter().enumerate() {
            if wanted.contains(&Type::Record(RecordId(index))) {
                add(&record.name, &record.spelling, Named::Record(index));
            }
        }
        for (index, item) in interface.enums.iter().enumerate() {
            if wanted.contains(&Type::Enum(EnumId(index))) && !item.name.is_empty() {
                add(&item.name, &item.spelling, Named::Enum(index));
            }
        }
        let mut seen: HashSet<&str> = typedefs.iter().map(|&(name, _)| name).collect();
        for (index, typedef) in interface.typedefs.iter().enumerate() {
            let is_news = match &typedef.ty {
                Type::Scalar(scalar) => primitive(*scalar) != typedef.name,
                Type::Record(id) => interface.records[id.0].name != typedef.name,
                Type::Enum(id) => interface.enums[id.0].name != typedef.name,
                _ => true,
            };
            if is_news && seen.insert(&typedef.name) {
                typedefs.push((typedef.name.as_str(), Named::Alias(index)));
            }
        }
        typedefs.extend(tags);
        typedefs
    }

    /// The records and enums to generate: all that the file names or a kernel reaches, and their
    /// members' types. A bundle is of use only to a kernel that takes it.
    fn wanted_types(&self) -> HashSet<Type> {
        let interface = self.interface;
        let is_data = |record: &Record| record.layout.is_ok() && !record.is_bundle;
        let records = (interface.records.iter().enumerate())
            .filter(|(_, record)| record.spelling.is_some() && is_data(record))
            .map(|(index, _)| Type::Record(RecordId(index)));
        let enums = (interface.enums.iter().enumerate())
            .filter(|(_, item)| item.spelling.is_some())
            .map(|(index, _)| Type::Enum(EnumId(index)));
        let parameters = (interface.kernels.iter())
            .filter(|kernel| kernel.unbindable.is_none())
            .flat_map(|kernel| kernel.params.iter().map(|param| param.ty.clone()));
        let mut pending: Vec<Type> = records.chain(enums).chain(parameters).collect();
        let mut wanted = HashSet::new();
        while let Some(ty) = pending.pop() {
            match ty {
                Type::Array(element, _) => pending.push(*element),
                Type::Pointer(pointer) => pending.push(pointer.pointee),
                Type::Enum(_) => drop(wanted.insert(ty)),
                Type::Record(id) => {
                    let record = &interface.records[id.0];
                    if (record.is_bundle || is_data(record)) && wanted.insert(ty) {
                        let members = crate::members::flatten(record, interface);
                        pending.extend(members.iter().map(|member| member.ty.clone()));
                    }
                }
                _ => {}
            }
        }
        wanted
    }

    /// The namespace for one function's parameters and variables.
    pub fn locals(&self) -> Namespace<'_> {
        let mut locals = self.values.inner();
        for variant in ["None", "Some", "Ok", "Err"] {
            locals.reserve(&format_ident!("{variant}"));
        }
        locals
    }

    /// The Rust type of a family of plain data, or `None` if it is not that.
    pub fn data_type(&self, types: &[Type]) -> Option<TokenStream> {
        let first = &types[0];
        match first {
            Type::Record(id) if !self.interface.records[id.0].is_bundle => {
                let (name, generics) =
                    (self.records[id.0].as_ref()?, self.generics(types, None).used);
                Some(quote!(#name #generics))
            }
            Type::Enum(id)
                if self.enums[id.0].is_some() && self.families.of(first) == Some(types) =>
            {
                Some(self.enums[id.0].to_token_stream())
            }
            Type::Array(..) => Some(self.array(&self.data_type(&inner(types))?, &lengths(types))),
            _ => Some(self.numeric(&self.families.numerics(types)?)),
        }
    }

    /// The Rust type that is each instance's own of `types`.
    pub fn numeric(&self, types: &[Numeric]) -> TokenStream {
        self.generic.as_ref().map_or_else(|| types[0].to_token_stream(), |it| it.numeric(types))
    }

    /// An array with each instance's own of `lengths`.
    pub fn array(&self, element: &TokenStream, lengths: &[u64]) -> TokenStream {
        let arrays = lengths.iter().map(|&len| number(len)).map(|len| quote!([#element; #len]));
        let mut arrays = Vec::from_iter(arrays);
        match self.generic.as_ref().filter(|_| !all_equal(lengths)) {
            Some(generic) => {
                generic.hidden_type(&quote!(::clinch::__private::Array<#element>), &arrays)
            }
            None => arrays.swap_remove(0),
        }
    }

    /// An expression for each instance's own of `values`.
    pub fn number(&self, values: impl IntoIterator<Item = u64>) -> TokenStream {
        let values = Vec::from_iter(values);
        let literals = Vec::from_iter(values.iter().map(|&value| number(value)));
        match self.generic.as_ref().filter(|_| !all_equal(&values)) {
            Some(generic) => generic.choose(&literals),
            None => literals[0].to_token_stream(),
        }
    }

    /// Those of a family's Rust type. It has `lifetime` only if it borrows.
    pub fn generics(&self, types: &[Type], lifetime: Option<TokenStream>) -> Generics {
        self.generics_with(lifetime.filter(|_| self.borrows(&types[0])), self.families.vary(types))
    }

    /// The type parameter is left out unless the module has one.
    pub fn generics_with(&self, lifetime: Option<TokenStream>, has_parameter: bool) -> Generics {
        let generic = self.generic.as_ref().filter(|_| has_parameter);
        let list = |last: Option<TokenStream>| {
            let all = Vec::from_iter(lifetime.iter().chain(&last));
            (!all.is_empty()).then(|| quote!(<#(#all),*>))
        };
        Generics {
            declared: list(
                generic.map(|Generic { parameter, name, .. }| quote!(#parameter: #name)),
            ),
            used: list(generic.map(|it| it.parameter.to_token_stream())),
        }
    }

    /// The type of a family's record or enum in each instance, as `Params<f32>`. `name` is its own.
    pub fn concrete(&self, types: &[Type], name: &Ident) -> Vec<TokenStream> {
        match self.generic.as_ref().filter(|_| self.families.vary(types)) {
            Some(generic) => generic.choices.types.iter().map(|ty| quote!(#name<#ty>)).collect(),
            None => vec![quote!(#name)],
        }
    }

    /// The bundle that `ty` is, if it is one.
    pub fn bundle(&self, ty: &Type) -> Option<(&Ident, &'a Record)> {
        let Type::Record(id) = ty else { return None };
        let record = &self.interface.records[id.0];
        Some((self.records[id.0].as_ref()?, record)).filter(|_| record.is_bundle)
    }

    /// Whether `ty`'s Rust type has a lifetime. One whose pointers are all `local` has none.
    pub fn borrows(&self, ty: &Type) -> bool {
        match ty.without_arrays() {
            Type::Pointer(pointer) => pointer.space != Space::Local,
            Type::Record(id) => *self.borrowing[id.0].get_or_init(|| {
                self.interface.records[id.0].fields.iter().any(|field| self.borrows(&field.ty))
            }),
            _ => false,
        }
    }
}
