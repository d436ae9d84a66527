//! How many work-items run, and in what groups.

use crate::Result;
use crate::error::error;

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
    pub(super) dimensions: u8,
    pub(super) global: [usize; 3],
    pub(super) local: Option<[usize; 3]>,
    pub(super) offset: [usize; 3],
    flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Flaw {
    LocalDimensions(u8),
    OffsetDimensions(u8),
    Overflow,
}

#[inline]
fn padded(extent: impl Extent, filler: usize) -> (u8, [usize; 3]) {
    let sides = extent.sides();
    (sides.len() as u8, std::array::from_fn(|d| sides.get(d).copied().unwrap_or(filler)))
}

impl Launch {
    /// Exactly `global` work-items.
    #[inline]
    pub fn new(global: impl Extent) -> Self {
        let (dimensions, global) = padded(global, 1);
        Self { dimensions, global, local: None, offset: [0; 3], flaw: None }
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
        for (global, local) in self.global.iter_mut().zip(self.local.unwrap_or([1; 3])) {
            match resize(*global, local) {
                Some(size) => *global = size,
                None => self.flaw = Some(Flaw::Overflow),
            }
        }
        self
    }

    /// Sets the size of a work-group, which must divide the global size.
    #[inline]
    pub fn local(mut self, local: impl Extent) -> Self {
        let (dimensions, local) = padded(local, 1);
        self.local = Some(local);
        self.flaw = self
            .flaw
            .or((dimensions != self.dimensions).then_some(Flaw::LocalDimensions(dimensions)));
        self
    }

    /// Sets the first global id, which is zero otherwise.
    #[inline]
    pub fn offset(mut self, offset: impl Extent) -> Self {
        let dimensions;
        (dimensions, self.offset) = padded(offset, 0);
        self.flaw = self
            .flaw
            .or((dimensions != self.dimensions).then_some(Flaw::OffsetDimensions(dimensions)));
        self
    }

    /// The number of work-groups in all, or `None` until a local size is set.
    pub fn num_groups(&self) -> Option<usize> {
        let local = self.local.filter(|local| !local.contains(&0) && self.flaw.is_none())?;
        self.global
            .iter()
            .zip(local)
            .try_fold(1usize, |groups, (global, local)| groups.checked_mul(global.div_ceil(local)))
    }

    /// Whether it is well formed, has work-items, and is too small to meet any device's limits on ids.
    #[inline(always)]
    pub(super) fn is_modest(&self) -> bool {
        let ([x, y, z], [a, b, c]) = (self.global, self.offset);
        let [p, q, r] = self.local.unwrap_or([1; 3]);
        let less_one = |side: usize| side.wrapping_sub(1);
        let sides =
            less_one(x) | less_one(y) | less_one(z) | less_one(p) | less_one(q) | less_one(r);
        (sides | a | b | c) < 1 << 30
            && x.checked_mul(y).and_then(|plane| plane.checked_mul(z)).is_some()
            && self.flaw.is_none()
    }

    /// The number of work-items, if the shape is well formed and the device can count its ids.
    pub(super) fn items(&self, address_bits: u32) -> Result<usize> {
        let largest = if address_bits == 32 { u32::MAX as usize } else { usize::MAX };
        let ends_fit = (0..3)
            .all(|d| self.offset[d].checked_add(self.global[d]).is_some_and(|end| end <= largest));
        let items = self.global[0]
            .checked_mul(self.global[1])
            .and_then(|plane| plane.checked_mul(self.global[2]));
        match items {
            Some(items)
                if ends_fit
                    && self.flaw.is_none()
                    && self.local.is_none_or(|local| !local.contains(&0)) =>
            {
                Ok(items)
            }
            _ => Err(self.describe_flaw(address_bits)),
        }
    }

    #[cold]
    fn describe_flaw(&self, address_bits: u32) -> crate::Error {
        let own = self.dimensions;
        match (self.flaw, self.local) {
            (Some(Flaw::LocalDimensions(other)), _) => error!(
                Launch,
                "the global size is {own}-dimensional, but the local size is {other}-dimensional; give both as many sides"
            ),
            (Some(Flaw::OffsetDimensions(other)), _) => error!(
                Launch,
                "the global size is {own}-dimensional, but the offset is {other}-dimensional; give both as many sides"
            ),
            (_, Some(local)) if local.contains(&0) => error!(
                Launch,
                "the local size is {}, but a group needs at least one work-item on each side",
                self.show(local)
            ),
            _ => error!(
                Launch,
                "the launch has more work-items, or higher ids, than {address_bits} bits can count; look for a size that wrapped around below zero"
            ),
        }
    }

    /// A size of this launch's dimensions, as users write it.
    pub(super) fn show(&self, size: [usize; 3]) -> String {
        let [shown] = self.show_alike([size]);
        shown
    }

    /// As `show`, with as many sides each. A `reqd_work_group_size` may have more than the launch.
    pub(super) fn show_alike<const N: usize>(&self, sizes: [[usize; 3]; N]) -> [String; N] {
        let used = (0..3).rfind(|&d| sizes.iter().any(|size| size[d] != 1));
        let sides = used.map_or(1, |last| last + 1).max(self.dimensions.into());
        sizes.map(
            |size| if sides == 1 { size[0].to_string() } else { format!("{:?}", &size[..sides]) },
        )
    }
}
