//! The program's call, made with a twin.

use clinch_check::{Grid, Parameter, ShadowPlan, Span};
use clinch_syntax::checked::Hidden;
use opencl_sys::*;

use super::Enqueue;
use crate::driver::{Handle, Owned, Status, check};
use crate::kernel::Argument;
use crate::lock;
use crate::memory::shared;
use crate::program::{Model, Twin};
use crate::records::Queue;

pub(super) struct Call<'a> {
    twin: &'a Twin,
    model: &'a Model,
    arguments: &'a [Argument],
    /// The bytes of each buffer and `local` argument.
    sizes: &'a [u64],
    shadow: ShadowPlan,
}

impl<'a> Call<'a> {
    pub fn new(
        twin: &'a Twin,
        model: &'a Model,
        arguments: &'a [Argument],
        sizes: &'a [u64],
        grid: &Grid,
    ) -> Self {
        let span = |slot: usize| {
            let (memory, start) = match &arguments[slot] {
                Argument::Memory(Some(memory)) => {
                    (memory.root().handle.address(), memory.range.start)
                }
                argument @ Argument::Shared(address) => (0, address - argument.offset()),
                _ => (0, 0),
            };
            Span {
                memory,
                start: start as u64,
                bytes: sizes[slot] + arguments[slot].offset() as u64,
            }
        };
        let plan = |shadow| ShadowPlan::new(shadow, grid, &span, model.target.room_for_shadow());
        Self {
            twin,
            model,
            arguments,
            sizes,
            shadow: twin.shadow.as_ref().map(plan).unwrap_or_default(),
        }
    }

    pub fn left_out(&self) -> Option<String> {
        Some(self.shadow.left_out.join("; ")).filter(|text| !text.is_empty())
    }

    /// For each pointer that has elements before it, its name and their number.
    pub fn offsets(&self) -> Vec<(String, u64)> {
        let pairs = self.arguments.iter().map(Argument::offset).zip(self.model.rules.parameters());
        let elements = |(bytes, parameter): (usize, &Parameter)| {
            (parameter.name().to_owned(), (bytes / parameter.ty().size.max(1)) as u64)
        };
        pairs.filter(|&(bytes, _)| bytes > 0).map(elements).collect()
    }

    fn size(&self, slot: usize) -> u64 {
        let argument = &self.arguments[slot];
        let image = argument.memory().filter(|memory| memory.image.is_some());
        let width = image.and_then(|image| image.handle.info::<usize>(CL_IMAGE_WIDTH));
        width.map_or(self.sizes[slot] + argument.offset() as u64, |width| width as u64)
    }

    /// `record` is a buffer, and the index of a record in it.
    pub fn make(
        &self,
        queue: &Queue,
        record: (Handle, u32),
        exec_info: &[(u32, Vec<u8>)],
        enqueue: Enqueue,
    ) -> Result<(), Status> {
        // Exec info cannot be unset, and the twin serves every `cl_kernel` of this name.
        let (own, common);
        let kernel: &Owned = if exec_info.is_empty() {
            common = lock(&self.twin.kernel);
            &common
        } else {
            own = self.twin.program.kernel(&self.twin.entry)?;
            &own
        };
        for (index, argument) in self.arguments.iter().enumerate() {
            set(kernel, index, argument)?;
        }
        // A kernel does not hold its buffers until it is enqueued.
        let mut buffers = Vec::new();
        for (index, hidden) in (self.arguments.len()..).zip(&self.twin.hidden) {
            // SAFETY: these parameters take numbers.
            let number = |bytes: &[u8]| unsafe { kernel.set_argument(index, bytes) };
            let wide = |value: u64| number(&value.to_ne_bytes());
            let mut buffer = |buffer: Option<std::sync::Arc<Owned>>| {
                let handle = buffer.as_deref().map_or(Handle::NULL, |buffer| **buffer);
                buffers.extend(buffer);
                kernel.set_object(index, handle)
            };
            let memory = |slot: usize| self.arguments[slot].memory();
            match *hidden {
                Hidden::Offset(slot) => wide(self.arguments[slot].offset() as u64),
                Hidden::Size(slot) => wide(self.size(slot)),
                Hidden::SamplerMode(slot) => match self.arguments[slot] {
                    Argument::Sampler(_, mode) => number(&mode.to_ne_bytes()),
                    _ => Err(CL_INVALID_SAMPLER),
                },
                Hidden::Allocations => buffer(shared::list(self.model.target.context)?),
                Hidden::Record => kernel.set_object(index, record.0),
                Hidden::RecordIndex => number(&record.1.to_ne_bytes()),
                Hidden::Shadow => buffer(Some(queue.shadow(self.shadow.bytes as usize)?)),
                Hidden::ShadowValue(value) => wide(self.shadow.value(value)),
                Hidden::Filled(slot) => {
                    buffer(memory(slot).map_or(Ok(None), |memory| memory.filled_map(queue.device))?)
                }
                Hidden::FilledStart(slot) => {
                    wide(memory(slot).map_or(0, |memory| memory.range.start as u64))
                }
            }?;
        }
        for (name, value) in exec_info {
            let (size, start) = (value.len(), value.as_ptr().cast());
            // SAFETY: the driver took the same bytes for the program's kernel.
            check(unsafe { kernel.api().clSetKernelExecInfo(**kernel, *name, size, start) })?;
        }
        check(enqueue(**kernel))
    }
}

fn set(kernel: &Owned, index: usize, argument: &Argument) -> Result<(), Status> {
    match argument {
        // SAFETY: the parameter takes plain data.
        Argument::Value(bytes) => unsafe { kernel.set_argument(index, bytes) },
        Argument::Local(bytes) => kernel.set_local(index, *bytes),
        Argument::Memory(None) => kernel.set_object(index, Handle::NULL),
        Argument::Memory(Some(memory)) if !memory.is_released() => {
            kernel.set_object(index, memory.handle)
        }
        Argument::Sampler(sampler, _) => kernel.set_object(index, *sampler),
        // SAFETY: the driver took a pointer into the same allocation for the program's kernel.
        Argument::Shared(address) => check(unsafe {
            kernel.api().clSetKernelArgSVMPointer(
                **kernel,
                index as u32,
                address - argument.offset(),
            )
        }),
        Argument::Memory(_) | Argument::Unset | Argument::Unknown => Err(CL_INVALID_KERNEL_ARGS),
    }
}
