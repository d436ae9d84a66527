//! Arguments with their types set aside.

use std::fmt;

use clinch_check::{Given, GivenBuffer, GivenImage};
use smallvec::SmallVec;

use super::Local;
use crate::element::Type;
use crate::image::{AnyImage, Storage, pixel};
use crate::memory::{KernelAccess, Region};
use crate::queue::Use;
use crate::{
    Buffer, Device, Element, Image1d, Image1dArray, Image2d, Image2dArray, Image3d, Memory, Pixel,
    Sampler, Slice, View, ViewMut,
};

/// One argument for [`Kernel::launch_with`](crate::Kernel::launch_with).
///
/// It converts from whatever a generated method takes: a value, `&buffer`, `&mut buffer`, a view,
/// a [`Local`], an image or a sampler.
///
/// ```
/// # use clinch::{Arg, Buffer, Device, Program};
/// # let device = Device::best()?;
/// # let source = "kernel void scale(global float* x, float factor) { x[get_global_id(0)] *= factor; }";
/// # let kernel = Program::build_checked(&device, source)?.kernel("scale")?;
/// # let mut x = Buffer::from_slice(&device, &[1.0f32, 2.0])?;
/// kernel.launch_with(2, &mut [Arg::from(10.0f32).named("factor"), Arg::from(&mut x).named("x")])?;
/// # assert_eq!(x.to_vec()?, [10.0, 20.0]);
/// # Ok::<(), clinch::Error>(())
/// ```
// In this order the compiler writes each field in place, and copies no padding.
#[repr(C)]
pub struct Arg<'a> {
    /// The value's or the elements' type, where it has still to be checked.
    pub(super) ty: Option<&'static Type>,
    name: Option<&'a str>,
    pub(super) payload: Payload<'a>,
}

// A tag of its own is faster to test than a niche.
#[repr(u8)]
pub(super) enum Payload<'a> {
    /// A value of up to eight bytes, which come first in `bits`.
    Word {
        len: u8,
        bits: u64,
    },
    Borrowed(&'a [u8]),
    Owned(SmallVec<[u8; 16]>),
    Buffer {
        mutable: bool,
        region: Region<'a>,
    },
    Local {
        len: Option<usize>,
        element_size: usize,
    },
    Image {
        storage: &'a Storage,
        mutable: bool,
    },
    Sampler(&'a Sampler),
}

/// All that the rules see of an argument, but for its place and its size: its kind, its device and
/// its access, then its type's address.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Signature(u64, usize);

impl Payload<'_> {
    /// `None` if `value` is wider than a word.
    #[inline(always)]
    fn word(value: &[u8]) -> Option<Self> {
        let mut bytes = [0; 8];
        bytes.get_mut(..value.len())?.copy_from_slice(value);
        Some(Self::Word { len: value.len() as u8, bits: u64::from_ne_bytes(bytes) })
    }

    #[inline]
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Word { len, bits } => bytemuck::bytes_of(bits).get(..usize::from(*len)),
            Self::Borrowed(bytes) => Some(bytes),
            Self::Owned(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// What the rules see of it.
    pub fn given(&self) -> Given {
        match *self {
            Self::Buffer { region, mutable } => {
                Given::Buffer(region.allocation.map(|allocation| GivenBuffer {
                    offset: region.offset,
                    bytes: region.bytes,
                    is_mutable: mutable,
                    is_read_only: allocation.access == KernelAccess::ReadOnly,
                    is_write_only: allocation.access == KernelAccess::WriteOnly,
                }))
            }
            Self::Local { .. } => Given::Local,
            Self::Image { storage, mutable } => Given::Image(GivenImage {
                kind: storage.kind,
                pixels: storage.pixel.class,
                format: pixel::names_of(storage.pixel.format).unwrap_or_default(),
                is_mutable: mutable,
            }),
            Self::Sampler(_) => Given::Sampler,
            _ => Given::Value(self.bytes().map_or(0, <[u8]>::len)),
        }
    }

    pub fn device(&self) -> Option<&Device> {
        match self {
            Self::Buffer { region, .. } => region.device(),
            Self::Image { storage, .. } => Some(&storage.device),
            Self::Sampler(sampler) => Some(sampler.device()),
            _ => None,
        }
    }
}

impl<'a> Arg<'a> {
    #[inline(always)]
    fn new(payload: Payload<'a>) -> Self {
        Self { payload, ty: None, name: None }
    }

    #[inline]
    fn copy_of(bytes: &[u8]) -> Self {
        Self::new(Payload::word(bytes).unwrap_or_else(|| Payload::Owned(bytes.into())))
    }

    #[inline]
    fn of<T: Element>(self) -> Self {
        self.typed(T::TYPE)
    }

    #[inline]
    pub(crate) fn typed(self, ty: &'static Type) -> Self {
        Self { ty: Some(ty), ..self }
    }

    #[inline]
    pub(crate) fn buffer(region: Region<'a>, mutable: bool) -> Self {
        Self::new(Payload::Buffer { region, mutable })
    }

    #[inline]
    pub(crate) fn local<T>(local: Local<T>) -> Self {
        Self::local_elements(local.len, size_of::<T>())
    }

    #[inline]
    pub(crate) fn local_elements(len: Option<usize>, element_size: usize) -> Self {
        Self::new(Payload::Local { len, element_size })
    }

    pub(crate) fn image(storage: &'a Storage, mutable: bool) -> Self {
        Self::new(Payload::Image { storage, mutable })
    }

    /// A value given as the bytes that the device expects. Only their number is checked.
    #[inline]
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self::new(Payload::word(bytes).unwrap_or(Payload::Borrowed(bytes)))
    }

    /// Gives it to the parameter called `name`, or to a bundle's field such as `lists.ids`.
    #[must_use]
    pub fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Lets the kernel take its bytes as whatever type the parameter has.
    ///
    /// This is for tools that learn types from the kernel. Lengths then count the kernel's elements.
    #[must_use]
    pub fn untyped(self) -> Self {
        Self { ty: None, ..self }
    }

    pub(crate) fn name(&self) -> Option<&'a str> {
        self.name
    }

    pub(crate) fn ty(&self) -> Option<&'static Type> {
        self.ty
    }

    pub(crate) fn is_mutable(&self) -> bool {
        matches!(
            self.payload,
            Payload::Buffer { mutable: true, .. } | Payload::Image { mutable: true, .. }
        )
    }

    pub(crate) fn storage(&self) -> Option<&'a Storage> {
        match self.payload {
            Payload::Image { storage, .. } => Some(storage),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn region(&self) -> Option<Region<'a>> {
        match self.payload {
            Payload::Buffer { region, .. } => Some(region),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn used(&self, writes: bool) -> Option<Use<'a>> {
        let block = match self.payload {
            Payload::Buffer { region, .. } => region.block()?,
            Payload::Image { storage, .. } => &storage.block,
            _ => return None,
        };
        Some(Use { order: &block.order, writes })
    }

    /// The same argument, borrowing from this one.
    pub(crate) fn reborrow(&self) -> Arg<'_> {
        let payload = match self.payload {
            Payload::Word { len, bits } => Payload::Word { len, bits },
            Payload::Borrowed(bytes) => Payload::Borrowed(bytes),
            Payload::Owned(ref bytes) => Payload::Borrowed(bytes),
            Payload::Buffer { region, mutable } => Payload::Buffer { region, mutable },
            Payload::Local { len, element_size } => Payload::Local { len, element_size },
            Payload::Image { storage, mutable } => Payload::Image { storage, mutable },
            Payload::Sampler(sampler) => Payload::Sampler(sampler),
        };
        Arg { payload, ty: self.ty, name: None }
    }

    #[inline(always)]
    fn signed(&self, kind: u64, facts: u64) -> Signature {
        Signature(facts << 3 | kind, self.ty.map_or(0, |ty| std::ptr::from_ref(ty).addr()))
    }

    #[inline(always)]
    pub(super) fn word_signature(&self, len: u8) -> Signature {
        self.signed(1, len.into())
    }

    #[inline(always)]
    pub(super) fn buffer_signature(&self, traits: u64, aliased: bool, mutable: bool) -> Signature {
        self.signed(2, traits << 2 | u64::from(aliased) << 1 | u64::from(mutable))
    }

    #[inline(never)]
    pub(super) fn signature(&self) -> Signature {
        match self.payload {
            Payload::Word { len, .. } => self.word_signature(len),
            Payload::Buffer { region, mutable } => {
                self.buffer_signature(region.digest().traits, region.aliased, mutable)
            }
            Payload::Borrowed(bytes) => self.signed(3, bytes.len() as u64),
            Payload::Owned(ref bytes) => self.signed(3, bytes.len() as u64),
            Payload::Local { len, element_size } => {
                self.signed(4 + u64::from(len.is_none()), element_size as u64)
            }
            Payload::Image { storage, mutable } => {
                let format = (storage.kind as u64) << 3 | (storage.pixel.class as u64) << 1;
                self.signed(6, storage.device.serial() << 8 | format | u64::from(mutable))
            }
            Payload::Sampler(sampler) => self.signed(7, sampler.device().serial()),
        }
    }
}

impl fmt::Debug for Arg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Arg");
        fields
            .field("name", &self.name)
            .field("kind", &self.payload.given().describe())
            .field("type", &self.ty.map(ToString::to_string))
            .finish()
    }
}

/// The arguments of one launch, as they are gathered.
#[derive(Default)]
pub struct ArgList<'a> {
    args: SmallVec<[Arg<'a>; 24]>,
    has_names: bool,
}

impl<'a> ArgList<'a> {
    #[inline(always)]
    fn push(&mut self, arg: Arg<'a>) {
        self.has_names |= arg.name.is_some();
        self.args.push(arg);
    }

    /// The arguments, and whether any is named.
    #[inline]
    pub(crate) fn contents(&self) -> (&[Arg<'a>], bool) {
        (&self.args, self.has_names)
    }
}

/// What [`Kernel::launch`](crate::Kernel::launch) takes: anything that converts to an [`Arg`],
/// `&mut` a generated bundle, or a tuple of these.
///
/// Only clinch and its macros implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel argument",
    note = "pass a number of fixed width such as `n as u32`, `&buffer`, `&mut buffer`, a `Local`, an image or a sampler"
)]
pub trait Arguments<'a> {
    #[doc(hidden)]
    fn push_to(self, list: &mut ArgList<'a>);
}

impl<'a> Arguments<'a> for Arg<'a> {
    #[inline]
    fn push_to(self, list: &mut ArgList<'a>) {
        list.push(self);
    }
}

macro_rules! conversions {
    ($([$($generics:tt)*] $source:ty => |$value:ident| $arg:expr;)*) => {$(
        impl<'a, $($generics)*> From<$source> for Arg<'a> {
            #[inline]
            fn from($value: $source) -> Self {
                $arg
            }
        }

        impl<'a, $($generics)*> Arguments<'a> for $source {
            #[inline]
            fn push_to(self, list: &mut ArgList<'a>) {
                list.push(self.into());
            }
        }
    )*};
}

conversions! {
    [T: Element] T => |value| Arg::copy_of(bytemuck::bytes_of(&value)).of::<T>();
    [T: Element] Local<T> => |local| Arg::local(local).of::<T>();
    [T: Element] &'a View<'_, T> => |view| Arg::buffer(view.region(), false).of::<T>();
    [T: Element] View<'a, T> => |view| Arg::buffer(view.into_region(), false).of::<T>();
    [T: Element] ViewMut<'a, T> => |view| Arg::buffer(view.into_region(), true).of::<T>();
    [] &'a Sampler => |sampler| Arg::new(Payload::Sampler(sampler));
}

macro_rules! writable {
    (slices $($holder:ty),*) => {$(conversions! {
        [T: Element] &'a $holder => |slice| Arg::buffer(slice.region(), false).of::<T>();
        [T: Element] &'a mut $holder => |slice| Arg::buffer(slice.region(), true).of::<T>();
    })*};
    (images $($image:ident),*) => {$(conversions! {
        [P: Pixel] &'a $image<P> => |image| Arg::image(image.storage(), false);
        [P: Pixel] &'a mut $image<P> => |image| Arg::image(<$image<P>>::storage(image), true);
    })*};
}

writable!(slices Slice<T>, Buffer<T>, Memory<T>, ViewMut<'_, T>);
writable!(images Image1d, Image1dArray, Image2d, Image2dArray, Image3d);

macro_rules! tuples {
    () => {
        impl<'a> Arguments<'a> for () {
            fn push_to(self, _: &mut ArgList<'a>) {}
        }
    };
    ($first:ident $($rest:ident)*) => {
        impl<'a, $first: Arguments<'a>, $($rest: Arguments<'a>),*> Arguments<'a> for ($first, $($rest,)*) {
            #[inline]
            #[allow(non_snake_case, reason = "each type's name serves for its value too")]
            fn push_to(self, list: &mut ArgList<'a>) {
                let ($first, $($rest,)*) = self;
                $first.push_to(list);
                $($rest.push_to(list);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z AA AB AC AD AE AF AG AH AI AJ AK AL AM AN);
