//! Images, whose pixel format is learnt at run time, and samplers.

use clinch::bytemuck::{cast_slice, pod_collect_to_vec};
use clinch::half::f16;
use clinch::pixel::{Channel, R, Rg, Rgba};
use clinch::{
    Addressing, Arg, Coordinates, Device, Filter, Image1d, Image1dArray, Image2d, Image2dArray,
    Image3d, Pixel, Sampler,
};
use clinch_syntax::{ImageKind, PixelClass, Scalar};

use super::argument::{Memory, Store};
use super::mends;
use super::value::{self, Value};
use crate::data::{Fault, Form, Kind};
use crate::npy::{self, Array, Header};
use crate::output::excerpt;

pub trait Image {
    fn as_arg(&mut self) -> Arg<'_>;
    fn read(&self) -> clinch::Result<Vec<u8>>;
    /// Replaces every pixel. No bytes stand for zeros.
    fn write(&mut self, bytes: &[u8]) -> clinch::Result<()>;
}

macro_rules! images {
    ($($name:ident),*) => {
        $(impl<P: Pixel> Image for $name<P> {
            fn as_arg(&mut self) -> Arg<'_> {
                self.into()
            }

            fn read(&self) -> clinch::Result<Vec<u8>> {
                Ok(cast_slice(&self.to_vec()?).to_vec())
            }

            fn write(&mut self, bytes: &[u8]) -> clinch::Result<()> {
                let (size, mut pixels) = (self.size(), pod_collect_to_vec(bytes));
                pixels.resize(size.iter().product(), P::zeroed());
                self.write_region(size.map(|_| 0), size, &pixels)
            }
        })*

        fn of_pixel<P: Pixel>(device: &Device, kind: ImageKind, size: &[usize]) -> clinch::Result<Box<dyn Image>> {
            Ok(match kind {
                $(ImageKind::$name => Box::new($name::<P>::zeroed(device, std::array::from_fn(|d| size[d]))?),)*
            })
        }
    };
}

images!(Image1d, Image1dArray, Image2d, Image2dArray, Image3d);

type Constructor = fn(&Device, ImageKind, &[usize]) -> clinch::Result<Box<dyn Image>>;

fn constructor(scalar: Scalar, channels: usize) -> Option<Constructor> {
    fn of_channel<C: Channel>(channels: usize) -> Option<Constructor> {
        match channels {
            1 => Some(of_pixel::<R<C>>),
            2 => Some(of_pixel::<Rg<C>>),
            4 => Some(of_pixel::<Rgba<C>>),
            _ => None,
        }
    }
    match scalar {
        Scalar::Char => of_channel::<i8>(channels),
        Scalar::Uchar => of_channel::<u8>(channels),
        Scalar::Short => of_channel::<i16>(channels),
        Scalar::Ushort => of_channel::<u16>(channels),
        Scalar::Int => of_channel::<i32>(channels),
        Scalar::Uint => of_channel::<u32>(channels),
        Scalar::Half => of_channel::<f16>(channels),
        Scalar::Float => of_channel::<f32>(channels),
        Scalar::Bool | Scalar::Long | Scalar::Ulong | Scalar::Double => None,
    }
}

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
            let channel = Form::scalar(match class {
                Some(PixelClass::Signed) => Scalar::Int,
                Some(PixelClass::Unsigned) => Scalar::Uint,
                Some(PixelClass::Float) | None => Scalar::Float,
            });
            (Header::of(&Form::array(channel, 4), &shape), Vec::new())
        }
        _ => return Ok(None),
    };
    let unusable = || {
        format!(
            "was given {} of shape {}; give float32, float16 or integers of up to 32 bits, \
             in {dimensions} dimensions and optionally a last one of 1, 2 or 4 channels",
            npy::describe_item(&header.item),
            npy::tuple(&header.shape)
        )
    };
    let (scalar, sides, channels) =
        match (&header.item.kind, header.shape.split_at_checked(dimensions)) {
            (Kind::Number(number), Some((sides, []))) => (number.scalar, sides, 1),
            (Kind::Number(number), Some((sides, &[channels]))) => (number.scalar, sides, channels),
            _ => return Err(unusable()),
        };
    let size: Vec<usize> = sides.iter().rev().copied().collect();
    let image = constructor(scalar, channels).ok_or_else(unusable)?(device, kind, &size)
        .and_then(|mut image| image.write(&initial).map(|()| image))
        .map_err(mends::in_value)?;
    let (element, lanes) = match channels {
        1 => (Form::scalar(scalar), String::new()),
        _ => (Form::array(Form::scalar(scalar), channels), channels.to_string()),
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
    .map_err(mends::in_value)
}
