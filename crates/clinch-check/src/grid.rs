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
