//! Each fix in Rust's terms.

use clinch_check::{Fix, ParameterKind, Shape, Type, text};
use clinch_syntax::{PixelClass, Scalar};

/// `None` where the fix's own words will do.
pub(super) fn word(fix: &Fix) -> Option<String> {
    let fixed = match fix {
        Fix::Pass { kind, is_writable, .. } => match kind {
            ParameterKind::Global if *is_writable => "pass `&mut buffer`",
            ParameterKind::Global | ParameterKind::Constant => "pass `&buffer`",
            ParameterKind::Local => "pass `Local::new(len)` or `Local::per_item()`",
            ParameterKind::Image(_) => "pass a reference to an image",
            ParameterKind::Sampler => "pass `&sampler`",
            _ => return None,
        },
        Fix::RemoveConst => "Remove it, or remove `const` and pass the buffer by `&mut`",
        Fix::CreateWritable => "create it without `read_only`, or declare the parameter `const`",
        Fix::CreateReadable => "create it without `write_only`",
        Fix::MoveToDevice => "make it there, or bring the data over with `copy_from`",
        Fix::NameLocalSize => "name one with `Launch::local` or `Launch::covering`",
        Fix::RunUnchecked => {
            "Or run it as written, through the `unsafe` function `load` or `Program::build`"
        }
        Fix::FreeMemory => "Drop buffers that are no longer needed, or work in smaller pieces",
        _ => return with_fields(fix),
    };
    Some(fixed.to_owned())
}

fn with_fields(fix: &Fix) -> Option<String> {
    Some(match fix {
        Fix::PassValue(ty) => format!("Pass {}", host_type(ty)),
        Fix::UseElements(ty) => format!("Use elements of {}", host_type(ty)),
        Fix::PassImage(kind) => format!("pass an `{kind:?}`"),
        Fix::MatchPixels { accessor, channels, .. } => {
            let channels = match channels {
                PixelClass::Float => "`f32`, `f16` or `Unorm8`",
                PixelClass::Signed => "`i8`, `i16` or `i32`",
                PixelClass::Unsigned => "`u8`, `u16` or `u32`",
            };
            format!("call `{accessor}`, or use an image with {channels} channels")
        }
        Fix::AllowWrites(qualifier) => format!("pass it by `&mut`, or declare it `{qualifier}`"),
        Fix::AvoidConstant { .. } => format!(
            "{fix}, or load with `BuildOptions::allow_large_constants()` if this driver copes"
        ),
        Fix::RoundUp { global, local, is_required, .. } => format!(
            "{}, if the kernel skips the work-items past its data, round up with \
             `Launch::covering({}, {})`",
            if *is_required { "launch a multiple of it, or" } else { "Or" },
            text::size(global),
            text::size(local)
        ),
        _ => return None,
    })
}

fn host_type(ty: &Type) -> String {
    match ty.shape {
        Shape::Scalar(Scalar::Half) => "`half::f16`".to_owned(),
        Shape::Scalar(scalar) if scalar.is_float() => format!("`f{}`", scalar.size() * 8),
        Shape::Scalar(scalar) => {
            format!("`{}{}`", if scalar.is_signed() { 'i' } else { 'u' }, scalar.size() * 8)
        }
        Shape::Vector(scalar, lanes) => {
            let (initial, rest) = scalar.name().split_at(1);
            format!("`clinch::types::{}{rest}{lanes}`", initial.to_uppercase())
        }
        _ => "the type that `kernels!` generates, or one of the same layout".to_owned(),
    }
}
