//! A launch: prove what can be, and enqueue the twin that checks the rest.

mod call;
mod prove;

use std::sync::Arc;

use call::Call;
use clinch_check::Grid;
use clinch_syntax::checked::Checks;
use opencl_sys::*;
use prove::prove;

use crate::call_site::CallSite;
use crate::driver::{Handle, Status};
use crate::kernel::{Argument, KERNELS, Kernel, Recent, State};
use crate::program::{Model, NoTwin, Reason};
use crate::records::{Launch, Queue};
use crate::{arguments, lock, report};

/// Makes the program's call with another kernel.
type Enqueue<'a> = &'a dyn Fn(Handle) -> Status;

/// Why no twin was enqueued.
enum Stop {
    /// The driver would crash, so the program gets this instead.
    Refused(Status),
    /// Nothing is left to check on the device.
    Needless,
    Skipped(Reason),
    /// The driver did not take the twin.
    Failed(Status),
    /// See [`NoTwin::Misread`].
    Misread,
}

impl<T: Into<Reason>> From<T> for Stop {
    fn from(reason: T) -> Self {
        Self::Skipped(reason.into())
    }
}

pub(crate) fn launch(
    queue: Handle,
    handle: Handle,
    grid: Option<Grid>,
    enqueue: Enqueue,
) -> Status {
    let (Some(kernel), Some(queue), Some(grid)) = (KERNELS.get(handle), Queue::of(queue), grid)
    else {
        let status = enqueue(handle);
        if status == CL_SUCCESS {
            report::launched();
            report::skipped(
                &handle.text(CL_KERNEL_FUNCTION_NAME),
                "an extension made it or its launch",
            );
        }
        return status;
    };
    let state = &mut *lock(&kernel.state);
    let mut rereadings = 0..4;
    let reason = loop {
        match enqueue_twin(&kernel, state, &queue, grid, enqueue) {
            Ok(()) => return CL_SUCCESS,
            Err(Stop::Refused(status)) => return status,
            Err(Stop::Needless) => break None,
            Err(Stop::Skipped(reason)) => break Some(reason),
            Err(Stop::Failed(status)) => {
                let lacks_room =
                    [CL_OUT_OF_RESOURCES, CL_INVALID_WORK_GROUP_SIZE].contains(&status);
                let group = grid
                    .local
                    .filter(|_| lacks_room)
                    .map(|sides| sides.into_iter().fold(1, usize::saturating_mul));
                if !group
                    .zip(state.recent.as_ref())
                    .is_some_and(|(group, recent)| recent.model.fit_group(group))
                {
                    break Some(
                        format!("the driver did not launch it with checks: error {status}").into(),
                    );
                }
            }
            Err(Stop::Misread) if rereadings.next().is_some() => {
                kernel.program.iter().for_each(|(_, program)| program.forget_readings());
                state.recent = None;
            }
            Err(Stop::Misread) => break Some("the device's macros could not be learned".into()),
        }
    };
    let status = enqueue(handle);
    if status == CL_SUCCESS {
        report::launched();
        state.ran_as_written();
        reason.map_or_else(report::checked, |reason| report::skipped(&kernel.name, &reason));
    } else if let Some(Recent { model, sizes, .. }) = &mut state.recent {
        arguments::explain_failure(model, handle, &state.arguments, grid, sizes, status);
    }
    status
}

fn enqueue_twin(
    kernel: &Kernel,
    state: &mut State,
    queue: &Arc<Queue>,
    grid: Grid,
    enqueue: Enqueue,
) -> Result<(), Stop> {
    if report::checks() == Checks::NONE {
        return Err("no check was asked for".into());
    }
    let recent = kernel.model(&mut state.recent, Some(queue.device))?;
    arguments::check_memory(&recent.model, &state.arguments).map_err(Stop::Refused)?;
    let need = prove(recent, &state.arguments, grid)?;
    let Recent { model, sizes, .. } = recent;
    let twin = model.twin(need).map_err(|cause| match cause {
        NoTwin::Needless => Stop::Needless,
        NoTwin::Because(reason) => Stop::Skipped(reason),
        NoTwin::Misread => Stop::Misread,
    })?;
    if twin.local_bytes > 0
        && local_bytes(model, &state.arguments).saturating_add(twin.local_bytes)
            > model.limits.local_memory
    {
        return Err("it leaves no local memory for the checks".into());
    }
    let (arguments, exec_info) = (&state.arguments[..], &state.exec_info[..]);
    let call = Call::new(&twin, model, arguments, &sizes.words, &grid);
    let (site, left_out) = (CallSite::here(), call.left_out());
    let launch = Launch { twin: twin.clone(), site, left_out, offsets: call.offsets() };
    queue
        .launch(launch, |buffer, index| call.make(queue, (buffer, index), exec_info, enqueue))
        .map_err(Stop::Failed)
}

fn local_bytes(model: &Model, arguments: &[Argument]) -> u64 {
    arguments.iter().fold(model.kernel_limits.local_bytes, |sum, argument| match argument {
        Argument::Local(bytes) => sum.saturating_add(*bytes as u64),
        _ => sum,
    })
}
