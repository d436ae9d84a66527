//! The one type that every buffer and view dereferences to.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};

use bytemuck::Pod;

use super::allocation::Span;
use super::{Region, View, ViewMut, host};
use crate::error::error;
use crate::text::counted;
use crate::{Device, Result};

/// Elements on a device: what `[T]` is to `Vec<T>`.
///
/// [`Buffer`](crate::Buffer), [`Memory`](crate::Memory), [`View`] and [`ViewMut`] dereference to
/// it, and kernels take `&Slice<T>` or `&mut Slice<T>`. All positions and lengths count elements.
/// Its methods use the device's default queue. Those that take or give host memory return when
/// they are done with it; the others only enqueue.
#[repr(transparent)]
pub struct Slice<T> {
    element: PhantomData<T>,
    /// Always one span. Being unsized stops `mem::swap` from trading two borrows.
    span: [Span],
}

impl<T> Slice<T> {
    /// # Safety
    /// The span's allocation must outlive the reference.
    #[inline]
    pub(super) unsafe fn from_span(span: &Span) -> &Self {
        // SAFETY: `Slice` is transparent over `[Span]`.
        unsafe { &*(std::ptr::from_ref(std::slice::from_ref(span)) as *const Self) }
    }

    /// # Safety
    /// As `from_span`, and the holder must have the right to write the span's bytes.
    #[inline]
    pub(super) unsafe fn from_span_mut(span: &mut Span) -> &mut Self {
        // SAFETY: `Slice` is transparent over `[Span]`.
        unsafe { &mut *(std::ptr::from_mut(std::slice::from_mut(span)) as *mut Self) }
    }

    #[inline]
    pub(crate) fn region(&self) -> Region<'_> {
        // SAFETY: a `Slice` is only made from a span whose allocation outlives it.
        unsafe { self.span[0].region() }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.region().bytes.checked_div(size_of::<T>()).unwrap_or(0)
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.region().bytes == 0
    }

    /// The device that holds the elements, or `None` for [`View::null`].
    pub fn device(&self) -> Option<&Device> {
        self.region().device()
    }

    pub(super) fn debug(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct(name);
        fields
            .field("element", &type_name::<T>())
            .field("len", &self.len())
            .field("device", &self.device())
            .finish()
    }

    pub(super) fn part(&self, range: impl RangeBounds<usize>) -> Result<Region<'_>> {
        let range = element_range(range, self.len())?;
        Ok(self.region().part(range.start * size_of::<T>(), range.len() * size_of::<T>()))
    }

    pub(super) fn require_len(&self, other: usize, what: &str) -> Result<()> {
        if other == self.len() {
            return Ok(());
        }
        Err(error!(
            Range,
            "{what} has {}, but the device's slice has {}; make them equal with `slice` or `slice_mut`",
            counted(other, "element"),
            self.len()
        ))
    }

    fn equal_parts<const N: usize>(&self) -> Result<[Region<'_>; N]> {
        let whole = self.region();
        if N == 0 || !self.len().is_multiple_of(N) {
            let len = counted(self.len(), "element");
            return Err(error!(
                Range,
                "{len} do not divide into {N} equal components; allocate a multiple of {N}"
            ));
        }
        Ok(std::array::from_fn(|index| whole.part(index * (whole.bytes / N), whole.bytes / N)))
    }

    fn recast<U>(&self) -> Result<Region<'_>> {
        let (region, target) = (self.region(), type_name::<U>());
        if size_of::<U>() == 0 || !region.bytes.is_multiple_of(size_of::<U>()) {
            return Err(error!(
                Range,
                "{} are not a whole number of `{target}`, which takes {}; cast a range that is",
                counted(region.bytes, "byte"),
                size_of::<U>()
            ));
        }
        if !region.offset.is_multiple_of(align_of::<U>()) {
            return Err(error!(
                Range,
                "the view starts at byte {}, but `{target}` must start at a multiple of {}; cast first, then take the range",
                region.offset,
                align_of::<U>()
            ));
        }
        Ok(region)
    }
}

/// `range`, if it lies within `len` elements.
pub(crate) fn element_range(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => start.max(len as u128),
    };
    if start > end {
        return Err(error!(
            Range,
            "the range {start}..{end} ends before it starts, in a slice of {}",
            counted(len, "element")
        ));
    }
    if end > len as u128 {
        let end =
            if range.end_bound() == Bound::Unbounded { String::new() } else { end.to_string() };
        return Err(error!(
            Range,
            "the range {start}..{end} is out of bounds for a slice of {}; ranges count elements, not bytes",
            counted(len, "element")
        ));
    }
    Ok(start as usize..end as usize)
}

impl<T: Pod> Slice<T> {
    /// Copies the elements to a new vector.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let (region, mut vec) = (self.region(), Vec::<T>::new());
        host::reserve(&mut vec, self.len())?;
        // SAFETY: the vector has room for the region, the read fills all of it, and any bytes are a `T`.
        unsafe {
            region.on_default_queue(|queue| region.read_into(queue, vec.as_mut_ptr().cast()))?;
            vec.set_len(self.len());
        }
        Ok(vec)
    }

    /// Copies the elements to `host`, which must have the same length.
    pub fn read(&self, host: &mut [T]) -> Result<()> {
        self.require_len(host.len(), "the host's slice")?;
        let region = self.region();
        region.on_default_queue(|queue| region.read(queue, bytemuck::cast_slice_mut(host)))
    }

    /// Copies one element to the host.
    pub fn get(&self, index: usize) -> Result<T> {
        let mut element = [T::zeroed()];
        self.slice(index..=index)?.read(&mut element)?;
        Ok(element[0])
    }

    /// Replaces the elements with `host`, which must have the same length.
    pub fn write(&mut self, host: &[T]) -> Result<()> {
        self.require_len(host.len(), "the host's slice")?;
        let region = self.region();
        region.on_default_queue(|queue| region.write(queue, bytemuck::cast_slice(host)))
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        let region = self.region();
        region.on_default_queue(|queue| region.fill(queue, bytemuck::bytes_of(&value)))
    }

    /// Replaces the elements with those of `source`, which must have the same length.
    ///
    /// `source` may be on another device; the copy then goes through the host, and waits.
    pub fn copy_from(&mut self, source: &Slice<T>) -> Result<()> {
        self.require_len(source.len(), "the source")?;
        let region = self.region();
        region.on_default_queue(|queue| region.copy_from(queue, source.region()))
    }

    /// All the elements, as a value that a bundle can hold.
    #[inline]
    pub fn view(&self) -> View<'_, T> {
        View::new(self.region())
    }

    /// All the elements, as a mutable value that a bundle can hold.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(self.region())
    }

    /// The elements of `range`, with no copy. A view may start anywhere.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.part(range).map(View::new)
    }

    /// The elements of `range`, for writing, with no copy.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.part(range).map(ViewMut::new)
    }

    /// The elements before `middle` and those from it on, both for writing.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        Ok((ViewMut::new(self.part(..middle)?), ViewMut::new(self.part(middle..)?)))
    }

    /// The same elements twice, for a kernel that works in place through two parameters.
    ///
    /// A launch refuses the pair if either parameter is `restrict`.
    pub fn aliased(&mut self) -> (View<'_, T>, ViewMut<'_, T>) {
        let region = Region { aliased: true, ..self.region() };
        (View::new(region), ViewMut::new(region))
    }

    /// `N` equal parts, for data laid out as all x, then all y, and so on.
    pub fn components<const N: usize>(&self) -> Result<[View<'_, T>; N]> {
        Ok(self.equal_parts()?.map(View::new))
    }

    /// As [`components`](Self::components), for writing.
    pub fn components_mut<const N: usize>(&mut self) -> Result<[ViewMut<'_, T>; N]> {
        Ok(self.equal_parts()?.map(ViewMut::new))
    }

    /// The same bytes as elements of type `U`. The size and the start must suit `U`.
    pub fn cast<U: Pod>(&self) -> Result<View<'_, U>> {
        self.recast::<U>().map(View::new)
    }

    /// As [`cast`](Self::cast), for writing.
    pub fn cast_mut<U: Pod>(&mut self) -> Result<ViewMut<'_, U>> {
        self.recast::<U>().map(ViewMut::new)
    }
}

impl<T> AsRef<Slice<T>> for Slice<T> {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl<T> AsMut<Slice<T>> for Slice<T> {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl<T> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.debug("Slice", f)
    }
}

/// Makes a holder of a span dereference to `Slice`, and print as one.
macro_rules! holds_slice {
    ($name:ident $(<$life:lifetime>)?, $($span:ident).+) => {
        impl<T> std::ops::Deref for $name<$($life,)? T> {
            type Target = $crate::Slice<T>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                // SAFETY: the holder owns or borrows the span's allocation.
                unsafe { $crate::Slice::from_span(&self.$($span).+) }
            }
        }

        impl<T> AsRef<$crate::Slice<T>> for $name<$($life,)? T> {
            fn as_ref(&self) -> &$crate::Slice<T> {
                self
            }
        }

        impl<T> std::fmt::Debug for $name<$($life,)? T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.debug(stringify!($name), f)
            }
        }
    };
    (mut $name:ident $(<$life:lifetime>)?, $($span:ident).+) => {
        holds_slice!($name $(<$life>)?, $($span).+);

        impl<T> AsMut<$crate::Slice<T>> for $name<$($life,)? T> {
            fn as_mut(&mut self) -> &mut $crate::Slice<T> {
                self
            }
        }

        impl<T> std::ops::DerefMut for $name<$($life,)? T> {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                // SAFETY: the holder owns the span's allocation, or borrows its bytes mutably.
                unsafe { $crate::Slice::from_span_mut(&mut self.$($span).+) }
            }
        }
    };
}
pub(super) use holds_slice;
