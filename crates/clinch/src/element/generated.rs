//! What generated types call, through `clinch::__private`.

pub use std::boxed::Box;
use std::fmt::{self, Debug, Formatter};
use std::ops::{IndexMut, Neg, Range};

use bytemuck::{Pod, bytes_of, bytes_of_mut};
pub use clinch_check::{Field, Shape, Type};

use crate::Element;

/// What a generic module can count on in any field. This and the next three are sets of bounds.
pub trait Data: Element + Debug + PartialEq {}
impl<T: Element + Debug + PartialEq> Data for T {}

/// An array whose length depends on a module's type parameter.
pub trait Array<T>: Data + AsRef<[T]> + AsMut<[T]> {}
impl<T, A: Data + AsRef<[T]> + AsMut<[T]>> Array<T> for A {}

/// A vector of `N` lanes of `T`.
pub trait Vector<T, const N: usize>:
    Data + Default + From<[T; N]> + Into<[T; N]> + IndexMut<usize, Output = T>
{
}
impl<T, const N: usize, V> Vector<T, N> for V where
    V: Data + Default + From<[T; N]> + Into<[T; N]> + IndexMut<usize, Output = T>
{
}

/// A number that can be negated.
pub trait Signed: Neg<Output = Self> {}
impl<T: Neg<Output = T>> Signed for T {}

/// A record's padding, for a `const fn`.
#[inline]
pub const fn zeroed<P: Pod>() -> P {
    // SAFETY: any bytes are a value of a `Pod` type.
    unsafe { std::mem::zeroed() }
}

/// Copies out the member that starts `offset` bytes into `record`, aligned or not.
#[inline]
pub fn read_member<R: Pod, M: Pod>(record: &R, offset: usize) -> M {
    bytemuck::pod_read_unaligned(&bytes_of(record)[offset..][..size_of::<M>()])
}

/// Copies in the member that starts `offset` bytes into `record`, aligned or not.
#[inline]
pub fn write_member<R: Pod, M: Pod>(record: &mut R, offset: usize, member: &M) {
    bytes_of_mut(record)[offset..][..size_of::<M>()].copy_from_slice(bytes_of(member));
}

/// Whether two records agree in these bytes.
#[inline]
pub fn same_bytes<R: Pod>(left: &R, right: &R, bytes: Range<usize>) -> bool {
    bytes_of(left)[bytes.clone()] == bytes_of(right)[bytes]
}

/// Formats a record as `#[derive(Debug)]` would if it had only these members.
pub fn debug_members(
    f: &mut Formatter<'_>,
    name: &str,
    members: &[(&str, &dyn Debug)],
) -> fmt::Result {
    let mut record = f.debug_struct(name);
    for (name, value) in members {
        record.field(name, value);
    }
    record.finish()
}
