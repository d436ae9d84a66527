//! What generated types call, through `clinch::__private`.

pub use std::boxed::Box;
use std::fmt::{self, Debug, Formatter};
use std::ops::Range;

use bytemuck::{Pod, bytes_of, bytes_of_mut};
pub use clinch_check::{Field, Shape, Type};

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
