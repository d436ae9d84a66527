//! What can only be known at the launch: the state of the buffers, and the sizes.

use clinch_check::grids::GroupLimits;
use clinch_check::{Given, Grid, KernelLimits, ListRefusal, Refusal, Sizes, Violation};
use clinch_syntax::checked::Checks;
use clinch_syntax::{SlotKind, Type};
use opencl_sys::*;

use super::{Mistake, at_set, is_on, wording};
use crate::driver::{Handle, Status};
use crate::kernel::Argument;
use crate::memory::Memory;
use crate::program::Model;
use crate::report;

/// Reports what is wrong with the buffers and images. Fails with the status to return if the driver
/// would crash on one.
pub(crate) fn check_memory(model: &Model, arguments: &[Argument]) -> Result<(), Status> {
    if !is_on() {
        return Ok(());
    }
    let memory = |slot: usize| arguments[slot].memory();
    let mut outcome = Ok(());
    for (slot, memory) in (0..arguments.len()).filter_map(|slot| Some((slot, memory(slot)?))) {
        outcome = check_one(model, slot, memory).and(outcome);
    }
    outcome
}

fn check_one(model: &Model, slot: usize, memory: &Memory) -> Result<(), Status> {
    let mistake = Mistake { model, slot: Some(slot), is_launch: true };
    if memory.is_released() {
        at_set::report_released(&mistake);
        return Err(CL_INVALID_MEM_OBJECT);
    }
    if memory.context != model.target.context {
        let text = format!("{}, but its `cl_mem` belongs to another context", mistake.subject());
        mistake.report(
            "context",
            text,
            "create it in the kernel's context, and copy the data over",
        );
        let is_same_driver = std::ptr::eq(memory.context.api(), model.target.context.api());
        return if is_same_driver { Ok(()) } else { Err(CL_INVALID_MEM_OBJECT) };
    }
    if let Some(image) = memory.image {
        let refusal = model.rules.check_argument(slot, Given::Image(image), None).err();
        refusal.inspect(|refusal| mistake.refuse(refusal));
    }
    if let Some(at) = holds_pointers(model, slot).then(|| memory.stored_handle()).flatten() {
        let text =
            format!("{}, but the host has stored a `cl_mem` in it at byte {at}", mistake.subject());
        mistake.report("handle", text, wording::HANDLE_IN_STRUCT);
    }
    Ok(())
}

fn holds_pointers(model: &Model, slot: usize) -> bool {
    let SlotKind::Buffer(pointer) = &model.kernel().slots[slot].kind else { return false };
    match pointer.pointee.without_arrays() {
        Type::Record(record) => model.unit().interface.records[record.0].is_bundle,
        pointee => matches!(pointee, Type::Pointer(_)),
    }
}

pub(crate) fn report_refusal(model: &Model, refusal: &Refusal) {
    Mistake::at_launch(model, refusal).refuse(refusal);
}

/// An array is shorter than the launch. `words` have the bytes of each.
pub(crate) fn report_short(model: &Model, refusal: &Refusal, violation: &Violation, words: &[u64]) {
    let (parameters, mistake) = (model.rules.parameters(), Mistake::at_launch(model, refusal));
    // The kernel may use only those members of the last struct that are there.
    let ends_in_last_struct = mistake.slot.is_some_and(|slot| {
        let ty = parameters[slot].ty();
        !ty.fields().is_empty()
            && violation.needed == Some(words[slot].div_ceil(ty.size.max(1) as u64).into())
    });
    let fix = mistake.slot.and_then(|slot| wording::lengthen(&parameters[slot], violation));
    let fix = fix.unwrap_or_else(|| violation.fix());
    let mut problem = Mistake { slot: None, ..mistake }.problem("", violation.to_string(), fix);
    problem.location = violation.location.or(problem.location);
    problem.array = violation.array.clone();
    problem.index_and_length =
        violation.index.zip(violation.length.and_then(|length| length.try_into().ok()));
    problem.work_item = Some(violation.work_item.clone()).filter(|ids| !ids.is_empty());
    if ends_in_last_struct {
        problem.is_warning = true;
    } else if report::checks().contains(Checks::BOUNDS) {
        // The device will find the same fault, and count the work-items.
        (problem.check, problem.count) = (Checks::BOUNDS, 0);
    }
    mistake.send(problem);
}

/// Says why the driver refused a launch of the program's own `kernel`. Only the driver knows which
/// sizes it takes, so they are not judged before.
pub(crate) fn explain_failure(
    model: &Model,
    kernel: Handle,
    arguments: &[Argument],
    grid: Grid,
    sizes: &mut Sizes,
    status: Status,
) {
    if status == CL_INVALID_KERNEL_ARGS {
        let unset = arguments
            .iter()
            .zip(model.rules.parameters())
            .filter(|(argument, _)| matches!(argument, Argument::Unset));
        for (_, parameter) in unset {
            report_refusal(
                model,
                &Refusal::List(ListRefusal::Missing(parameter.name().to_owned())),
            );
        }
    } else if [CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE, CL_OUT_OF_RESOURCES]
        .contains(&status)
    {
        let own = kernel.group_info(model.target.device, CL_KERNEL_WORK_GROUP_SIZE);
        let own = own.map(|most| {
            let groups = GroupLimits { safe: most, largest: most, ..model.kernel_limits.groups };
            KernelLimits { groups, ..model.kernel_limits }
        });
        let refusal = ([model.kernel_limits].into_iter().chain(own))
            .filter_map(|limits| model.rules.plan(&mut { grid }, &limits, sizes).err())
            .find(|refusal| matches!(**refusal, Refusal::Shape(_) | Refusal::Limit(..)));
        refusal.inspect(|refusal| report_refusal(model, refusal));
    }
}
