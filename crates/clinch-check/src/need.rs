//! Which checked variant of a kernel serves a launch.

use crate::Unproved;

/// The checked variants of a kernel that are built for a launch's own needs. One more checks all.
const TAILORED_VARIANTS: usize = 3;

/// What a launch needs of the variant that runs it, or what a variant offers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Need {
    /// Whether a buffer may start past its allocation's first byte.
    pub offsets: bool,
    /// What is checked on the device.
    pub unproved: Unproved,
}

impl Need {
    fn is_met_by(self, offers: Self) -> bool {
        self.offsets <= offers.offsets && self.unproved.is_subset(offers.unproved)
    }

    /// The checked variant that is to serve it: one of those `built`, or a new one.
    ///
    /// Sizes that keep changing must not keep the compiler busy. So a variant that checks more than
    /// is needed will do, unless it is the launch in which all is proved that would pay for it.
    pub fn served_among(self, built: impl ExactSizeIterator<Item = Self>) -> Self {
        let has_room = built.len() < TAILORED_VARIANTS;
        let closest = built
            .filter(|&offers| self.is_met_by(offers))
            .reduce(|best, other| if other.is_met_by(best) { other } else { best });
        match closest {
            Some(closest) if closest.unproved.is_empty() || !self.unproved.is_empty() => closest,
            _ if has_room => self,
            Some(closest) => closest,
            None => Self { offsets: true, unproved: Unproved::ALL },
        }
    }
}
