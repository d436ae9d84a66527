//! A fault record from the device, as data.

use std::fmt;

use clinch_syntax::checked::{Access, Checks, Legend, SiteKind, array_id, race, record};
use clinch_syntax::{Location, arithmetic};

/// What a checked kernel did wrong. It displays as one sentence, without the source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The kernel's name.
    pub kernel: String,
    /// What happened.
    pub kind: FaultKind,
    /// The array, image or divisor, if it has a name.
    pub array: Option<String>,
    /// That name as the message has it: `tile[..]` for a row of `tile`.
    subject: Option<String>,
    /// Where it happened.
    pub location: Location,
    /// The global ids of one work-item that failed there, one for each dimension.
    pub work_item: Vec<u64>,
    /// How many work-items failed there before they failed anywhere else.
    pub count: u32,
}

/// What happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum FaultKind {
    /// An element outside the array. For a wide access, it is the first one outside.
    OutOfBounds { is_write: bool, index: i128, length: u64 },
    /// An access at `offset` bytes into the array, which misses the alignment of its type.
    Misaligned { is_write: bool, offset: i64, align: u64 },
    /// A write to an array that is `const`.
    WriteToConst,
    /// An access through a null pointer, or one that points into no array of the kernel's.
    Wild { is_write: bool, is_null: bool },
    /// A coordinate outside an image, along the axis 0, 1 or 2.
    OutsideImage { is_write: bool, axis: u32, coordinate: i64, size: u64 },
    /// Only part of a group would have reached a barrier, for it parts ways at `file:line`.
    DivergentBarrier { cause: String },
    /// An integer division by zero.
    DivisionByZero,
    /// The most negative integer, divided by -1.
    DivisionOverflow,
    /// Two work-items accessed an element with nothing to order them, and one of them wrote.
    Race { element: Option<u64>, access: Access, other: Box<OtherAccess> },
    /// A read of an element that nothing wrote. A variable that is no array has no index.
    Unset { element: Option<u64> },
    /// A read of an element that holds a copy of such a one.
    UnsetCopy { element: Option<u64> },
    /// An access to an element that an asynchronous copy may still be writing.
    PendingCopy { element: u64 },
    /// An asynchronous copy that was never waited for.
    NoWait,
    /// The launch has more work-items and barriers than the race check can count.
    NoRoom,
}

/// The other side of a race.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherAccess {
    /// What it did and its `file:line`, unless the kernel has too many accesses to tell.
    pub access: Option<(Access, String)>,
    /// Its place, likewise.
    pub location: Option<Location>,
    /// Its work-item's global ids, if they are known.
    pub work_item: Option<Vec<u64>>,
    /// Whether both are in one group, so that a barrier could order them.
    pub is_same_group: bool,
    /// Whether both are among the same 32 work-items, which some GPUs once ran in lockstep.
    pub is_same_warp: bool,
}

impl OtherAccess {
    fn read(legend: &Legend, words: &Words) -> Self {
        let detail = words[record::DETAIL + 3];
        let site = ((detail & race::SITE) as usize)
            .checked_sub(1)
            .and_then(|index| legend.sites.get(index));
        let access = site.and_then(|site| match site.kind {
            SiteKind::Race(access) => Some((access, site.cause.clone()?)),
            _ => None,
        });
        // A shared write keeps a hash where a shared read keeps a second work-item.
        let is_write = matches!(access, Some((Access::Write | Access::Update, _)));
        let is_named = detail & race::UNNAMED == 0 && !(is_write && detail & race::SECOND != 0);
        Self {
            access,
            location: site.map(|site| site.location),
            work_item: is_named.then(|| ids(words, record::DETAIL)),
            is_same_group: detail & race::SAME_GROUP != 0,
            is_same_warp: is_named && detail & race::SAME_WARP != 0,
        }
    }
}

fn ids(words: &Words, at: usize) -> Vec<u64> {
    words[at..][..3]
        .iter()
        .take(words[record::DIMENSIONS].max(1) as usize)
        .map(|&id| id.into())
        .collect()
}

fn verb_of(access: Access) -> &'static str {
    match access {
        Access::Read => "read",
        Access::Write => "wrote",
        Access::Update => "updated",
        Access::Atomic => "atomically changed",
    }
}

type Words = [u32; record::WORDS];

fn wide(words: &Words, at: usize) -> u64 {
    u64::from(words[at]) | u64::from(words[at + 1]) << 32
}

impl Fault {
    /// Reads a record. `None` if it holds no fault, or none of this kernel's.
    pub fn read(legend: &Legend, words: &Words) -> Option<Self> {
        let site = legend.sites.get((words[record::SITE] as usize).checked_sub(1)?)?;
        let (at, extent) = (wide(words, record::AT), wide(words, record::EXTENT));
        let id = words[record::ARRAY];
        let origin = ((id >> array_id::SHIFT) as usize)
            .checked_sub(1)
            .and_then(|index| legend.arrays.get(index));
        let origin = origin.filter(|_| !matches!(site.kind, SiteKind::Pixel { .. }));
        let is_copy = site.kind == SiteKind::Unset && at >> 63 == 1;
        let element =
            (at ^ u64::from(is_copy) << 63) / origin.map_or(1, |origin| origin.element_size.max(1));
        let index = origin.is_some_and(|origin| origin.is_array).then_some(element);
        let array = origin.map(|origin| origin.name.clone()).or_else(|| site.subject.clone());
        let kind = match site.kind {
            SiteKind::Index { is_write, index_type, length } => {
                let bits = if index_type.size() == 8 { at } else { words[record::INDEX].into() };
                let index = arithmetic::wrap(bits.into(), index_type);
                FaultKind::OutOfBounds { is_write, index, length: length.unwrap_or(extent) }
            }
            SiteKind::Pointer { is_write, bytes, align } => {
                let offset = at as i64;
                match origin {
                    None => FaultKind::Wild { is_write, is_null: id & array_id::LOST == 0 },
                    Some(origin) => {
                        let size = origin.element_size.max(1);
                        let is_inside = at < extent && bytes != 0 && bytes <= extent - at;
                        if !is_inside {
                            let length = extent / size;
                            let first = i128::from(offset).div_euclid(size.into());
                            let index = if offset < 0 { first } else { first.max(length.into()) };
                            FaultKind::OutOfBounds { is_write, index, length }
                        } else if is_write && id & array_id::READ_ONLY != 0 {
                            FaultKind::WriteToConst
                        } else {
                            FaultKind::Misaligned { is_write, offset, align }
                        }
                    }
                }
            }
            SiteKind::Pixel { is_write } => {
                let axis = words[record::ARRAY];
                FaultKind::OutsideImage { is_write, axis, coordinate: at as i64, size: extent }
            }
            SiteKind::Barrier => {
                FaultKind::DivergentBarrier { cause: site.cause.clone().unwrap_or_default() }
            }
            SiteKind::Division if at == 0 => FaultKind::DivisionByZero,
            SiteKind::Division => FaultKind::DivisionOverflow,
            SiteKind::Race(access) => FaultKind::Race {
                element: index,
                access,
                other: Box::new(OtherAccess::read(legend, words)),
            },
            SiteKind::Unset if is_copy => FaultKind::UnsetCopy { element: index },
            SiteKind::Unset => FaultKind::Unset { element: index },
            SiteKind::PendingCopy => FaultKind::PendingCopy { element },
            SiteKind::NoWait => FaultKind::NoWait,
            SiteKind::NoRoom => FaultKind::NoRoom,
        };
        let mut work_item = ids(words, record::WORK_ITEM);
        work_item[0] |= u64::from(words[record::WORK_ITEM_HIGH]) << 32;
        Some(Self {
            kernel: legend.kernel.clone(),
            kind,
            array: array.as_ref().map(|name| name.trim_end_matches("[..]").to_owned()),
            subject: array,
            location: site.location,
            work_item,
            count: words[record::COUNT].max(1),
        })
    }

    /// If an index into `array` failed, counts it and the length from the element `first`.
    pub fn count_from(&mut self, array: &str, first: u64) {
        if let FaultKind::OutOfBounds { index, length, .. } = &mut self.kind
            && self.subject.as_deref() == Some(array)
        {
            (*index, *length) = (*index - i128::from(first), length.saturating_sub(first));
        }
    }

    /// The check that found it, which displays as its name.
    pub fn check(&self) -> Checks {
        match self.kind {
            FaultKind::DivergentBarrier { .. } => Checks::BARRIERS,
            FaultKind::DivisionByZero | FaultKind::DivisionOverflow => Checks::DIVISION,
            FaultKind::Race { .. } | FaultKind::NoRoom => Checks::RACES,
            FaultKind::Unset { .. }
            | FaultKind::UnsetCopy { .. }
            | FaultKind::PendingCopy { .. }
            | FaultKind::NoWait => Checks::UNINITIALIZED,
            _ => Checks::BOUNDS,
        }
    }

    /// The index and the array's length, if an index is what failed.
    pub fn index_and_length(&self) -> Option<(i128, u64)> {
        match self.kind {
            FaultKind::OutOfBounds { index, length, .. } => Some((index, length)),
            FaultKind::OutsideImage { coordinate, size, .. } => Some((coordinate.into(), size)),
            _ => None,
        }
    }

    /// The usual fix, in the kernel's terms.
    pub fn fix(&self) -> &'static str {
        match self.kind {
            FaultKind::OutOfBounds { .. } => "guard the access, or make the array longer",
            FaultKind::Misaligned { .. } => "use `vloadN` and `vstoreN`, or pad the data",
            FaultKind::WriteToConst => "drop `const` from the array's declaration",
            FaultKind::Wild { .. } => "derive the pointer from a parameter or a variable",
            FaultKind::OutsideImage { is_write: true, .. } => "guard the coordinates",
            FaultKind::OutsideImage { .. } => {
                "guard the coordinates, or read through a sampler that clamps"
            }
            FaultKind::DivergentBarrier { .. } => {
                "let every work-item reach the barrier, and put the condition around the work instead"
            }
            FaultKind::DivisionByZero | FaultKind::DivisionOverflow => "test the divisor first",
            FaultKind::Race { access, ref other, .. } => race_fix(access, other),
            FaultKind::Unset { .. } => "give it a value first",
            FaultKind::UnsetCopy { .. } => "give a value to what is copied there",
            FaultKind::PendingCopy { .. } | FaultKind::NoWait => {
                "call `wait_group_events` on the copy's event"
            }
            FaultKind::NoRoom => "look for races in a smaller launch",
        }
    }

    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = |is_write| if is_write { "wrote" } else { "read" };
        let name = self.subject.as_deref();
        let array = name.map_or_else(|| "an array".to_owned(), |name| format!("`{name}`"));
        let part = |element: Option<u64>| match (name, element) {
            (Some(name), Some(element)) => format!("`{name}[{element}]`"),
            _ => array.clone(),
        };
        match self.kind { FaultKind::OutOfBounds { is_write, index, length } => { let (verb, plural) = (verb(is_write), if length == 1 { "" } else { "s" });
                match name {
                    Some(name) => write!(f, "{verb} `{name}[{index}]`, but {array}")?,
                    None => write!(f, "{verb} element {index} of an array that")?,
                }
                write!(f, " has {length} element{plural}")
            }
            FaultKind::Misaligned { is_write, offset, align } => write!(
                f,
                "{} {array} at byte {offset}, which is not aligned to the {align} bytes that the type needs",
                verb(is_write)
            ),
            FaultKind::WriteToConst => write!(f, "wrote to {array}, which is `const`"),
            FaultKind::Wild { is_write, is_null } => {
                let pointer = name.map_or_else(|| "a pointer".to_owned(), |_| array.clone());
                let state = if is_null { "is null" } else { "points into none of its arrays" };
                write!(f, "{} through {pointer}, which {state}", verb(is_write))
            }
            FaultKind::OutsideImage { is_write, axis, coordinate, size } => {
                let image = name.map_or_else(|| "an image".to_owned(), |_| array.clone());
                let axis = ["x", "y", "z"].get(axis as usize).unwrap_or(&"a coordinate");
                let verb = verb(is_write);
                write!(
                    f,
                    "{verb} {image} at {axis} = {coordinate}, but its size that way is {size}"
                )
            }
            FaultKind::DivergentBarrier { ref cause } => write!(
                f,
                "has a barrier that only part of a group reaches: its work-items part ways at {cause}"
            ),
            FaultKind::DivisionByZero => match name {
                Some(_) => write!(f, "divided an integer by zero, taken from {array}"),
                None => f.write_str("divided an integer by zero"),
            },
            FaultKind::Race { element, access, ref other } => {
write!(f, "has a race: it {} {}, and ", verb_of(access), part(element))?;
match &other.work_item { Some(ids) => write!(f, "work-item {}", Ids(ids))?, None => f.write_str("another work-item")? }
let group = if other.is_same_group { "the same" } else { "another" };
match &other.access {
Some((access, place)) => write!(f, " of {group} group {} it at {place}", verb_of(*access)),
None => write!(f, " of {group} group accessed it too"),
}
}
FaultKind::Unset { element } => write!(f, "read {}, which is uninitialized: nothing wrote it", part(element)),
FaultKind::UnsetCopy { element } => write!(f, "read {}, which is a copy of uninitialized memory", part(element)),
FaultKind::PendingCopy { element } => write!(f, "used {} before waiting for the asynchronous copy that writes it", part(Some(element))),
FaultKind::NoWait => write!(f, "ended without waiting for this asynchronous copy of {array}"),
FaultKind::NoRoom => f.write_str("has more work-items and barriers than the race check can count, so the rest of it was not checked"),
FaultKind::DivisionOverflow => { f.write_str("divided the most negative integer by -1, which overflows")
            }
        }
    }
}

fn race_fix(access: Access, other: &OtherAccess) -> &'static str {
    let theirs = other.access.as_ref().map(|access| access.0);
    if !other.is_same_group {
        "no barrier orders two groups: use an atomic function, give each work-item its own element, or use two launches"
    } else if access == Access::Update && theirs == Some(Access::Update) {
        "use an atomic function, such as `atomic_add`"
    } else if other.is_same_warp {
        "put a barrier between them, with the flag for that memory. Both are in one warp, but OpenCL does not promise that a warp runs in lockstep"
    } else {
        "put a barrier between them, with the flag for that memory"
    }
}

/// A work-item's ids: `41`, or `(3, 5)`.
struct Ids<'a>(&'a [u64]);

impl fmt::Display for Ids<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids: Vec<String> = self.0.iter().map(u64::to_string).collect();
        match &ids[..] {
            [id] => f.write_str(id),
            ids => write!(f, "({})", ids.join(", ")),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ", self.kernel)?;
        self.describe(f)?;
        write!(f, " (work-item {}", Ids(&self.work_item))?;
        if self.count > 1 {
            write!(f, "; {} work-items failed here", self.count)?;
        }
        f.write_str(")")
    }
}
