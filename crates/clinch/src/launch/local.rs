//! The argument for a `local` pointer.

use std::fmt;
use std::marker::PhantomData;

/// Scratch memory that each work-group gets for a `local T*` parameter.
///
/// It starts with undefined contents, and the host never sees it. A generated method infers `T`;
/// for [`Kernel::launch`](crate::Kernel::launch), name it: `Local::<f32>::per_item()`.
pub struct Local<T> {
    /// `None` for one element a work-item.
    pub(super) len: Option<usize>,
    element: PhantomData<fn() -> T>,
}

impl<T> Local<T> {
    /// `len` elements for each group.
    pub const fn new(len: usize) -> Self {
        Self { len: Some(len), element: PhantomData }
    }

    /// One element for each work-item of a group, whatever the local size turns out to be.
    pub const fn per_item() -> Self {
        Self { len: None, element: PhantomData }
    }
}

impl<T> Clone for Local<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Local<T> {}

impl<T> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.len {
            Some(len) => write!(f, "Local::new({len})"),
            None => f.write_str("Local::per_item()"),
        }
    }
}
