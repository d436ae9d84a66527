//! The checks that can be asked for by name.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

/// A set of checks. It is read from, and shown as, `all`, `none` or names between commas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Checks(u8);

impl Checks {
    /// No check.
    pub const NONE: Self = Self(0);
    /// Accesses outside an array, misaligned, or written through `const`.
    pub const BOUNDS: Self = Self(1);
    /// Barriers that only part of a group reaches.
    pub const BARRIERS: Self = Self(1 << 1);
    /// Mistakes in what the host passes.
    pub const ARGUMENTS: Self = Self(1 << 2);
    /// Data races.
    pub const RACES: Self = Self(1 << 3);
    /// Reads of memory that nothing wrote.
    pub const UNINITIALIZED: Self = Self(1 << 4);
    /// Integer division by zero, or of the most negative value by -1.
    pub const DIVISION: Self = Self(1 << 5);
    /// What memory safety needs.
    pub const SAFETY: Self = Self(Self::BOUNDS.0 | Self::BARRIERS.0);
    /// Every check.
    pub const ALL: Self = Self((1 << NAMES.len()) - 1);

    /// Whether it has every check of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether it has a check that runs on the device, and so needs the kernel rewritten.
    pub const fn needs_rewriting(self) -> bool {
        self.0 & !Self::ARGUMENTS.0 != 0
    }

    fn named() -> impl Iterator<Item = (&'static str, Self)> {
        NAMES.into_iter().enumerate().map(|(bit, name)| (name, Self(1 << bit)))
    }
}

const NAMES: [&str; 6] = ["bounds", "barriers", "arguments", "races", "uninitialized", "division"];

impl BitOr for Checks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A name in a list that is no check's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownCheck(pub String);

impl fmt::Display for UnknownCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, names) = (self.0.escape_debug(), NAMES.join(", "));
        write!(f, "there is no check `{name}`; use `all`, `none`, or some of {names}")
    }
}

impl std::error::Error for UnknownCheck {}

impl FromStr for Checks {
    type Err = UnknownCheck;

    fn from_str(list: &str) -> Result<Self, UnknownCheck> {
        list.split(',').map(str::trim).try_fold(Self::NONE, |checks, word| {
            let mut known = Self::named().chain([("all", Self::ALL), ("none", Self::NONE)]);
            let found = known.find(|(name, _)| name.eq_ignore_ascii_case(word));
            found.map(|(_, check)| checks | check).ok_or_else(|| UnknownCheck(word.to_owned()))
        })
    }
}

impl fmt::Display for Checks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let present = Self::named().filter(|(_, check)| self.contains(*check));
        let names: Vec<&str> = present.map(|(name, _)| name).collect();
        f.write_str(&if names.is_empty() { "none".to_owned() } else { names.join(",") })
    }
}
