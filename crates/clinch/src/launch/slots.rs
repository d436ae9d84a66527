//! Sets of a kernel's slots.

/// A set of slots in one word. The last bit stands for slot 63 and all later ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Slots(pub u64);

const LAST: usize = u64::BITS as usize - 1;

impl Slots {
    pub const ALL: Self = Self(u64::MAX);

    pub fn add_if(&mut self, slot: usize, condition: bool) {
        self.0 |= u64::from(condition) << slot.min(LAST);
    }

    /// Whether `slot` has a bit of its own.
    pub fn tells_apart(slot: usize) -> bool {
        slot < LAST
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Each bit's first slot, in order.
    #[inline]
    pub fn bits(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let slot = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(slot)
        })
    }

    /// The members below `count`, in order.
    #[inline]
    pub fn below(self, count: usize) -> impl Iterator<Item = usize> {
        let late = if self.0 >> LAST == 1 { LAST + 1..count } else { 0..0 };
        self.bits().take_while(move |&slot| slot < count).chain(late)
    }
}
