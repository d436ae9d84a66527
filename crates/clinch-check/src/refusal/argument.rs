//! An argument that does not suit its parameter.

use std::fmt;

use clinch_syntax::{ImageKind, ImageUse, PixelClass};

use super::Refusal;
use crate::text::counted;
use crate::{Fix, Given, GivenImage, Parameter, ParameterKind, Type};

/// How an argument fails to suit its parameter.
#[derive(Clone, Debug)]
pub enum ArgumentRefusal {
    /// It is another kind of thing.
    Kind(Given),
    /// It has this other type, or elements of it.
    Type(Given, &'static Type),
    /// It is a value of this other size.
    Size(usize),
    /// The kernel may write it, but the caller may not.
    Immutable,
    /// The kernel may write it, but it was created read-only.
    ReadOnly,
    /// The kernel reads it, but it was created write-only.
    WriteOnly,
    /// It is a view that starts at this byte.
    Misaligned(usize),
    /// The parameter is `restrict`, and its buffer overlaps that of the one with this name.
    Overlaps(String),
    /// It is an image of this other kind.
    ImageKind(ImageKind),
    /// It is an image for whose pixels this use is undefined.
    Pixels(GivenImage, ImageUse),
    /// It belongs to another device or context.
    Device {
        /// Where it is.
        given: String,
        /// What the kernel was built for.
        needed: String,
    },
}

impl ArgumentRefusal {
    /// The refusal of the argument for `parameter`.
    #[cold]
    pub fn of(self, parameter: &Parameter) -> Box<Refusal> {
        Box::new(Refusal::Argument(Box::new(parameter.clone()), self))
    }

    pub(super) fn describe(&self, parameter: &Parameter, f: &mut fmt::Formatter) -> fmt::Result {
        let Parameter { name, declaration, align, .. } = parameter;
        let subject = format!("`{name}` is `{declaration}`");
        match self {
            Self::Kind(given) => write!(f, "{subject}, but was given {}", given.describe()),
            Self::Type(given, ty) => write!(
                f,
                "{subject}, but was given {} of another type: {}",
                given.describe(),
                ty.contrast(parameter.ty)
            ),
            Self::Size(bytes) => {
                let size = counted(parameter.size(), "byte");
                write!(f, "{subject}, of {size}, but was given {bytes}")
            }
            Self::Immutable => {
                write!(f, "{subject}, which the kernel may write, but was given by `&`")
            }
            Self::ReadOnly => write!(
                f,
                "{subject}, which the kernel may write, but the buffer was created read-only"
            ),
            Self::WriteOnly => write!(
                f,
                "{subject}, which the kernel reads, but the buffer was created write-only"
            ),
            Self::Misaligned(offset) => {
                let subject = parameter.cast.as_ref().map_or(subject, |cast| {
                    format!("the kernel casts `{name}` to `{}`", cast.target)
                });
                write!(
                    f,
                    "{subject}, which must start at a multiple of {align} bytes, but the view \
                     starts at byte {offset}"
                )
            }
            Self::Overlaps(other) => write!(f, "`{name}` is `restrict`, but overlaps `{other}`"),
            Self::ImageKind(given) => write!(f, "{subject}, but was given an `{given:?}`"),
            Self::Pixels(GivenImage { format: [order, channel], .. }, misuse) => write!(
                f,
                "`{name}` has `{order}<{channel}>` pixels, for which `{}` is undefined",
                misuse.accessor
            ),
            Self::Device { given, needed } => {
                write!(f, "`{name}` is on {given}, but the kernel was built for {needed}")
            }
        }
    }

    pub(super) fn fix(&self, parameter: &Parameter) -> Fix {
        let &Parameter { kind, ty, is_writable, align, .. } = parameter;
        match (self, kind) {
            (Self::ImageKind(_), ParameterKind::Image(needed)) => Fix::PassImage(needed),
            (Self::Kind(_) | Self::ImageKind(_), _) => Fix::Pass { kind, is_writable },
            (Self::Type(..) | Self::Size(_), ParameterKind::Value) => Fix::PassValue(ty),
            (Self::Type(..) | Self::Size(_), _) => Fix::UseElements(ty),
            (Self::Immutable, ParameterKind::Image(_)) => Fix::AllowWrites("read_only"),
            (Self::Immutable, _) => Fix::AllowWrites("const"),
            (Self::ReadOnly, _) => Fix::CreateWritable,
            (Self::WriteOnly, _) => Fix::CreateReadable,
            (Self::Misaligned(_), _) => {
                let step = align >> parameter.size().trailing_zeros().min(align.trailing_zeros());
                let other = match parameter.cast {
                    Some(_) => ", or use `vload` and `vstore` in the kernel",
                    None => "",
                };
                Fix::Other(format!("start it at a multiple of {}{other}", counted(step, "element")))
            }
            (Self::Overlaps(_), _) => {
                Fix::other("give each its own memory, or remove `restrict` from the kernel")
            }
            (Self::Pixels(image, misuse), _) => {
                let verb = if misuse.accessor.starts_with("write") { "write" } else { "read" };
                let suffix = match image.pixels {
                    PixelClass::Float => "f",
                    PixelClass::Signed => "i",
                    PixelClass::Unsigned => "ui",
                };
                let accessor = format!("{verb}_image{suffix}");
                Fix::MatchPixels { accessor, channels: misuse.class }
            }
            (Self::Device { .. }, _) => Fix::MoveToDevice,
        }
    }
}
