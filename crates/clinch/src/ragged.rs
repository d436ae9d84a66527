//! Many lists of different lengths in two buffers.

use std::fmt;
use std::ops::Range;

use bytemuck::Pod;

use crate::error::error;
use crate::{Buffer, Device, Result, Slice, View, ViewMut};

/// Rows of different lengths, stored end to end on a device.
///
/// Row `i` is `data[offsets[i]..offsets[i + 1]]`, so there is one offset more than there are
/// rows. The elements can change; the rows' lengths cannot. A kernel takes the two buffers as
/// two parameters, or as two fields of a bundle.
///
/// ```
/// use clinch::{Device, Ragged};
///
/// let device = Device::best()?;
/// let rows = Ragged::from_rows(&device, [&[1, 2, 3][..], &[], &[4]])?;
/// assert_eq!(rows.offsets().to_vec()?, [0, 3, 3, 4]);
/// assert_eq!(rows.row(2)?.to_vec()?, [4]);
/// # Ok::<(), clinch::Error>(())
/// ```
pub struct Ragged<T> {
    data: Buffer<T>,
    offsets: Buffer<u32>,
    /// The offsets again, so that finding a row does not wait for the device.
    bounds: Vec<u32>,
}

impl<T: Pod> Ragged<T> {
    /// Copies rows to the device: slices, vectors or arrays, any of which may be empty.
    ///
    /// # Errors
    ///
    /// If the rows hold more than `u32::MAX` elements in all, or the device has no room for them.
    pub fn from_rows<R: AsRef<[T]>>(
        device: &Device,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<Self> {
        let mut data = Vec::new();
        let mut bounds = vec![0];
        for row in rows {
            let row = row.as_ref();
            let end = u32::try_from(data.len().saturating_add(row.len())).map_err(|_| {
                error!(
                    Range,
                    "row {} takes a ragged array past {} elements, the most that its `uint` \
                     offsets can count; split the rows between several arrays",
                    bounds.len() - 1,
                    u32::MAX
                )
            })?;
            data.extend_from_slice(row);
            bounds.push(end);
        }
        Ok(Self {
            data: Buffer::from_slice(device, &data)?,
            offsets: Buffer::from_slice(device, &bounds)?,
            bounds,
        })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements of all rows, in order.
    pub fn data(&self) -> &Slice<T> {
        &self.data
    }

    /// Where each row starts in [`data`](Self::data), and then where the last one ends.
    pub fn offsets(&self) -> &Slice<u32> {
        &self.offsets
    }

    /// The elements and the offsets together, for a kernel that writes the elements.
    pub fn views_mut(&mut self) -> (ViewMut<'_, T>, View<'_, u32>) {
        (self.data.view_mut(), self.offsets.view())
    }

    /// One row.
    ///
    /// # Errors
    ///
    /// If there is no such row.
    pub fn row(&self, index: usize) -> Result<View<'_, T>> {
        self.data.slice(self.range(index)?)
    }

    /// One row, to be written.
    ///
    /// # Errors
    ///
    /// If there is no such row.
    pub fn row_mut(&mut self, index: usize) -> Result<ViewMut<'_, T>> {
        let range = self.range(index)?;
        self.data.slice_mut(range)
    }

    /// Copies every row to the host, in one transfer.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn to_vecs(&self) -> Result<Vec<Vec<T>>> {
        let data = self.data.to_vec()?;
        let rows = (0..self.len()).map(|index| Ok(data[self.range(index)?].to_vec()));
        rows.collect()
    }

    fn range(&self, index: usize) -> Result<Range<usize>> {
        match self.bounds.get(index..) {
            Some(&[start, end, ..]) => Ok(start as usize..end as usize),
            _ => Err(error!(
                Range,
                "there is no row {index} in a ragged array of {} rows",
                self.len()
            )),
        }
    }
}

impl<T: Pod> fmt::Debug for Ragged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ragged")
            .field("rows", &self.len())
            .field("data", &self.data)
            .finish_non_exhaustive()
    }
}
