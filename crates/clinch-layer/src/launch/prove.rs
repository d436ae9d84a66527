//! What a launch's sizes and values decide before it runs.

use clinch_check::{Grid, Input, LimitRefusal, Refusal, Sizes, Unproved};
use opencl_sys::CL_OUT_OF_RESOURCES;

use super::Stop;
use crate::kernel::Argument;
use crate::memory::shared;
use crate::program::Model;
use crate::{arguments, report};

/// Reports a certain fault, and gives what the device must check.
pub(super) fn prove(
    model: &Model,
    arguments: &[Argument],
    grid: Grid,
    sizes: &mut Sizes,
) -> Result<Unproved, Stop> {
    let are_values_whole = measure(model, arguments, &mut sizes.words)?;
    arguments::check_restrict(model, arguments, &grid, &sizes.words);
    let mut planned = grid;
    let plan = model.rules.plan(&mut planned, &model.kernel_limits, sizes);
    // With no local size the driver chooses one, which need not be the plan's.
    let holds = are_values_whole
        && (planned.local == grid.local || model.kernel().required_group.is_some());
    let unproved = match plan.as_ref().map_err(|refusal| &**refusal) {
        Ok(None) => return Err(Stop::Needless),
        Ok(Some(unproved)) if holds => *unproved,
        Err(refusal @ Refusal::Limit(_, LimitRefusal::LocalMemory { .. }))
            if arguments::is_on() =>
        {
            arguments::report_refusal(model, refusal);
            return Err(Stop::Refused(CL_OUT_OF_RESOURCES));
        }
        Err(refusal @ Refusal::Bounds { tried: None, .. }) if are_values_whole => {
            arguments::report_refusal(model, refusal);
            Unproved::ALL
        }
        _ => Unproved::ALL,
    };
    if report::checks().needs_rewriting() { Ok(unproved) } else { Err(Stop::Needless) }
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
    for ((word, argument), parameter) in words.iter_mut().zip(arguments).zip(parameters) {
        let unknown = |what| format!("its argument `{}` {what}", parameter.name());
        *word = match argument {
            Argument::Value(bytes) => {
                are_whole &= bytes.len() == parameter.ty().size;
                bits(bytes)
            }
            Argument::Local(bytes) => *bytes as u64,
            Argument::Memory(Some(memory)) if memory.image.is_none() => memory.range.len() as u64,
            Argument::Memory(_) | Argument::Sampler(..) | Argument::Shared(0) => 0,
            Argument::Shared(address) => shared::bytes_from(*address)
                .ok_or_else(|| unknown("points outside what `clSVMAlloc` gave"))?
                as u64,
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
