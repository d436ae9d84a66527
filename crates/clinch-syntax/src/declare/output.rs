//! What the declaration parser knows beyond the `Interface`. Ranges and positions index
//! `Preprocessed::tokens`.

use std::ops::Range;

use super::scope::Scope;
use crate::symbol::Symbol;
use crate::{Location, Number, Scalar, Space, Type};

/// A function's definition or prototype.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: Symbol,
    /// The position of its name.
    pub name_at: usize,
    /// Whether it, or an earlier prototype of it, says `kernel`.
    pub is_kernel: bool,
    /// Its index in `Interface::kernels`, for a kernel's definition.
    pub kernel: Option<usize>,
    /// The attributes written on this declaration, before or after the name.
    pub attributes: Vec<Attribute>,
    /// From the first specifier up to, and without, the body or the `;`.
    pub signature: Range<usize>,
    /// The parameter list with both parentheses.
    pub param_list: Range<usize>,
    /// Empty for `(void)`.
    pub params: Vec<Parameter>,
    /// The body with both braces; `None` for a prototype.
    pub body: Option<Range<usize>>,
    /// The comments above a kernel, with their marks, in order. A blank line does not end them
    /// while the comment beyond it holds `@clinch`.
    pub comments: Vec<Location>,
    /// Whether the signature has a device-dependent token, gap or type.
    pub device_dependent: bool,
}

/// One entry of an `__attribute__((…))`.
#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    /// Its name without surrounding `__`.
    pub name: String,
    /// The tokens between its parentheses.
    pub arguments: Range<usize>,
}

/// A function's parameter.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    /// Its tokens, without the comma.
    pub tokens: Range<usize>,
    /// Its name and type. An array has decayed to a pointer.
    pub declared: Declared,
    /// Whether it is written as an array.
    pub is_array: bool,
}

/// A type with its qualifiers, and the name that it declares, if any.
#[derive(Clone, Debug)]
pub(crate) struct Declared {
    /// The name, and its index in the tokens that were parsed.
    pub name: Option<(Symbol, usize)>,
    /// `size_t` and its kin are `Type::Opaque`, as is an array whose length is not known.
    pub ty: Type,
    /// The address space of the object itself, if one is written: `Local` for `local int a[4]`,
    /// `None` for `local int* p`.
    pub space: Option<Space>,
    /// Whether the object itself is `const`.
    pub is_const: bool,
    /// Whether the object itself is `volatile`.
    pub is_volatile: bool,
    /// Whether the specifiers say `typedef`.
    pub is_typedef: bool,
    /// The alignment that an `aligned` attribute on a typedef gives the type.
    pub align: Option<u64>,
    /// Whether a device may see another type: a token, typedef, record or length is
    /// device-dependent.
    pub device_dependent: bool,
}

impl Declared {
    /// A type with no name and no qualifiers.
    pub fn plain(ty: Type) -> Self {
        Self {
            name: None,
            ty,
            space: None,
            is_const: false,
            is_volatile: false,
            is_typedef: false,
            align: None,
            device_dependent: false,
        }
    }
}

/// The value of a constant expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    pub number: Number,
    /// The type that C gives it. `sizeof` is `Ulong`.
    pub scalar: Scalar,
    /// Whether a device may compute another value.
    pub device_dependent: bool,
}

/// The file-scope declarations of a unit.
#[derive(Debug, Default)]
pub(crate) struct Declarations {
    /// Every definition and prototype, in source order.
    pub functions: Vec<Function>,
    /// For each of `Interface::records`.
    pub records: Vec<Presence>,
    /// For each of `Interface::enums`.
    pub enums: Vec<Presence>,
    /// For each of `Interface::typedefs`.
    pub typedefs: Vec<Presence>,
    /// The scalars whose atomic types, such as `atomic_int`, a declaration names.
    pub atomics: Vec<Scalar>,
    pub(super) scope: Scope,
}

/// How a type's declaration depends on the device.
#[derive(Clone, Debug, Default)]
pub(crate) struct Presence {
    /// Its tokens: from `struct` to the closing brace, or a whole typedef.
    pub tokens: Range<usize>,
    /// Whether a device may lack it or define it differently, also through a type that it uses.
    pub device_dependent: bool,
}
