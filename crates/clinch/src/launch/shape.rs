//! How many work-items run, and in what groups.

use clinch_check::{Grid, Refusal, ShapeRefusal};

/// A size or a position in one to three dimensions: `n`, `[x, y]` or `[x, y, z]`, in `usize`.
#[diagnostic::on_unimplemented(
    message = "a launch size is a `usize` or an array of one to three, not `{Self}`",
    note = "write `n as usize`"
)]
pub trait Extent: sealed::Sealed + Copy {}

mod sealed {
    pub trait Sealed {
        fn sides(&self) -> &[usize];
    }
}

impl Extent for usize {}

impl sealed::Sealed for usize {
    #[inline]
    fn sides(&self) -> &[usize] {
        std::slice::from_ref(self)
    }
}

// A second integer type here, or for `Extent`, would stop plain literals from being inferred.
impl From<usize> for Launch {
    #[inline]
    fn from(global: usize) -> Self {
        Self::new(global)
    }
}

macro_rules! arrays {
    ($($len:literal),*) => {$(
        impl Extent for [usize; $len] {}

        impl sealed::Sealed for [usize; $len] {
            #[inline]
            fn sides(&self) -> &[usize] {
                self
            }
        }

        impl From<[usize; $len]> for Launch {
            #[inline]
            fn from(global: [usize; $len]) -> Self {
                Self::new(global)
            }
        }
    )*};
}

arrays!(1, 2, 3);

/// The shape of a launch. A plain `n`, `[x, y]` or `[x, y, z]` converts to one.
///
/// Exactly the work-items asked for run. With no local size, clinch takes the kernel's
/// `reqd_work_group_size`, or else chooses a fast one. A mistake in a shape is reported by the launch.
///
/// ```
/// use clinch::Launch;
///
/// assert_eq!(Launch::new(1024).local(64).num_groups(), Some(16));
/// assert_eq!(Launch::covering(1000, 64), Launch::groups(16, 64));
/// assert_eq!(Launch::new([640, 480]).num_groups(), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Launch {
    pub(super) grid: Grid,
    flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Flaw {
    LocalDimensions(u8),
    OffsetDimensions(u8),
    Overflow,
}

pub(crate) fn sides_of(extent: impl Extent) -> Vec<usize> {
    extent.sides().to_vec()
}

#[inline]
fn padded(sides: &[usize], filler: usize) -> (u8, [usize; 3]) {
    (sides.len() as u8, std::array::from_fn(|d| sides.get(d).copied().unwrap_or(filler)))
}

impl Launch {
    /// Exactly `global` work-items.
    #[inline]
    pub fn new(global: impl Extent) -> Self {
        let (dimensions, global) = padded(global.sides(), 1);
        Self { grid: Grid { dimensions, global, local: None, offset: [0; 3] }, flaw: None }
    }

    /// Groups of `local` work-items, as many as it takes to cover `items`.
    ///
    /// The size is rounded up, so the kernel must skip the work-items past its data.
    #[inline]
    pub fn covering<E: Extent>(items: E, local: E) -> Self {
        Self::new(items)
            .local(local)
            .resized(|items, local| items.checked_next_multiple_of(local.max(1)))
    }

    /// `count` groups of `local` work-items.
    #[inline]
    pub fn groups<E: Extent>(count: E, local: E) -> Self {
        Self::new(count).local(local).resized(usize::checked_mul)
    }

    #[inline]
    fn resized(mut self, resize: impl Fn(usize, usize) -> Option<usize>) -> Self {
        for (global, local) in self.grid.global.iter_mut().zip(self.grid.local.unwrap_or([1; 3])) {
            match resize(*global, local) {
                Some(size) => *global = size,
                None => self.flaw = Some(Flaw::Overflow),
            }
        }
        self
    }

    /// Sets the size of a work-group, which must divide the global size.
    #[inline]
    pub fn local(self, local: impl Extent) -> Self {
        self.with_local(local.sides())
    }

    #[inline]
    pub(crate) fn with_local(mut self, local: &[usize]) -> Self {
        let (dimensions, local) = padded(local, 1);
        self.grid.local = Some(local);
        self.flaw = self
            .flaw
            .or((dimensions != self.grid.dimensions).then_some(Flaw::LocalDimensions(dimensions)));
        self
    }

    /// Sets the first global id, which is zero otherwise.
    #[inline]
    pub fn offset(mut self, offset: impl Extent) -> Self {
        let dimensions;
        (dimensions, self.grid.offset) = padded(offset.sides(), 0);
        self.flaw = self
            .flaw
            .or((dimensions != self.grid.dimensions).then_some(Flaw::OffsetDimensions(dimensions)));
        self
    }

    /// The number of work-groups in all, or `None` until a local size is set.
    pub fn num_groups(&self) -> Option<usize> {
        let local = self.grid.local.filter(|local| !local.contains(&0) && self.flaw.is_none())?;
        self.grid
            .global
            .iter()
            .zip(local)
            .try_fold(1usize, |groups, (global, local)| groups.checked_mul(global.div_ceil(local)))
    }

    /// Its sizes, unless they were given wrongly.
    #[inline(always)]
    pub(super) fn checked_grid(&self, address_bits: u32) -> Result<Grid, Box<Refusal>> {
        self.flaw.map_or(Ok(self.grid), |flaw| Err(self.refusal(flaw, address_bits)))
    }

    #[cold]
    fn refusal(&self, flaw: Flaw, address_bits: u32) -> Box<Refusal> {
        let other = match flaw {
            Flaw::LocalDimensions(sides) => ("local size", sides),
            Flaw::OffsetDimensions(sides) => ("offset", sides),
            Flaw::Overflow => return ShapeRefusal::Overflow(address_bits).into(),
        };
        ShapeRefusal::Dimensions { global: self.grid.dimensions, other }.into()
    }
}
