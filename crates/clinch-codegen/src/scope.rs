//! The generated module's names, and the Rust type for each C type.

use std::cell::OnceCell;
use std::collections::HashSet;

use clinch_syntax::{EnumId, Interface, Record, RecordId, Scalar, Space, Type, Unit};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use crate::names::Namespace;

/// No generated type takes these names, so generated code can use them bare, and a glob import of
/// the module cannot shadow a primitive. An enum's constructor would clash with `load`.
const RESERVED_TYPES: &str = "Kernels load load_with load_checked load_checked_with __shared __unbindable bool char str f16 f32 f64 \
                              f128 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// What every part of the generator needs to know.
pub struct Scope<'a> {
    pub unit: &'a Unit,
    pub interface: &'a Interface,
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
    /// By record, the answers of `is_dense` and `borrows`. A record may be reached along a number
    /// of paths that doubles with each level of nesting.
    dense: Vec<OnceCell<bool>>,
    borrowing: Vec<OnceCell<bool>>,
}

/// Something that needs a name in the module's type namespace.
enum Named {
    Record(usize),
    Enum(usize),
    Alias(usize),
}

impl<'a> Scope<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let interface = &unit.interface;
        let bindable = interface.kernels.iter().filter(|k| k.unbindable.is_none());
        let mut scope = Self {
            unit,
            interface,
            records: vec![None; interface.records.len()],
            enums: vec![None; interface.enums.len()],
            aliases: Vec::new(),
            reached: interface.reached_by(bindable).into_iter().collect(),
            values: Namespace::reserving("load load_with load_checked load_checked_with"),
            dense: vec![OnceCell::new(); interface.records.len()],
            borrowing: vec![OnceCell::new(); interface.records.len()],
        };
        let named = scope.named_types();
        let names = Namespace::reserving(RESERVED_TYPES).claim_all(named.iter().map(|n| n.0));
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
        let wanted = self.wanted_types();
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

    /// The Rust type of plain data, or `None` if `ty` is not that.
    pub fn data_type(&self, ty: &Type) -> Option<TokenStream> {
        Some(match ty {
            Type::Scalar(scalar) => scalar_type(*scalar),
            Type::Vector(Scalar::Bool, _) => return None,
            Type::Vector(scalar, lanes) => {
                let (initial, rest) = scalar.name().split_at(1);
                let name = format_ident!("{}{rest}{lanes}", initial.to_uppercase());
                quote!(::clinch::types::#name)
            }
            Type::Enum(id) => match &self.enums[id.0] {
                Some(name) => quote!(#name),
                None => scalar_type(self.interface.enums[id.0].repr),
            },
            Type::Record(id) if !self.interface.records[id.0].is_bundle => {
                let name = self.records[id.0].as_ref()?;
                quote!(#name)
            }
            Type::Array(element, len) => {
                let (element, len) = (self.data_type(element)?, number(*len));
                quote!([#element; #len])
            }
            _ => return None,
        })
    }

    /// The bundle that `ty` is, if it is one.
    pub fn bundle(&self, ty: &Type) -> Option<(&Ident, &'a Record)> {
        let Type::Record(id) = ty else { return None };
        let record = &self.interface.records[id.0];
        Some((self.records[id.0].as_ref()?, record)).filter(|_| record.is_bundle)
    }

    /// The alignment of `ty`'s Rust type. Rust's divides the size; a C typedef's need not.
    pub fn rust_align(&self, ty: &Type) -> u64 {
        if let Type::Array(element, _) = ty {
            return self.rust_align(element);
        }
        let align = self.interface.align_of(ty).unwrap_or(1);
        1 << (align | self.size(ty)).trailing_zeros()
    }

    /// Whether two equal values of `ty` could not differ in padding, or in how they spell `true`.
    pub fn is_dense(&self, ty: &Type) -> bool {
        match ty.without_arrays() {
            Type::Scalar(Scalar::Bool) | Type::Vector(_, 3) => false,
            whole @ Type::Record(id) => *self.dense[id.0].get_or_init(|| {
                let Record { fields, is_union, .. } = &self.interface.records[id.0];
                let sizes = fields.iter().map(|field| self.size(&field.ty));
                let filled = if *is_union { sizes.max() } else { Some(sizes.sum()) };
                filled == Some(self.size(whole)) && fields.iter().all(|f| self.is_dense(&f.ty))
            }),
            _ => true,
        }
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

    /// The size of plain data.
    pub fn size(&self, ty: &Type) -> u64 {
        self.interface.size_of(ty).unwrap_or(0)
    }
}

pub fn scalar_type(scalar: Scalar) -> TokenStream {
    let name = format_ident!("{}", primitive(scalar));
    match scalar {
        Scalar::Bool => quote!(::clinch::types::#name),
        Scalar::Half => quote!(::clinch::half::#name),
        _ => quote!(#name),
    }
}

/// An unsuffixed integer literal.
pub fn number(value: impl Into<i128>) -> Literal {
    Literal::i128_unsuffixed(value.into())
}

fn primitive(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "Bool",
        Scalar::Char => "i8",
        Scalar::Uchar => "u8",
        Scalar::Short => "i16",
        Scalar::Ushort => "u16",
        Scalar::Int => "i32",
        Scalar::Uint => "u32",
        Scalar::Long => "i64",
        Scalar::Ulong => "u64",
        Scalar::Half => "f16",
        Scalar::Float => "f32",
        Scalar::Double => "f64",
    }
}
