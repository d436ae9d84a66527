//! The program's `cl_kernel`s, with the arguments that it has set.

use std::sync::{Arc, Mutex};

use clinch_check::{Grid, Sizes, Unproved};
use opencl_sys::{CL_KERNEL_FUNCTION_NAME, CL_KERNEL_NUM_ARGS, CL_KERNEL_PROGRAM};

use crate::driver::Handle;
use crate::memory::{Memory, shared};
use crate::program::{Model, PROGRAMS, Program, Reason};
use crate::registry::Registry;

pub(crate) static KERNELS: Registry<Kernel> = Registry::new();

pub(crate) struct Kernel {
    pub name: String,
    parameter_count: usize,
    pub program: Option<(Handle, Arc<Program>)>,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub arguments: Vec<Argument>,
    /// What `clSetKernelExecInfo` was last given, for each name.
    pub exec_info: Vec<(u32, Vec<u8>)>,
    /// What the last launch needed, and the next most likely will.
    pub recent: Option<Recent>,
}

impl State {
    /// Nothing tells which bytes such a launch fills.
    pub fn ran_as_written(&self) {
        self.arguments.iter().filter_map(Argument::memory).for_each(Memory::fill_all);
    }
}

pub(crate) struct Recent {
    pub device: Handle,
    pub model: Arc<Model>,
    pub sizes: Sizes,
    pub verdict: Option<Verdict>,
}

/// What the device had to check in a launch with these sizes.
pub(crate) struct Verdict {
    pub grid: Grid,
    pub words: Box<[u64]>,
    pub unproved: Unproved,
}

/// An argument that the driver has accepted.
#[derive(Clone, Default)]
pub(crate) enum Argument {
    #[default]
    Unset,
    /// One that the layer cannot pass on, or that was refused and reported.
    Unknown,
    Value(Vec<u8>),
    Local(usize),
    /// A buffer or an image, or null.
    Memory(Option<Arc<Memory>>),
    /// An address in shared virtual memory.
    Shared(usize),
    /// With its [mode](clinch_syntax::checked::Hidden::sampler_mode).
    Sampler(Handle, u32),
}

impl Argument {
    pub fn memory(&self) -> Option<&Memory> {
        match self {
            Self::Memory(memory) => memory.as_deref(),
            _ => None,
        }
    }

    /// The bytes of shared virtual memory that lie before it, and that it may reach too.
    pub fn offset(&self) -> usize {
        let &Self::Shared(address) = self else { return 0 };
        shared::around(address).map_or(0, |allocation| address - allocation.start)
    }
}

impl Kernel {
    pub fn created(handle: Handle) -> Option<Arc<Self>> {
        let program = handle.non_null()?.info::<Handle>(CL_KERNEL_PROGRAM)?;
        let arguments = vec![Argument::Unset; handle.info::<u32>(CL_KERNEL_NUM_ARGS)? as usize];
        // The program can get its `cl_program` back from the kernel after releasing it.
        PROGRAMS.retain(program);
        let kernel = Self {
            name: handle.text(CL_KERNEL_FUNCTION_NAME),
            parameter_count: arguments.len(),
            program: PROGRAMS.get(program).map(|state| (program, state)),
            state: Mutex::new(State { arguments, ..State::default() }),
        };
        Some(KERNELS.insert(handle, kernel))
    }

    pub fn released(handle: Handle) {
        if let Some((program, _)) =
            KERNELS.release(handle).as_ref().and_then(|kernel| kernel.program.as_ref())
        {
            PROGRAMS.release(*program);
        }
    }

    /// Its model on a device, or with `None` on any. `recent` is its own.
    pub fn model<'a>(
        &self,
        recent: &'a mut Option<Recent>,
        device: Option<Handle>,
    ) -> Result<&'a mut Recent, Reason> {
        if let Some(last) =
            recent.take().filter(|last| device.is_none_or(|device| device == last.device))
        {
            return Ok(recent.insert(last));
        }
        let (_, program) =
            self.program.as_ref().ok_or("its program is built in, or made from SPIR-V")?;
        let model = program.model(device, &self.name)?;
        if model.rules.parameters().len() != self.parameter_count {
            return Err("it has other parameters on the device than in its source".into());
        }
        let (device, sizes) = (device.unwrap_or(model.target.device), model.rules.sizes());
        Ok(recent.insert(Recent { device, model, sizes, verdict: None }))
    }
}
