//! What a launch's sizes and values decide before it runs.

use clinch_check::{Grid, Input, LimitRefusal, Need, Refusal, ShapeRefusal, Sizes, Unproved};
use opencl_sys::CL_OUT_OF_RESOURCES;

use super::Stop;
use crate::kernel::{Argument, Recent, Verdict};
use crate::memory::shared;
use crate::program::Model;
use crate::{arguments, report};

/// Reports a certain fault, and gives what the device must check.
pub(super) fn prove(
    Recent { model, sizes, verdict, .. }: &mut Recent,
    arguments: &[Argument],
    grid: Grid,
) -> Result<Need, Stop> {
    let are_values_whole = measure(model, arguments, &mut sizes.words)?;
    let has_offsets = arguments.iter().any(|argument| argument.offset() > 0);
    let is_same = |last: &&Verdict| last.grid == grid && last.words == sizes.words;
    let unproved = match verdict.as_ref().filter(is_same) {
        Some(last) if are_values_whole => last.unproved,
        _ => judge(model, grid, sizes, are_values_whole, has_offsets, verdict)?,
    };
    // The rules take only groups that divide the launch.
    let divides = |local: &[usize; 3]| (0..3).all(|d| grid.global[d].is_multiple_of(local[d]));
    let grid = Grid { local: grid.local.filter(divides), ..grid };
    arguments::check_writes(model, arguments, &grid, &sizes.words);
    let need = Need { offsets: has_offsets, unproved };
    if report::checks().needs_rewriting() { Ok(need) } else { Err(Stop::Needless) }
}

/// Keeps the verdict if it has nothing to report.
fn judge(
    model: &Model,
    grid: Grid,
    sizes: &mut Sizes,
    are_values_whole: bool,
    has_offsets: bool,
    verdict: &mut Option<Verdict>,
) -> Result<Unproved, Stop> {
    let mut planned = grid;
    let plan = model.rules.plan(&mut planned, &model.kernel_limits, sizes);
    // With no local size the driver chooses one, which need not be the plan's.
    let holds = planned.local == grid.local || model.kernel().required_group.is_some();
    match plan.as_ref().map_err(|refusal| &**refusal) {
        Ok(None) => Err(Stop::Needless),
        Ok(Some(unproved)) if are_values_whole => {
            let unproved = if holds { *unproved } else { Unproved::ALL };
            *verdict = Some(Verdict { grid, words: sizes.words.clone(), unproved });
            Ok(unproved)
        }
        Err(Refusal::Shape(ShapeRefusal::Overflow(_))) => Err("its size overflows".into()),
        Err(refusal @ Refusal::Limit(_, LimitRefusal::LocalMemory { .. }))
            if arguments::is_on() =>
        {
            arguments::report_refusal(model, refusal);
            Err(Stop::Refused(CL_OUT_OF_RESOURCES))
        }
        // The rules know nothing of the memory before a pointer.
        Err(refusal @ Refusal::Bounds { violation, tried: None, .. })
            if are_values_whole && !has_offsets =>
        {
            arguments::report_short(model, refusal, violation, &sizes.words);
            Ok(Unproved::ALL)
        }
        _ => Ok(Unproved::ALL),
    }
}

/// Fills in the words that the rules read. Whether every value has its parameter's size: if not, the
/// kernel may see other bytes than these.
fn measure(model: &Model, arguments: &[Argument], words: &mut [u64]) -> Result<bool, Stop> {
    let bits = |bytes: &[u8]| {
        let mut word = [0; 8];
        word.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
        u64::from_le_bytes(word)
    };
    let (mut are_whole, parameters) = (true, model.rules.parameters());
    for (slot, (word, argument)) in words.iter_mut().zip(arguments).enumerate() {
        let parameter = &parameters[slot];
        let unknown = |what| format!("its argument `{}` {what}", parameter.name());
        *word = match argument {
            Argument::Value(bytes) => {
                are_whole &= bytes.len() == parameter.ty().size;
                // A time step or a seed must not look like a new size.
                if model.rules.bounds().reads(slot) { bits(bytes) } else { 0 }
            }
            Argument::Local(bytes) => *bytes as u64,
            Argument::Memory(Some(memory)) if memory.image.is_none() => memory.range.len() as u64,
            Argument::Memory(_) | Argument::Sampler(..) | Argument::Shared(0) => 0,
            Argument::Shared(address) => shared::around(*address)
                .map(|allocation| (allocation.end - address) as u64)
                .ok_or_else(|| unknown("points outside what `clSVMAlloc` gave"))?,
            Argument::Unset | Argument::Unknown => {
                return Err(unknown("was set in a way that clinch does not follow").into());
            }
        };
    }
    for (word, input) in
        words[arguments.len()..].iter_mut().zip(model.rules.bounds().extra_inputs())
    {
        *word = match *input {
            Input::ByteOffset(slot) => match &arguments[slot] {
                Argument::Memory(Some(memory)) => memory.range.start as u64,
                Argument::Shared(address) => *address as u64,
                _ => 0,
            },
            Input::Field { slot, offset, size } => match &arguments[slot] {
                Argument::Value(bytes) => bytes.get(offset..offset + size).map_or(0, bits),
                _ => 0,
            },
        };
    }
    Ok(are_whole)
}
