//! Borrowed ranges of a buffer.

use std::marker::PhantomData;

use super::allocation::Span;
use super::slice::holds_slice;
use super::{Region, Slice};

/// Elements borrowed for reading. It dereferences to [`Slice`].
///
/// A view is its buffer plus an offset, so it may start at any element. The first launch with a
/// view that does not start at zero builds a second variant of the program.
pub struct View<'a, T> {
    span: Span,
    borrow: PhantomData<&'a Slice<T>>,
}

/// Elements borrowed for writing. It dereferences to [`Slice`].
pub struct ViewMut<'a, T> {
    view: View<'a, T>,
    exclusive: PhantomData<&'a mut Slice<T>>,
}

impl<'a, T> View<'a, T> {
    #[inline]
    pub(crate) fn new(region: Region<'a>) -> Self {
        Self { span: Span::of(region), borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn into_region(self) -> Region<'a> {
        // SAFETY: the view was made from a region of this lifetime.
        unsafe { self.span.region() }
    }

    /// The argument that a kernel sees as a null pointer. Its length is zero.
    pub const fn null() -> Self {
        Self { span: Span::NULL, borrow: PhantomData }
    }
}

impl<'a, T> ViewMut<'a, T> {
    /// `region` must come from a mutable borrow.
    #[inline]
    pub(crate) fn new(region: Region<'a>) -> Self {
        Self { view: View::new(region), exclusive: PhantomData }
    }

    #[inline]
    pub(crate) fn into_region(self) -> Region<'a> {
        self.view.into_region()
    }

    /// As [`View::null`], for a pointer that is not `const`.
    pub const fn null() -> Self {
        Self { view: View::null(), exclusive: PhantomData }
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

holds_slice!(View<'_>, span);
holds_slice!(mut ViewMut<'_>, view.span);
