//! Images, whose pixel format is learnt at run time, and samplers.

use clinch::dynamic::{Format, Image, ImageKind, PixelClass, Scalar, Type};
use clinch::{Addressing, Coordinates, Device, Filter, Sampler};

use super::fixes;
use super::input::{Memory, Store};
use super::value::{self, Value};
use crate::data::{Fault, Flat, Parts};
use crate::npy::{self, Array, Header};
use crate::output::excerpt;

pub fn expected(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::Image1d => "`@FILE.npy` or `zeros:WIDTH`",
        ImageKind::Image1dArray => "`@FILE.npy` or `zeros:WIDTH,LAYERS`",
        ImageKind::Image2d => "`@FILE.npy` or `zeros:WIDTH,HEIGHT`",
        ImageKind::Image2dArray => "`@FILE.npy` or `zeros:WIDTH,HEIGHT,LAYERS`",
        ImageKind::Image3d => "`@FILE.npy` or `zeros:WIDTH,HEIGHT,DEPTH`",
    }
}

/// An image for a parameter whose accessors are of `class`. `None` if the value is of the wrong kind.
pub fn new(
    device: &Device,
    kind: ImageKind,
    class: Option<PixelClass>,
    value: &Value,
) -> Result<Option<Memory>, Fault> {
    let dimensions = match kind {
        ImageKind::Image1d => 1,
        ImageKind::Image1dArray | ImageKind::Image2d => 2,
        ImageKind::Image2dArray | ImageKind::Image3d => 3,
    };
    let (header, initial) = match value {
        Value::File(path) => {
            let array = Array::read(path)?;
            (array.header.clone(), array.into_packed())
        }
        Value::Zeros(sides) if sides.split(',').count() == dimensions => {
            let shape: Vec<usize> =
                sides.rsplit(',').map(value::count).collect::<Result<_, _>>()?;
            let channel = Type::scalar(match class {
                Some(PixelClass::Signed) => Scalar::Int,
                Some(PixelClass::Unsigned) => Scalar::Uint,
                Some(PixelClass::Float) | None => Scalar::Float,
            });
            (Header::of(Type::array(channel, 4), &shape), Vec::new())
        }
        _ => return Ok(None),
    };
    let unusable = || {
        format!(
            "was given {} of shape {}; give float32, float16 or integers of up to 32 bits, \
             in {dimensions} dimensions and optionally a last one of 1, 2 or 4 channels",
            npy::describe_item(header.item),
            npy::tuple(&header.shape)
        )
    };
    let (scalar, sides, channels) =
        match (header.item.parts(), header.shape.split_at_checked(dimensions)) {
            (Parts::Number(number), Some((sides, []))) => (number.scalar, sides, 1),
            (Parts::Number(number), Some((sides, &[channels]))) => (number.scalar, sides, channels),
            _ => return Err(unusable()),
        };
    let size: Vec<usize> = sides.iter().rev().copied().collect();
    let format = Some(Format::new(scalar, channels)).filter(|format| format.is_valid());
    let pixels = (!initial.is_empty()).then_some(&initial[..]);
    let image = Image::new(device, kind, format.ok_or_else(unusable)?, &size, pixels)
        .map_err(fixes::in_value)?;
    let (element, lanes) = match channels {
        1 => (Type::scalar(scalar), String::new()),
        _ => (Type::array(Type::scalar(scalar), channels), channels.to_string()),
    };
    let size: String = size.iter().map(|side| format!("{side} × ")).collect();
    Ok(Some(Memory {
        store: Store::Image(image),
        summary: format!("{size}{}{lanes}", scalar.name()),
        element,
        header,
        initial,
    }))
}

/// The sampler of `sampler:SETTING,…`. The words are those of OpenCL C's `CLK_` constants.
pub fn sampler(device: &Device, settings: &str) -> Result<Sampler, Fault> {
    let (mut coordinates, mut addressing, mut filter) = (None, None, None);
    for word in settings.split(',').map(str::trim) {
        let is_second = match word {
            "normalized" => coordinates.replace(Coordinates::Normalized).is_some(),
            "nearest" => filter.replace(Filter::Nearest).is_some(),
            "linear" => filter.replace(Filter::Linear).is_some(),
            "none" => addressing.replace(Addressing::None).is_some(),
            "clamp_to_edge" => addressing.replace(Addressing::ClampToEdge).is_some(),
            "clamp" => addressing.replace(Addressing::ClampToBorder).is_some(),
            "repeat" => addressing.replace(Addressing::Repeat).is_some(),
            "mirrored_repeat" => addressing.replace(Addressing::MirroredRepeat).is_some(),
            _ => {
                return Err(format!(
                    "`{}` is not a setting; choose from `nearest`, `linear`, `clamp_to_edge`, \
                     `clamp`, `repeat`, `mirrored_repeat`, `none` and `normalized`",
                    excerpt(word)
                ));
            }
        };
        if is_second {
            return Err(format!("`{word}` follows another setting of its kind; remove one"));
        }
    }
    if coordinates.is_none()
        && matches!(addressing, Some(Addressing::Repeat | Addressing::MirroredRepeat))
    {
        return Err("repeating is undefined for pixel coordinates; add `normalized`".to_owned());
    }
    Sampler::new(
        device,
        coordinates.unwrap_or(Coordinates::Pixels),
        addressing.unwrap_or(Addressing::ClampToEdge),
        filter.unwrap_or(Filter::Nearest),
    )
    .map_err(fixes::in_value)
}
