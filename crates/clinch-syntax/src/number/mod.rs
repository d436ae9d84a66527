//! Scalar types, their values and C's arithmetic on them.

pub mod arithmetic;
pub(crate) mod literal;
mod operator;

pub use operator::{BinaryOp, UnaryOp};

/// A built-in arithmetic type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are OpenCL C's own names")]
pub enum Scalar {
    Bool,
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

impl Scalar {
    /// The OpenCL C name.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::Uchar => "uchar",
            Self::Short => "short",
            Self::Ushort => "ushort",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Long => "long",
            Self::Ulong => "ulong",
            Self::Half => "half",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    /// The size in bytes, which is also the alignment.
    pub const fn size(self) -> u64 {
        match self {
            Self::Bool | Self::Char | Self::Uchar => 1,
            Self::Short | Self::Ushort | Self::Half => 2,
            Self::Int | Self::Uint | Self::Float => 4,
            Self::Long | Self::Ulong | Self::Double => 8,
        }
    }

    /// Whether it is `half`, `float` or `double`.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    /// Whether it is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    /// The types that have vectors.
    pub(crate) const NUMBERS: [Self; 11] = {
        use Scalar::*;
        [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Float, Double]
    };

    /// The integer type of this many bytes.
    pub(crate) const fn integer(size: u64, is_signed: bool) -> Self {
        match (size, is_signed) {
            (1, true) => Self::Char,
            (1, false) => Self::Uchar,
            (2, true) => Self::Short,
            (2, false) => Self::Ushort,
            (4, true) => Self::Int,
            (4, false) => Self::Uint,
            (_, true) => Self::Long,
            (_, false) => Self::Ulong,
        }
    }
}

/// The lengths that a vector can have.
pub(crate) const LANES: [u8; 5] = [2, 3, 4, 8, 16];

/// A size and an alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// `sizeof`.
    pub size: u64,
    /// `_Alignof`.
    pub align: u64,
}

/// A constant's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Any integer type.
    Integer(i128),
    /// Any floating-point type.
    Float(f64),
}

impl Number {
    /// The value, if it is an integer.
    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::Integer(number) => Some(number),
            Self::Float(_) => None,
        }
    }

    /// Whether it counts as true in a condition.
    pub fn is_true(self) -> bool {
        match self {
            Self::Integer(number) => number != 0,
            Self::Float(number) => number != 0.0,
        }
    }
}
