//! Checking a launch's sizes, and choosing its local size where that matters.

use crate::bounds::{Broken, Unproved};
use crate::grids::{dividing_groups, usual_group};
use crate::{Grid, KernelLimits, LimitRefusal, Refusal, Rules, ShapeRefusal, Sizes};

/// What rules out one local size. It is cheap, since the next one may be tried.
enum Obstacle {
    LocalMemory,
    Bounds(Broken),
}

impl Rules {
    /// Checks the sizes of a launch whose arguments have passed, and allocates only to refuse.
    ///
    /// It fills in the local size, unless any would do. It gives what is left to check on the
    /// device, or `None` if there are no work-items to run.
    #[inline(always)]
    pub fn plan(
        &self,
        grid: &mut Grid,
        kernel: &KernelLimits,
        sizes: &mut Sizes,
    ) -> Result<Option<Unproved>, Box<Refusal>> {
        if !grid.is_ordinary() && !self.check_extremes(grid)? {
            return Ok(None);
        }
        if let Some(required) = self.required_group {
            match grid.local.replace(required) {
                Some(given) if given != required => {
                    return Err(not_required(grid, given, required));
                }
                _ => {}
            }
        }
        match grid.local {
            Some(local) if !takes_group(local, grid, kernel) => {
                return Err(self.refuse_group(local, grid, kernel));
            }
            None if self.needs_local_size(sizes) => return self.choose_group(grid, kernel, sizes),
            _ => {}
        }
        match self.try_group(grid, kernel, sizes) {
            Ok(unproved) => Ok(Some(unproved)),
            Err(obstacle) => Err(self.explain(obstacle, grid, kernel, sizes, false)),
        }
    }

    /// False if there are no work-items.
    #[cold]
    fn check_extremes(&self, grid: &Grid) -> Result<bool, Box<Refusal>> {
        let limits = &self.limits;
        if let Some(local) = grid.local.filter(|local| local.contains(&0)) {
            let [local] = grid.sides([local]);
            return Err(ShapeRefusal::EmptyGroup(local).into());
        }
        let largest = if limits.address_bits == 32 { u32::MAX as usize } else { usize::MAX };
        let end_fits =
            |d: usize| grid.offset[d].checked_add(grid.global[d]).is_some_and(|end| end <= largest);
        match grid.items().filter(|_| (0..3).all(end_fits)) {
            None => return Err(ShapeRefusal::Overflow(limits.address_bits).into()),
            Some(0) => return Ok(false),
            Some(_) => {}
        }
        // A size or an offset that the driver cuts short would give ids that no check has seen.
        for (dimension, (items, start)) in grid.global.into_iter().zip(grid.offset).enumerate() {
            let limit = limits.launch.min(limits.launch_end.saturating_sub(start as u64));
            if items as u64 > limit {
                return Err(LimitRefusal::Items { dimension, items, limit }.on(&limits.device));
            }
        }
        if grid.offset.iter().any(|&start| start > limits.offset) {
            let offset = grid.offset.into_iter().take(grid.dimensions.into()).collect();
            return Err(LimitRefusal::Offset { offset, limit: limits.offset }.on(&limits.device));
        }
        Ok(true)
    }

    #[inline(always)]
    fn needs_local_size(&self, sizes: &Sizes) -> bool {
        self.bounds.needs_local_size() || self.locals.iter().any(|&slot| sizes.per_item[slot] > 0)
    }

    #[inline(always)]
    fn try_group(
        &self,
        grid: &Grid,
        kernel: &KernelLimits,
        sizes: &mut Sizes,
    ) -> Result<Unproved, Obstacle> {
        let arguments = if self.locals.is_empty() { 0 } else { self.size_locals(grid, sizes) };
        if kernel.local_bytes.saturating_add(arguments) > self.limits.local_memory {
            return Err(Obstacle::LocalMemory);
        }
        self.bounds.evaluate(grid, &sizes.words, &mut sizes.scratch).map_err(Obstacle::Bounds)
    }

    /// Sizes the `local` arguments that grow with the group, and gives the bytes of them all.
    #[inline(never)]
    fn size_locals(&self, grid: &Grid, sizes: &mut Sizes) -> u64 {
        let items = grid.local.map_or(1, |[x, y, z]| x * y * z) as u64;
        self.locals.iter().fold(0, |total: u64, &slot| {
            if sizes.per_item[slot] > 0 {
                sizes.words[slot] = sizes.per_item[slot].saturating_mul(items);
            }
            total.saturating_add(sizes.words[slot])
        })
    }

    /// The caller left the size open, so a launch is refused only if none of the usual sizes suits it.
    #[inline(never)]
    fn choose_group(
        &self,
        grid: &mut Grid,
        kernel: &KernelLimits,
        sizes: &mut Sizes,
    ) -> Result<Option<Unproved>, Box<Refusal>> {
        for local in dividing_groups(grid.global, kernel.groups) {
            grid.local = Some(local);
            if let Ok(unproved) = self.try_group(grid, kernel, sizes) {
                return Ok(Some(unproved));
            }
        }
        grid.local = Some(usual_group(grid.global, kernel.groups));
        let outcome = self.try_group(grid, kernel, sizes);
        outcome.map(Some).map_err(|obstacle| self.explain(obstacle, grid, kernel, sizes, true))
    }

    #[cold]
    fn explain(
        &self,
        obstacle: Obstacle,
        grid: &Grid,
        kernel: &KernelLimits,
        sizes: &Sizes,
        was_chosen: bool,
    ) -> Box<Refusal> {
        let Obstacle::Bounds(broken) = obstacle else {
            let named = |&slot: &usize| (self.parameters[slot].name.clone(), sizes.words[slot]);
            let arguments = self.locals.iter().map(named).collect();
            let (own, limit) = (kernel.local_bytes, self.limits.local_memory);
            return LimitRefusal::LocalMemory { arguments, own, limit }.on(&self.limits.device);
        };
        let violation = self.bounds.explain(broken, &self.declared, grid, &sizes.words);
        let tried = grid.local.filter(|_| was_chosen && violation.needs_local_size);
        let tried = tried.map(|local| grid.sides([local])).map(|[local]| local);
        Box::new(Refusal::Bounds { violation, tried })
    }

    #[cold]
    fn refuse_group(&self, group: [usize; 3], grid: &Grid, kernel: &KernelLimits) -> Box<Refusal> {
        let (device, shape) = (&self.limits.device, kernel.groups.largest_shape);
        let [local, global] = grid.sides([group, grid.global]);
        let items = group.into_iter().fold(1, usize::saturating_mul);
        if items > kernel.groups.largest {
            return LimitRefusal::GroupSize { local, limit: kernel.groups.largest }.on(device);
        }
        let fits = (0..3).all(|d| group[d] <= shape[d]);
        let Some(dimension) = undivided_dimension(grid.global, group).filter(|_| fits) else {
            return LimitRefusal::GroupShape { local, limit: shape }.on(device);
        };
        let (length, side) = (grid.global[dimension], group[dimension]);
        let room = (kernel.groups.largest / (items / side)).min(shape[dimension]).max(1);
        let mut divisors = Vec::from_iter((1..=room).filter(|&size| length.is_multiple_of(size)));
        divisors.sort_by_key(|size| size.abs_diff(side));
        divisors.truncate(4);
        divisors.sort_unstable();
        let nearest = self.required_group.is_none().then_some(divisors);
        ShapeRefusal::Undivided { global, local, dimension, nearest }.into()
    }
}

#[inline(always)]
fn takes_group(local: [usize; 3], grid: &Grid, kernel: &KernelLimits) -> bool {
    let ([x, y, z], [most_x, most_y, most_z]) = (local, kernel.groups.largest_shape);
    (x <= most_x && y <= most_y && z <= most_z && x * y * z <= kernel.groups.largest)
        && undivided_dimension(grid.global, local).is_none()
}

#[inline(always)]
fn undivided_dimension(global: [usize; 3], local: [usize; 3]) -> Option<usize> {
    // A mask is several times faster than a division, and most sides are powers of two.
    let divides = |d: usize| match local[d].wrapping_sub(1) {
        mask if local[d] & mask == 0 => global[d] & mask == 0,
        _ => global[d].is_multiple_of(local[d]),
    };
    (0..3).find(|&d| !divides(d))
}

#[cold]
fn not_required(grid: &Grid, given: [usize; 3], required: [usize; 3]) -> Box<Refusal> {
    let [given, required] = grid.sides([given, required]);
    ShapeRefusal::NotRequired { given, required }.into()
}
