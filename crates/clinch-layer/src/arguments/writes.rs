//! Memory that a launch must not write: what is read-only, mapped, or promised to be `restrict`.

use clinch_check::{Given, GivenBuffer, Grid};
use opencl_sys::CL_MEM_READ_ONLY;

use super::{Mistake, is_on, report_refusal};
use crate::kernel::Argument;
use crate::memory::Memory;
use crate::program::Model;
use crate::report::Problem;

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
/// So it is a fault if the launch is seen to share one, and a warning if their ranges are seen to cross.
fn check_restrict(model: &Model, arguments: &[Argument], grid: &Grid, words: &[u64]) {
    let bounds = model.rules.bounds();
    let bytes = |slot: usize, memory: &Memory| {
        let size = model.rules.parameters()[slot].ty().size as i128;
        let samples = bounds.samples(slot, grid, words).into_iter();
        Vec::from_iter(samples.map(|index| memory.range.start as i128 + index * size))
    };
    let clash = |test: fn(&[i128], &[i128]) -> bool| {
        let conflict = |a, b| bounds.is_written(a) && bounds.is_accessed(b);
        model.rules.check_restrict(|a, b| {
            arguments[a].memory().zip(arguments[b].memory()).is_some_and(|(first, second)| {
                first.overlaps(second)
                    && (conflict(a, b) || conflict(b, a))
                    && test(&bytes(a, first), &bytes(b, second))
            })
        })
    };
    let cross = |a: &[i128], b: &[i128]| {
        !a.is_empty() && a.iter().min() <= b.iter().max() && b.iter().min() <= a.iter().max()
    };
    let Err(doubt) = clash(cross) else { return };
    match clash(|a, b| a.iter().any(|byte| b.contains(byte))) {
        Err(refusal) => report_refusal(model, &refusal),
        Ok(()) => {
            let mistake = Mistake::at_launch(model, &doubt);
            let fix = "see that they use different elements of it, or drop `restrict`".to_owned();
            let problem = mistake.problem("restrict", doubt.to_string(), fix);
            mistake.send(Problem { is_warning: true, ..problem });
        }
    }
}
