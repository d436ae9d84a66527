//! Shares out the room for one launch's shadow memory, and says what did not fit.

use clinch_syntax::checked::{Extent, Shadow, ShadowValue, Shadowed};

use crate::Grid;

/// The memory behind a buffer or `local` slot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    /// The same number for slots that lie in one allocation.
    pub memory: usize,
    /// Its first byte in that allocation.
    pub start: u64,
    /// Its length.
    pub bytes: u64,
}

/// The layout of the shadow buffer for one launch.
#[derive(Clone, Debug, Default)]
pub struct ShadowPlan {
    /// The size of the buffer, which is never 0.
    pub bytes: u64,
    /// What is not checked for lack of room, as sentences.
    pub left_out: Vec<String>,
    groups: u64,
    /// Each slot with its first word and the bytes that are covered.
    slots: Vec<(usize, u64, u64)>,
}

impl ShadowPlan {
    /// Plans a buffer of at most `room` bytes.
    pub fn new(shadow: &Shadow, grid: &Grid, span: &dyn Fn(usize) -> Span, room: u64) -> Self {
        let span_of = |array: &Shadowed| match array.extent {
            Extent::Fixed(bytes) => Span { bytes, ..Span::default() },
            Extent::Slot(slot) => span(slot),
        };
        let regions = regions(&shadow.buffers, &span_of);
        let wanted: u64 = regions.iter().map(|region| region.words()).sum();
        let mut plan = Self::default();

        let per_group: u64 =
            shadow.locals.iter().map(|array| array.words(span_of(array).bytes)).sum();
        // With no local size, each work-item may be a group.
        let local = grid.local.unwrap_or([1; 3]);
        let groups = (0..3)
            .map(|d| grid.global[d].div_ceil(local[d].max(1)) as u64)
            .fold(1, u64::saturating_mul);
        let room = room / 8;
        plan.groups = groups.min((room - wanted.min(room / 2)) / per_group.max(1));
        if per_group > 0 && plan.groups < groups {
            let total = if grid.local.is_some() { format!(" of {groups}") } else { String::new() };
            plan.left_out.push(format!(
                "`local` memory was checked only in the first {}{total} groups",
                plan.groups
            ));
        }

        let mut next = plan.groups * per_group;
        let share = (room - next).min(wanted);
        for region in &regions {
            let (layout, words) = (region.arrays[0].0, region.words());
            let granules = (u128::from(words) * u128::from(share) / u128::from(wanted.max(1)))
                as u64
                / layout.cells;
            for &(array, span) in &region.arrays {
                let (Extent::Slot(slot), inset) = (array.extent, span.start - region.start) else {
                    continue;
                };
                let covered = (granules << layout.shift).saturating_sub(inset).min(span.bytes);
                plan.slots.push((
                    slot,
                    next + (inset >> layout.shift).min(granules) * layout.cells,
                    covered,
                ));
                if covered < span.bytes {
                    let (name, bytes) = (&array.name, span.bytes);
                    plan.left_out.push(format!("races were looked for only in the first {covered} of the {bytes} bytes of `{name}`"));
                }
            }
            next += granules * layout.cells;
        }
        plan.bytes = 8 * next.max(1);
        plan
    }

    /// The value of a hidden parameter.
    pub fn value(&self, value: ShadowValue) -> u64 {
        let of = |slot| self.slots.iter().find(|planned| planned.0 == slot);
        match value {
            ShadowValue::Groups => self.groups,
            ShadowValue::Start(slot) => of(slot).map_or(0, |planned| planned.1),
            ShadowValue::Covered(slot) => of(slot).map_or(0, |planned| planned.2),
        }
    }
}

/// Slots that overlap, and so share their cells.
struct Region<'s> {
    start: u64,
    end: u64,
    arrays: Vec<(&'s Shadowed, Span)>,
}

impl Region<'_> {
    fn words(&self) -> u64 {
        self.arrays[0].0.words(self.end - self.start)
    }
}

/// The regions that the kernel may write.
fn regions<'s>(buffers: &'s [Shadowed], span_of: &dyn Fn(&Shadowed) -> Span) -> Vec<Region<'s>> {
    let mut arrays: Vec<_> = buffers.iter().map(|array| (array, span_of(array))).collect();
    arrays.sort_by_key(|(_, span)| (span.memory, span.start));
    let mut regions: Vec<Region<'s>> = Vec::new();
    for (array, span) in arrays {
        let joins = |region: &&mut Region<'_>| {
            let (first, other) = region.arrays[0];
            other.memory == span.memory
                && span.start < region.end
                && (first.shift, first.cells) == (array.shift, array.cells)
                && (span.start - region.start).trailing_zeros() >= array.shift
        };
        match regions.last_mut().filter(joins) {
            Some(region) => {
                region.end = region.end.max(span.start + span.bytes);
                region.arrays.push((array, span));
            }
            None => regions.push(Region {
                start: span.start,
                end: span.start + span.bytes,
                arrays: vec![(array, span)],
            }),
        }
    }
    regions.retain(|region| region.arrays.iter().any(|(array, _)| array.is_written));
    regions
}
