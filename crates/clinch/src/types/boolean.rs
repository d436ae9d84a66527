//! `bool` as it lies in device memory.

use std::fmt;
use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};

/// OpenCL C's `bool` in a struct or a buffer.
///
/// A device may write any byte there, which Rust's `bool` cannot hold. Every byte but zero is
/// true, and `==` compares truth.
///
/// ```
/// use clinch::types::Bool;
///
/// assert_eq!(Bool::from(true), Bool::TRUE);
/// assert!(Bool(7).get());
/// ```
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Bool(pub u8);

impl Bool {
    /// `false`.
    pub const FALSE: Self = Self(0);
    /// `true`.
    pub const TRUE: Self = Self(1);

    /// Whether it is true.
    #[inline]
    pub const fn get(self) -> bool {
        self.0 != 0
    }
}

// SAFETY: it is a transparent `u8`.
unsafe impl Zeroable for Bool {}
// SAFETY: it is a transparent `u8`.
unsafe impl Pod for Bool {}

impl From<bool> for Bool {
    #[inline]
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl From<Bool> for bool {
    #[inline]
    fn from(value: Bool) -> Self {
        value.get()
    }
}

impl PartialEq for Bool {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl Eq for Bool {}

impl Hash for Bool {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}

impl fmt::Debug for Bool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
