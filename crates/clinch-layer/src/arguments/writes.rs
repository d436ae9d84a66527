//! Memory that a launch must not write: what is read-only, mapped, or promised to be `restrict`.

use std::ops::Range;

use clinch_check::{Given, GivenBuffer, Grid};
use opencl_sys::CL_MEM_READ_ONLY;

use super::{Mistake, is_on, report_refusal};
use crate::kernel::Argument;
use crate::memory::Memory;
use crate::program::Model;

/// `words` are those that the rules read.
pub(crate) fn check_writes(model: &Model, arguments: &[Argument], grid: &Grid, words: &[u64]) {
    if !is_on() {
        return;
    }
    let bounds = model.rules.bounds();
    let mut has_overlap = false;
    for (slot, argument) in arguments.iter().enumerate() {
        let Some(memory) = argument.memory() else { continue };
        // Many kernels leave out `const`.
        let is_written = match memory.image {
            Some(_) => model.rules.parameters()[slot].is_writable(),
            None => bounds.is_written(slot),
        };
        if !is_written {
            continue;
        }
        let is_read_only = memory.image.is_none() && memory.flags & CL_MEM_READ_ONLY != 0;
        // Any buffer will do for an output that a flag turns off.
        if (is_read_only || memory.is_mapped()) && !bounds.is_untouched(slot, grid, words) {
            report_locked(model, slot, memory, is_read_only);
        }
        let overlapping = arguments.iter().filter_map(Argument::memory);
        has_overlap |= overlapping.filter(|other| memory.overlaps(other)).count() > 1;
    }
    if has_overlap && model.rules.has_restrict() {
        check_restrict(model, arguments, grid, words);
    }
}

fn report_locked(model: &Model, slot: usize, memory: &Memory, is_read_only: bool) {
    let mistake = Mistake { model, slot: Some(slot), is_launch: true };
    if is_read_only {
        let (offset, bytes) = (memory.range.start, memory.range.len());
        let buffer =
            GivenBuffer { offset, bytes, is_mutable: true, is_read_only, is_write_only: false };
        let refusal = model.rules.check_argument(slot, Given::Buffer(Some(buffer)), None).err();
        refusal.inspect(|refusal| mistake.refuse(refusal));
    } else {
        let text =
            format!("{}, which the kernel writes, but the host has it mapped", mistake.subject());
        mistake.report("mapped", text, "call `clEnqueueUnmapMemObject` before the launch");
    }
}

/// `restrict` forbids sharing an element, not a buffer: libraries pass one buffer with two offsets.
/// So that is a fault only if the launch is seen to share one.
fn check_restrict(model: &Model, arguments: &[Argument], grid: &Grid, words: &[u64]) {
    let bounds = model.rules.bounds();
    let certain_bytes = |slot: usize| {
        let size = model.rules.parameters()[slot].ty().size as i128;
        let runs = runs(bounds.samples(slot, grid, words), grid).into_iter();
        Vec::from_iter(runs.map(|run| run.start * size..run.end * size))
    };
    let shares = |a, b| {
        let theirs = certain_bytes(b);
        let meets = |a: &Range<i128>| theirs.iter().any(|b| a.start < b.end && b.start < a.end);
        certain_bytes(a).iter().any(meets)
    };
    let conflict = |a, b| bounds.is_written(a) && bounds.is_accessed(b);
    let clash = |a: usize, b: usize| {
        arguments[a].memory().zip(arguments[b].memory()).is_some_and(|(first, second)| {
            first.overlaps(second)
                && (conflict(a, b) || conflict(b, a))
                && (first.range != second.range || shares(a, b))
        })
    };
    model.rules.check_restrict(clash).err().inspect(|refusal| report_refusal(model, refusal));
}

/// The elements that are accessed, given those of the work-items at the launch's corners. If they are
/// neighbours there, and no more than the work-items, that is all between them too.
fn runs(mut samples: Vec<i128>, grid: &Grid) -> Vec<Range<i128>> {
    samples.sort();
    samples.dedup();
    if let [first, second, .., last] = samples[..]
        && second == first + 1
        && grid.dimensions == 1
        && last - first < grid.global[0] as i128
    {
        return Vec::from_iter(std::iter::once(first..last + 1));
    }
    samples.into_iter().map(|index| index..index + 1).collect()
}
