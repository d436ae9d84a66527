//! Settling the local size against the device's limits and the kernel's contracts.

use std::borrow::Borrow;

use clinch_check::grids::{GroupLimits, dividing_groups, usual_group};

use super::arg::Payload;
use super::arguments::Summary;
use super::{Arg, Call, Launch};
use crate::error::error;
use crate::program::Entry;
use crate::text::Bytes;
use crate::{DeviceKind, Error, Result};

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    /// Whether the launch names a local size that passes every check. It explains nothing, which
    /// keeps it short.
    #[inline(always)]
    pub(super) fn given_group_passes(&self, entry: &Entry, summary: &Summary) -> bool {
        self.shape.local.is_some_and(|local| {
            self.kernel.required_group.is_none()
                && self.group_fits(local, entry)
                && self.undivided_dimension(local).is_none()
                && self.fits_local_memory(Some(local), entry, summary)
                && self.passes_checks(Some(local))
        })
    }

    /// The local size that the launch passed its checks with. `None` if they hold for any.
    #[inline]
    pub(super) fn settle_local_size(
        &self,
        entry: &Entry,
        summary: &Summary,
    ) -> Result<Option<[usize; 3]>> {
        let required =
            self.kernel.required_group.map(|sides| sides.map(|side| side.max(1) as usize));
        let local = match (self.shape.local, required) {
            (Some(given), Some(required)) if given != required => {
                return Err(self.not_the_required_size(given, required));
            }
            (given, required) => given.or(required),
        };
        match local {
            Some(local) => self.check_group(local, entry)?,
            None if self.rules.checks_need_local_size || summary.local_bytes_per_item > 0 => {
                return self.choose_group(entry, summary).map(Some);
            }
            None => {}
        }
        self.check_with(local, entry, summary).map(|()| local)
    }

    /// A size or an offset that the driver cuts short would give ids that no check has seen.
    pub(super) fn check_offset(&self) -> Result<()> {
        let (info, Launch { offset, global, .. }) = (self.built.device.info(), self.shape);
        if let Some(d) = (0..3).find(|&d| global[d] as u64 > info.largest_launch(offset[d])) {
            return Err(error!(
                Launch,
                "dimension {d} has {} work-items, but {} counts in 32 bits and can run {} there; use more dimensions, or give each work-item several elements",
                global[d],
                info.name(),
                info.largest_launch(offset[d])
            ));
        }
        let limit = info.largest_offset();
        if offset.iter().all(|&start| start <= limit) {
            return Ok(());
        }
        Err(error!(
            Launch,
            "the offset is {:?}, but {} takes offsets up to {limit}; pass a view that starts there, or add the offset in the kernel",
            &self.shape.offset[..self.shape.dimensions.into()],
            info.name()
        ))
    }

    #[inline(always)]
    fn check_with(
        &self,
        local: Option<[usize; 3]>,
        entry: &Entry,
        summary: &Summary,
    ) -> Result<()> {
        if !self.fits_local_memory(local, entry, summary) {
            return Err(self.too_much_local_memory(local, entry, summary));
        }
        if self.passes_checks(local) {
            return Ok(());
        }
        self.refuse_broken_check(local)
    }

    /// The caller left the size open, so a launch is refused only if none of the usual sizes suits it.
    #[inline(never)]
    fn choose_group(&self, entry: &Entry, summary: &Summary) -> Result<[usize; 3]> {
        let limits = self.group_limits(entry);
        let mut candidates = dividing_groups(self.shape.global, limits);
        match candidates.find(|&local| {
            self.fits_local_memory(Some(local), entry, summary) && self.passes_checks(Some(local))
        }) {
            Some(local) => Ok(local),
            None => {
                let local = usual_group(self.shape.global, limits);
                self.check_with(Some(local), entry, summary).map(|()| local)
            }
        }
    }

    #[inline]
    pub(super) fn group_limits(&self, entry: &Entry) -> GroupLimits {
        let info = self.built.device.info();
        GroupLimits {
            smallest: info.quirks.smallest_group,
            safe: entry.safe_group,
            largest: entry.group_limit,
            largest_shape: info.max_group_shape(),
            cpu_cores: (info.kind() == DeviceKind::Cpu).then(|| info.compute_units() as usize),
        }
    }

    #[inline(always)]
    fn group_fits(&self, [x, y, z]: [usize; 3], entry: &Entry) -> bool {
        let [most_x, most_y, most_z] = self.built.device.info().max_group_shape();
        x <= most_x && y <= most_y && z <= most_z && x * y * z <= entry.group_limit
    }

    #[inline(always)]
    fn undivided_dimension(&self, local: [usize; 3]) -> Option<usize> {
        (0..3).find(|&d| local[d] != 1 && !self.shape.global[d].is_multiple_of(local[d]))
    }

    fn check_group(&self, local: [usize; 3], entry: &Entry) -> Result<()> {
        if !self.group_fits(local, entry) {
            return Err(self.group_too_large(local, entry));
        }
        self.undivided_dimension(local)
            .map_or(Ok(()), |dimension| Err(self.does_not_divide(local, dimension, entry)))
    }

    #[cold]
    fn not_the_required_size(&self, given: [usize; 3], required: [usize; 3]) -> Error {
        let [given, required] = self.shape.show_alike([given, required]);
        error!(
            Launch,
            "the local size is {given}, but its `reqd_work_group_size` is {required}; use that, or give no local size"
        )
    }

    #[cold]
    fn group_too_large(&self, local: [usize; 3], entry: &Entry) -> Error {
        let (info, shown) = (self.built.device.info(), self.shape.show(local));
        if local.iter().fold(1usize, |items, &side| items.saturating_mul(side)) > entry.group_limit
        {
            let limit = entry.group_limit;
            return error!(
                Launch,
                "the local size is {shown}, but {} runs it in groups of at most {limit} work-items; use a smaller local size",
                info.name()
            );
        }
        error!(
            Launch,
            "the local size is {shown}, but the longest sides that {} allows are {:?}; use a smaller local size",
            info.name(),
            info.max_group_shape()
        )
    }

    #[cold]
    fn does_not_divide(&self, local: [usize; 3], dimension: usize, entry: &Entry) -> Error {
        let (global, side) = (self.shape.global[dimension], local[dimension]);
        let [local_shown, global_shown] = self.shape.show_alike([local, self.shape.global]);
        let rounded = format!(
            "if the kernel skips the work-items past its data, round up with `Launch::covering({global_shown}, {local_shown})`"
        );
        if self.kernel.required_group.is_some() {
            return error!(
                Launch,
                "its `reqd_work_group_size`, {local_shown}, does not divide the global size {global_shown}; launch a multiple of it, or, {rounded}"
            );
        }
        let room = (entry.group_limit / (local[0] * local[1] * local[2] / side))
            .min(self.built.device.info().max_group_shape()[dimension]);
        let mut divisors: Vec<usize> =
            (1..=room.max(1)).filter(|&size| global.is_multiple_of(size)).collect();
        divisors.sort_by_key(|size| size.abs_diff(side));
        divisors.truncate(4);
        divisors.sort_unstable();
        let sizes = divisors.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        let place = if self.shape.dimensions > 1 {
            format!(" in dimension {dimension}")
        } else {
            String::new()
        };
        error!(
            Launch,
            "the local size {local_shown} does not divide the global size {global_shown}{place}; the nearest sizes that do: {sizes}. Or, {rounded}"
        )
    }

    #[inline(never)]
    fn local_memory(local: Option<[usize; 3]>, entry: &Entry, summary: &Summary) -> u128 {
        let items = local.map_or(1, |local| local[0] * local[1] * local[2]) as u128;
        summary.local_bytes.saturating_add(
            u128::from(entry.static_local_bytes) + summary.local_bytes_per_item * items,
        )
    }

    #[inline(always)]
    fn fits_local_memory(
        &self,
        local: Option<[usize; 3]>,
        entry: &Entry,
        summary: &Summary,
    ) -> bool {
        let limit = self.built.device.info().local_memory();
        if !self.rules.has_size_limits {
            return entry.static_local_bytes <= limit;
        }
        Self::local_memory(local, entry, summary) <= limit.into()
    }

    #[cold]
    fn too_much_local_memory(
        &self,
        local: Option<[usize; 3]>,
        entry: &Entry,
        summary: &Summary,
    ) -> Error {
        let (info, items) =
            (self.built.device.info(), local.map_or(1, |local| local.iter().product()));
        let arguments = self.each_arg().zip(&self.kernel.slots).filter_map(|((arg, _), slot)| {
            match arg.payload {
                Payload::Local { len, element_size } => Some(format!(
                    "{} for `{}`",
                    len.unwrap_or(items) as u128 * element_size as u128,
                    slot.name
                )),
                _ => None,
            }
        });
        let own = (entry.static_local_bytes > 0)
            .then(|| format!("{} for its own `local` variables", entry.static_local_bytes));
        error!(
            Launch,
            "a group needs {} of local memory ({}), but {} has {}; use shorter `local` arrays or a smaller local size",
            Bytes(Self::local_memory(local, entry, summary)),
            arguments.chain(own).collect::<Vec<_>>().join(", "),
            info.name(),
            Bytes(info.local_memory().into())
        )
    }
}
