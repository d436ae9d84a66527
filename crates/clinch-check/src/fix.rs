//! What to do about an error, for each host to word in its own terms.

use std::fmt;

use clinch_syntax::{ImageKind, PixelClass};

use crate::{ParameterKind, Type, text};

/// What to do about an error. It displays in words that suit any host language.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fix {
    /// Pass another kind of argument.
    #[non_exhaustive]
    Pass {
        /// The kind to pass.
        kind: ParameterKind,
        /// Whether the kernel may write it.
        is_writable: bool,
    },
    /// Pass a value of this type.
    PassValue(&'static Type),
    /// Use elements of this type.
    UseElements(&'static Type),
    /// Pass an image of this kind.
    PassImage(ImageKind),
    /// Call another accessor in the kernel, or use an image with other channels.
    #[non_exhaustive]
    MatchPixels {
        /// The built-in that suits the image.
        accessor: String,
        /// The channels that suit the kernel.
        channels: PixelClass,
    },
    /// Let the kernel write the argument, or give the parameter this qualifier.
    AllowWrites(&'static str),
    /// Stop the kernel from writing, or remove `const` from the parameter.
    RemoveConst,
    /// Create a buffer that kernels may write.
    CreateWritable,
    /// Create a buffer that kernels may read.
    CreateReadable,
    /// Bring the argument to the kernel's device.
    MoveToDevice,
    /// Declare `constant` parameters `global const`, or lift the device's limits on them.
    #[non_exhaustive]
    AvoidConstant {
        /// Whether it is their number that is over the limit, and not the size of one.
        are_too_many: bool,
    },
    /// Round the global size up to a multiple of the local size.
    #[non_exhaustive]
    RoundUp {
        /// The global size as it is.
        global: Vec<usize>,
        /// The local size, with as many sides.
        local: Vec<usize>,
        /// Whether the kernel requires that local size.
        is_required: bool,
    },
    /// Give a local size.
    NameLocalSize,
    /// Change the kernel, or run it as written, with no checks on the device.
    RunUnchecked,
    /// Free device memory, or work in smaller pieces.
    FreeMemory,
    /// Something that is done the same way from every host.
    Other(String),
}

impl Fix {
    pub(crate) fn other(advice: impl Into<String>) -> Self {
        Self::Other(advice.into())
    }
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pass { kind, .. } => f.write_str(match kind {
                ParameterKind::Value => "pass a value of that type",
                ParameterKind::Global | ParameterKind::Constant => "pass a buffer",
                ParameterKind::Local => "pass a length of local memory",
                ParameterKind::Image(_) => "pass an image",
                ParameterKind::Sampler => "pass a sampler",
            }),
            Self::PassValue(ty) => write!(f, "Pass a value of the type `{ty}`"),
            Self::UseElements(ty) => write!(f, "Use elements of the type `{ty}`"),
            Self::PassImage(kind) => write!(f, "pass an `{}`", kind.name()),
            Self::MatchPixels { accessor, channels } => {
                let channels = match channels {
                    PixelClass::Float => "float32 or float16",
                    PixelClass::Signed => "int8, int16 or int32",
                    PixelClass::Unsigned => "uint8, uint16 or uint32",
                };
                write!(f, "call `{accessor}`, or use an image with {channels} channels")
            }
            Self::AllowWrites(qualifier) => {
                write!(f, "pass one that may be written, or declare it `{qualifier}`")
            }
            Self::RemoveConst => f.write_str("Remove it, or remove `const`"),
            Self::CreateWritable => {
                f.write_str("create one that kernels may write, or declare the parameter `const`")
            }
            Self::CreateReadable => f.write_str("create one that kernels may read"),
            Self::MoveToDevice => f.write_str("make it there, or copy the data over"),
            Self::AvoidConstant { are_too_many } => {
                write!(f, "declare {} `global const`", if *are_too_many { "some" } else { "it" })
            }
            Self::RoundUp { global, local, is_required } => {
                let rounded = global.iter().zip(local).map(|(global, &side)| {
                    global.checked_next_multiple_of(side).unwrap_or(*global)
                });
                let other = if *is_required { "launch a multiple of it, or" } else { "Or" };
                write!(
                    f,
                    "{other}, if the kernel skips the work-items past its data, round the global \
                     size up to {}",
                    text::size(&Vec::from_iter(rounded))
                )
            }
            Self::NameLocalSize => f.write_str("name one"),
            Self::RunUnchecked => f.write_str("Or run it unchecked"),
            Self::FreeMemory => {
                f.write_str("Free buffers that are no longer needed, or work in smaller pieces")
            }
            Self::Other(advice) => f.write_str(advice),
        }
    }
}
