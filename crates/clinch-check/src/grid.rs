//! The work-items of one launch.

/// A launch's sizes, as the driver takes them. Unused dimensions have size 1 and offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    /// From 1 to 3.
    pub dimensions: u8,
    /// The first global id.
    pub offset: [usize; 3],
    /// The work-items.
    pub global: [usize; 3],
    /// The work-items of a group, or `None` while any group will do.
    pub local: Option<[usize; 3]>,
}

impl Grid {
    /// Whether it has work-items, and is too small to meet any device's limits on ids.
    #[inline(always)]
    pub(crate) fn is_ordinary(&self) -> bool {
        let ([x, y, z], [a, b, c]) = (self.global, self.offset);
        let [p, q, r] = self.local.unwrap_or([1; 3]);
        let less_one = |side: usize| side.wrapping_sub(1);
        let sides =
            less_one(x) | less_one(y) | less_one(z) | less_one(p) | less_one(q) | less_one(r);
        (sides | a | b | c) < 1 << 30 && self.items().is_some()
    }

    /// The work-items in all, unless they are too many to count.
    #[inline(always)]
    pub(crate) fn items(&self) -> Option<usize> {
        self.global[0].checked_mul(self.global[1])?.checked_mul(self.global[2])
    }

    /// Sizes of this launch with as many sides each. A required group may have more than the launch.
    pub(crate) fn sides<const N: usize>(&self, sizes: [[usize; 3]; N]) -> [Vec<usize>; N] {
        let used = (0..3).rfind(|&d| sizes.iter().any(|size| size[d] != 1));
        let sides = used.map_or(1, |last| last + 1).max(self.dimensions.into()).min(3);
        sizes.map(|size| size[..sides].to_vec())
    }
}
