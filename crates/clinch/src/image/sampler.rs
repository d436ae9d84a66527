//! How a kernel's image reads treat coordinates.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::{Arc, Mutex};

use clinch_syntax::checked::Hidden;
use opencl_sys as cl;

use super::storage::require_images;
use crate::driver::RawSampler;
use crate::error::error;
use crate::sync::lock;
use crate::{Device, Result};

/// What an image's coordinates count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coordinates {
    /// Pixels.
    Pixels,
    /// 0.0 to 1.0 across the image.
    Normalized,
}

/// What a read outside an image gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Addressing {
    /// Nothing defined: the kernel must stay inside.
    None,
    /// The nearest pixel of the edge.
    ClampToEdge,
    /// The border colour, which is black.
    ClampToBorder,
    /// The image, tiled. It needs normalized coordinates.
    Repeat,
    /// The image, tiled with every other tile mirrored. It needs normalized coordinates.
    MirroredRepeat,
}

/// What a read between pixels gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A weighted mean of the pixels around, with `read_imagef` only.
    Linear,
}

/// A context's samplers, one for each setting. They are kept until its work has run, because PoCL
/// frees a released sampler that a queued kernel has still to read.
#[derive(Default)]
struct Samplers(Mutex<HashMap<(bool, u32, u32), Arc<RawSampler>>>);

/// The argument for a `sampler_t` parameter.
#[derive(Clone)]
pub struct Sampler {
    pub(crate) raw: Arc<RawSampler>,
    /// What a checked kernel must know of it.
    pub(crate) mode: u32,
    device: Device,
}

impl Sampler {
    /// Makes a sampler for kernels on `device`.
    pub fn new(
        device: &Device,
        coordinates: Coordinates,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Self> {
        require_images(device)?;
        let normalized = coordinates == Coordinates::Normalized;
        if !normalized && matches!(addressing, Addressing::Repeat | Addressing::MirroredRepeat) {
            return Err(error!(
                Argument,
                "`Addressing::{addressing:?}` is undefined for pixel coordinates; use `Coordinates::Normalized`"
            ));
        }
        let mode = Hidden::sampler_mode(addressing != Addressing::None, normalized);
        let addressing = match addressing {
            Addressing::None => cl::CL_ADDRESS_NONE,
            Addressing::ClampToEdge => cl::CL_ADDRESS_CLAMP_TO_EDGE,
            Addressing::ClampToBorder => cl::CL_ADDRESS_CLAMP,
            Addressing::Repeat => cl::CL_ADDRESS_REPEAT,
            Addressing::MirroredRepeat => cl::CL_ADDRESS_MIRRORED_REPEAT,
        };
        let filter = match filter {
            Filter::Nearest => cl::CL_FILTER_NEAREST,
            Filter::Linear => cl::CL_FILTER_LINEAR,
        };
        let context = device.context()?;
        context.check_alive()?;
        let samplers = context.extensions.get_or_init(Samplers::default);
        let raw = match lock(&samplers.0).entry((normalized, addressing, filter)) {
            Entry::Occupied(known) => Arc::clone(known.get()),
            Entry::Vacant(place) => {
                let raw = context.raw.sampler(normalized, addressing, filter)?;
                Arc::clone(place.insert(Arc::new(raw)))
            }
        };
        Ok(Self { raw, mode, device: device.clone() })
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        &self.device
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("device", &self.device).finish_non_exhaustive()
    }
}
