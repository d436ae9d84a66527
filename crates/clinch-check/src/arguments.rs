//! Matching arguments with parameters: by name or position, then by kind, type and place.

use clinch_syntax::{ImageKind, PixelClass};

use crate::{
    ArgumentRefusal, LimitRefusal, ListRefusal, Parameter, ParameterKind, Refusal, Rules, Type,
};

/// An argument, as far as the rules can see it.
#[derive(Clone, Copy, Debug)]
pub enum Given {
    /// A value of this many bytes.
    Value(usize),
    /// A buffer or a view of one, or `None` for a null pointer.
    Buffer(Option<GivenBuffer>),
    /// Local memory.
    Local,
    /// An image.
    Image(GivenImage),
    /// A sampler.
    Sampler,
}

/// A buffer argument.
#[derive(Clone, Copy, Debug)]
pub struct GivenBuffer {
    /// Bytes from the start of its allocation.
    pub offset: usize,
    /// Its length in bytes.
    pub bytes: usize,
    /// Whether the caller may write it.
    pub is_mutable: bool,
    /// Whether it was created for kernels only to read.
    pub is_read_only: bool,
    /// Whether it was created for kernels only to write.
    pub is_write_only: bool,
}

/// An image argument.
#[derive(Clone, Copy, Debug)]
pub struct GivenImage {
    /// Its dimensions.
    pub kind: ImageKind,
    /// The accessors that are defined for its channels.
    pub pixels: PixelClass,
    /// The names of its channel order and channel type, for refusals.
    pub format: [&'static str; 2],
    /// Whether the caller may write it.
    pub is_mutable: bool,
}

impl Given {
    /// What it is, as in "was given a buffer".
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Value(_) => "a value",
            Self::Buffer(_) => "a buffer",
            Self::Local => "local memory",
            Self::Image(_) => "an image",
            Self::Sampler => "a sampler",
        }
    }
}

impl Rules {
    /// Fills `places` with the index of each parameter's argument. Named arguments go first, and the
    /// others take the remaining parameters in order. Gives the refusals of those that found none.
    pub fn place<'n>(
        &self,
        names: impl ExactSizeIterator<Item = Option<&'n str>> + Clone,
        places: &mut [Option<usize>],
    ) -> Vec<Refusal> {
        let mut strays = Vec::new();
        for (index, name) in names.clone().enumerate().filter_map(|(i, name)| Some((i, name?))) {
            match self.parameters.iter().position(|parameter| parameter.name == name) {
                Some(slot) if places[slot].is_none() => places[slot] = Some(index),
                Some(_) => strays.push(Refusal::List(ListRefusal::Repeated(name.to_owned()))),
                None => strays.push(Refusal::List(ListRefusal::Unknown {
                    name: name.to_owned(),
                    known: self.names(),
                })),
            }
        }
        let given = names.len();
        let mut unnamed = names.enumerate().filter(|(_, name)| name.is_none());
        let open = places.iter_mut().filter(|place| place.is_none());
        open.zip(&mut unnamed).for_each(|(place, (index, _))| *place = Some(index));
        strays.extend(unnamed.next().map(|_| *self.wrong_count(given)));
        strays
    }

    /// The refusal of `given` arguments, which is not the number of parameters.
    #[cold]
    pub fn wrong_count(&self, given: usize) -> Box<Refusal> {
        Box::new(Refusal::List(ListRefusal::Count { given, parameters: self.names() }))
    }

    fn names(&self) -> Vec<String> {
        self.parameters.iter().map(|parameter| parameter.name.clone()).collect()
    }

    /// Checks the argument for `slot`. `ty` is that of the value or the elements, if it is known.
    pub fn check_argument(
        &self,
        slot: usize,
        given: Given,
        ty: Option<&'static Type>,
    ) -> Result<(), Box<Refusal>> {
        let parameter = &self.parameters[slot];
        if let Some(problem) = parameter.refusal(given, ty) {
            return Err(problem.of(parameter));
        }
        match given {
            Given::Buffer(Some(buffer)) if parameter.kind == ParameterKind::Constant => {
                self.check_constant(parameter, buffer.bytes)
            }
            _ => Ok(()),
        }
    }

    fn check_constant(&self, parameter: &Parameter, bytes: usize) -> Result<(), Box<Refusal>> {
        let (limits, count) = (&self.limits, self.constant_count);
        let refusal = if bytes as u64 > limits.constant_size {
            let parameter = parameter.name.clone();
            LimitRefusal::ConstantSize { parameter, bytes, limit: limits.constant_size }
        } else if count > limits.constant_count {
            LimitRefusal::ConstantCount { count, limit: limits.constant_count }
        } else {
            return Ok(());
        };
        Err(refusal.on(&limits.device))
    }

    /// Whether any parameter is `restrict`.
    pub fn has_restrict(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.is_restrict)
    }

    /// Checks the `restrict` parameters. `overlap` tells whether two slots' buffers share bytes.
    pub fn check_restrict(
        &self,
        overlap: impl Fn(usize, usize) -> bool,
    ) -> Result<(), Box<Refusal>> {
        let buffers = || self.parameters.iter().enumerate().filter(|(_, each)| each.is_buffer());
        for (slot, parameter) in buffers().filter(|(_, each)| each.is_restrict) {
            let clash = buffers().find(|&(theirs, other)| {
                theirs != slot
                    && (parameter.is_writable || other.is_writable)
                    && overlap(slot, theirs)
            });
            if let Some((_, other)) = clash {
                return Err(ArgumentRefusal::Overlaps(other.name.clone()).of(parameter));
            }
        }
        Ok(())
    }
}

impl Parameter {
    fn refusal(&self, given: Given, ty: Option<&'static Type>) -> Option<ArgumentRefusal> {
        let is_of_its_kind = match (given, self.kind) {
            (Given::Buffer(_), _) => self.is_buffer(),
            (Given::Value(_), ParameterKind::Value)
            | (Given::Local, ParameterKind::Local)
            | (Given::Image(_), ParameterKind::Image(_))
            | (Given::Sampler, ParameterKind::Sampler) => true,
            _ => false,
        };
        if !is_of_its_kind {
            return Some(ArgumentRefusal::Kind(given));
        }
        if let Some(ty) = ty.filter(|&ty| !std::ptr::eq(ty, self.ty) && !ty.stands_for(self.ty)) {
            return Some(ArgumentRefusal::Type(given, ty));
        }
        match given {
            Given::Value(bytes) if bytes != self.size() => Some(ArgumentRefusal::Size(bytes)),
            Given::Buffer(Some(buffer)) => self.buffer_refusal(buffer),
            Given::Image(image) => self.image_refusal(image),
            _ => None,
        }
    }

    fn buffer_refusal(&self, buffer: GivenBuffer) -> Option<ArgumentRefusal> {
        match self.is_writable {
            true if !buffer.is_mutable => Some(ArgumentRefusal::Immutable),
            true if buffer.is_read_only => Some(ArgumentRefusal::ReadOnly),
            false if buffer.is_write_only => Some(ArgumentRefusal::WriteOnly),
            // Alignments are powers of two.
            _ if buffer.offset & (self.align - 1) != 0 && buffer.bytes > 0 => {
                Some(ArgumentRefusal::Misaligned(buffer.offset))
            }
            _ => None,
        }
    }

    fn image_refusal(&self, image: GivenImage) -> Option<ArgumentRefusal> {
        if self.kind != ParameterKind::Image(image.kind) {
            return Some(ArgumentRefusal::ImageKind(image.kind));
        }
        if self.is_writable && !image.is_mutable {
            return Some(ArgumentRefusal::Immutable);
        }
        let misuse = self.image_uses.iter().find(|used| used.class != image.pixels)?;
        Some(ArgumentRefusal::Pixels(image, misuse.clone()))
    }
}
