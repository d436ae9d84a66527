//! OpenCL C's scalars and vectors, and their Rust types.

use std::fmt;

use clinch_syntax::{Interface, Scalar, Type};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// A scalar, which has one lane, or a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Numeric {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Numeric {
    /// An enum is its integer.
    pub fn of(interface: &Interface, ty: &Type) -> Option<Self> {
        match *ty {
            Type::Scalar(scalar) => Some(scalar.into()),
            Type::Enum(id) => Some(interface.enums[id.0].repr.into()),
            Type::Vector(scalar, lanes) if scalar != Scalar::Bool => Some(Self { scalar, lanes }),
            _ => None,
        }
    }

    /// The type that OpenCL C spells so, such as `uint` or `float4`.
    pub fn named(name: &str) -> Option<Self> {
        use Scalar::*;
        let scalars = [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double];
        let widths = |scalar| [1, 2, 3, 4, 8, 16].map(|lanes| Self { scalar, lanes });
        scalars.into_iter().flat_map(widths).find(|numeric| numeric.to_string() == name)
    }

    /// Its name with a capital, as in `Float4`.
    pub fn title(self) -> String {
        let mut name = self.to_string();
        name[..1].make_ascii_uppercase();
        name
    }
}

impl From<Scalar> for Numeric {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            1 => f.write_str(self.scalar.name()),
            lanes => write!(f, "{}{lanes}", self.scalar.name()),
        }
    }
}

impl ToTokens for Numeric {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = match self.lanes {
            1 => format_ident!("{}", primitive(self.scalar)),
            _ => format_ident!("{}", self.title()),
        };
        tokens.extend(match (self.scalar, self.lanes) {
            (Scalar::Bool, _) | (_, 2..) => quote!(::clinch::types::#name),
            (Scalar::Half, _) => quote!(::clinch::half::#name),
            _ => quote!(#name),
        });
    }
}

/// An unsuffixed integer literal.
pub fn number(value: impl Into<i128>) -> Literal {
    Literal::i128_unsuffixed(value.into())
}

/// The last part of the path of a scalar's Rust type.
pub fn primitive(scalar: Scalar) -> &'static str {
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
