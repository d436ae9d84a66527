//! Sets of byte ranges, and the fewest transfers that cover one.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::driver::Rect;

/// Drivers limit a row's pitch to 31 bits.
const LARGEST_PITCH: usize = 1 << 30;

/// Ranges that neither overlap nor touch, as start and end.
#[derive(Debug, Default)]
pub(super) struct Ranges(BTreeMap<usize, usize>);

impl Ranges {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The member that starts last, at or before `position`.
    fn at_or_before(&self, position: usize) -> Option<Range<usize>> {
        self.0.range(..=position).next_back().map(|(&start, &end)| start..end)
    }

    pub fn insert(&mut self, mut range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        while let Some(member) =
            self.at_or_before(range.end).filter(|member| member.end >= range.start)
        {
            if member.start <= range.start && range.end <= member.end {
                return;
            }
            self.0.remove(&member.start);
            range = range.start.min(member.start)..range.end.max(member.end);
        }
        self.0.insert(range.start, range.end);
    }

    pub fn remove(&mut self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        while let Some(member) =
            self.at_or_before(range.end - 1).filter(|member| member.end > range.start)
        {
            self.0.remove(&member.start);
            for rest in [member.start..range.start, range.end..member.end] {
                if !rest.is_empty() {
                    self.0.insert(rest.start, rest.end);
                }
            }
        }
    }

    /// The parts of the set that lie within `range`, in order.
    pub fn within(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.at_or_before(range.start).map_or(range.start, |member| member.start);
        let members = self.0.range(first..range.end.max(first));
        members
            .map(move |(&start, &end)| start.max(range.start)..end.min(range.end))
            .filter(|part| !part.is_empty())
    }
}

impl Rect {
    pub(super) fn row_ranges(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.rows)
            .map(move |row| self.start + row * self.pitch)
            .map(move |start| start..start + self.width)
    }

    /// Takes in `piece` if it continues the last row or is the next one.
    fn absorb(&mut self, piece: &Range<usize>) -> bool {
        if self.rows == 1 && piece.start == self.start + self.width {
            self.width += piece.len();
            self.pitch = self.width;
            return true;
        }
        let pitch = if self.rows == 1 { piece.start - self.start } else { self.pitch };
        let is_next = piece.len() == self.width
            && piece.start == self.start + self.rows * pitch
            && pitch <= LARGEST_PITCH;
        if is_next {
            (self.rows, self.pitch) = (self.rows + 1, pitch);
        }
        is_next
    }
}

/// Groups ascending pieces into rectangles, so that a box of a grid takes one transfer a plane.
pub(super) fn rectangles(
    pieces: impl Iterator<Item = Range<usize>>,
    buffer_bytes: usize,
) -> Vec<Rect> {
    let mut rects: Vec<Rect> = Vec::new();
    for piece in pieces {
        if !rects.last_mut().is_some_and(|last| last.absorb(&piece)) {
            rects.push(Rect {
                start: piece.start,
                width: piece.len(),
                rows: 1,
                pitch: piece.len(),
            });
        }
    }
    // A driver counts rows from the buffer's start, and no row may wrap around.
    for index in 0..rects.len() {
        let rect = rects[index];
        let room = rect.pitch - rect.start % rect.pitch;
        if rect.rows > 1 && rect.width > room {
            rects[index].width = room;
            rects.push(Rect { start: rect.start + room, width: rect.width - room, ..rect });
        }
    }
    // NVIDIA wants room for the gap after the last row too.
    for index in 0..rects.len() {
        let rect = rects[index];
        if rect.rows > 1 && rect.start + rect.rows * rect.pitch > buffer_bytes {
            rects[index].rows -= 1;
            rects.push(Rect { start: rect.start + (rect.rows - 1) * rect.pitch, rows: 1, ..rect });
        }
    }
    rects
}

#[cfg(test)]
mod tests {
    use super::{Ranges, rectangles};

    #[test]
    fn ranges_and_their_rectangles_follow_a_table_of_flags() {
        let mut random = fastrand::Rng::with_seed(7);
        let (mut set, mut flags) = (Ranges::default(), [false; 96]);
        for _ in 0..5000 {
            let mut range = |longest| {
                let start = random.usize(..flags.len());
                start..flags.len().min(start + random.usize(..longest))
            };
            let (changed, window) = (range(6), range(96));
            let insert = random.bool();
            flags[changed.clone()].fill(insert);
            if insert {
                set.insert(changed)
            } else {
                set.remove(changed)
            }
            let rects = rectangles(set.within(window.clone()), flags.len());
            for rect in rects.iter().filter(|rect| rect.rows > 1) {
                assert!(rect.start % rect.pitch + rect.width <= rect.pitch);
                assert!(rect.start + rect.rows * rect.pitch <= flags.len());
            }
            let mut covered: Vec<usize> =
                rects.into_iter().flat_map(|rect| rect.row_ranges().flatten()).collect();
            covered.sort_unstable();
            assert_eq!(covered, window.filter(|&byte| flags[byte]).collect::<Vec<_>>());
        }
    }
}
