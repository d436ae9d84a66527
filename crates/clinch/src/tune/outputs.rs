//! The arguments that a kernel may write: what they held before it, and what they hold now.

use super::difference::{Difference, first_difference};
use crate::dynamic::{Shape, Type};
use crate::image::Storage;
use crate::memory::Region;
use crate::text::counted;
use crate::{Arg, Buffer, Device, Kernel, Queue, Result, View};

pub(super) struct Outputs<'a>(Vec<Output<'a>>);

struct Output<'a> {
    name: &'a str,
    element: &'static Type,
    saved: Saved<'a>,
}

enum Saved<'a> {
    Buffer(Region<'a>, Buffer<u8>),
    Image(&'a Storage, Vec<u8>),
}

impl<'a> Outputs<'a> {
    /// Leaves out arguments that the launch will refuse.
    pub fn save(device: &Device, kernel: &'a Kernel, args: &'a [Arg<'_>]) -> Result<Self> {
        let places: Result<Vec<usize>> = kernel.match_names(args.iter().map(Arg::name)).collect();
        let pairs = kernel.parameters().iter().zip(places?.into_iter().map(|place| &args[place]));
        let mut outputs = Vec::new();
        for (parameter, arg) in pairs.filter(|(own, arg)| own.is_writable() && arg.is_mutable()) {
            let (element, saved) = match (arg.region(), arg.storage()) {
                (Some(region), _) if region.device() == Some(device) => {
                    let mut copy = Buffer::zeroed(device, region.bytes)?;
                    copy.copy_from(&View::new(region))?;
                    let element = match parameter.ty().shape {
                        Shape::Void => arg.ty().unwrap_or(parameter.ty()),
                        _ => parameter.ty(),
                    };
                    (element, Saved::Buffer(region, copy))
                }
                (_, Some(image)) => (image.pixel.numbers(), Saved::Image(image, image.to_bytes()?)),
                _ => continue,
            };
            outputs.push(Output { name: parameter.name(), element, saved });
        }
        Ok(Self(outputs))
    }

    pub fn restore(&self, queue: &Queue) -> Result<()> {
        self.0.iter().try_for_each(|output| match &output.saved {
            Saved::Buffer(region, copy) => region.copy_from(queue.borrowed()?, copy.region()),
            Saved::Image(image, pixels) => image.write(&[0; 3], &image.size, pixels),
        })
    }

    pub fn read(&self) -> Result<Vec<Vec<u8>>> {
        let read = |output: &Output<'_>| match output.saved {
            Saved::Buffer(region, _) => View::new(region).to_vec(),
            Saved::Image(image, _) => image.to_bytes(),
        };
        self.0.iter().map(read).collect()
    }

    /// How two readings differ, in words that go on to say where the second is from.
    pub fn compare(
        &self,
        [got, wanted]: [&[Vec<u8>]; 2],
        tolerance: Option<f64>,
    ) -> Option<String> {
        if got.len() != wanted.len() {
            return Some(format!("it has {}, but {}", counted(got.len(), "output"), wanted.len()));
        }
        self.0.iter().zip(got).zip(wanted).find_map(
            |((Output { name, element, .. }, got), wanted)| {
                if got.len() != wanted.len() {
                    return Some(format!("`{name}` has {} bytes, but {}", got.len(), wanted.len()));
                }
                let Difference { place, got, wanted } =
                    first_difference(element, [got, wanted], tolerance)?;
                Some(format!("`{name}{place}` is {got}, but {wanted}"))
            },
        )
    }
}
