//! What `clSetKernelArg` is given.

use clinch_check::text::counted;
use clinch_check::{ArgumentRefusal, Given, Parameter, ParameterKind, Shape, Type};
use clinch_syntax::Scalar;
use clinch_syntax::checked::Hidden;
use opencl_sys::*;

use super::{Mistake, is_on, wording};
use crate::driver::{Handle, Status};
use crate::kernel::Argument;
use crate::memory::Memory;
use crate::program::Model;

/// A `float` with the bits of an integer up to this is a denormal or a NaN that nobody means.
const SMALL_INTEGERS: std::ops::RangeInclusive<i64> = -(1 << 16)..=1 << 22;

/// How much of an argument of `size` bytes can be expected in the program's memory. A size far past
/// the parameter's is more likely an array's than the value's.
pub(crate) fn readable_bytes(model: &Model, slot: usize, size: usize) -> usize {
    let parameter = &model.rules.parameters()[slot];
    let wanted = match parameter.kind() {
        ParameterKind::Value => parameter.ty().size,
        _ => size_of::<Handle>(),
    };
    if size <= 4 * wanted.max(size_of::<Handle>()) { size } else { wanted }
}

/// Reads an argument, and reports what is wrong with it. Fails with the status to return if the
/// driver would crash on it. `value` is `None` for a null pointer, and else has the [`readable_bytes`].
pub(crate) fn interpret(
    model: &Model,
    slot: usize,
    size: usize,
    value: Option<&[u8]>,
) -> Result<Argument, Status> {
    let (parameter, mistake) =
        (&model.rules.parameters()[slot], Mistake { model, slot: Some(slot), is_launch: false });
    let address = value.and_then(|bytes| bytes.try_into().ok()).map(usize::from_ne_bytes);
    let wrong_kind = |status| {
        let given = match (value, address.and_then(Memory::at)) {
            (None, _) => Given::Local,
            (_, Some(memory)) => memory.image.map_or(Given::Buffer(None), Given::Image),
            _ => Given::Value(size),
        };
        mistake.refuse(&ArgumentRefusal::Kind(given).of(parameter));
        if is_on() { Err(status) } else { Ok(Argument::Unknown) }
    };
    match (parameter.kind(), value) {
        (ParameterKind::Value, Some(bytes)) if bytes.len() < size => {
            mistake.refuse(&ArgumentRefusal::Size(size).of(parameter));
            if is_on() { Err(CL_INVALID_ARG_SIZE) } else { Ok(Argument::Unknown) }
        }
        (ParameterKind::Value, Some(bytes)) => {
            if is_on() {
                check_value(&mistake, parameter, bytes);
            }
            Ok(Argument::Value(bytes.to_vec()))
        }
        (ParameterKind::Local, None) => Ok(Argument::Local(size)),
        (ParameterKind::Value | ParameterKind::Local, _) => wrong_kind(CL_INVALID_ARG_VALUE),
        (ParameterKind::Global | ParameterKind::Constant, _)
            if size == size_of::<Handle>() && address.unwrap_or(0) == 0 =>
        {
            Ok(Argument::Memory(None))
        }
        (_, Some(bytes)) if Memory::live(bytes.as_ptr() as usize).is_some() => {
            let text =
                format!("{}, but was given a `cl_mem` itself, not its address", mistake.subject());
            mistake.report("address", text, wording::call(slot, "sizeof(cl_mem), &buffer"));
            if is_on() { Err(CL_INVALID_MEM_OBJECT) } else { Ok(Argument::Unknown) }
        }
        _ if size != size_of::<Handle>() => {
            match value.and_then(|bytes| Memory::find_handle(bytes, |at| at == 0)) {
                Some(0) => {
                    let text = format!(
                        "{}, but was given with the size {size}, not that of a `cl_mem`",
                        mistake.subject()
                    );
                    mistake.report("size", text, wording::call(slot, "sizeof(cl_mem), &buffer"));
                    Ok(Argument::Unknown)
                }
                _ => wrong_kind(CL_INVALID_ARG_SIZE),
            }
        }
        (ParameterKind::Sampler, _) => {
            let handle =
                address.filter(|&address| Memory::live(address).is_none()).and_then(Handle::at);
            handle.and_then(sampler).map_or_else(|| wrong_kind(CL_INVALID_SAMPLER), Ok)
        }
        (kind, _) => match address.and_then(Memory::at) {
            Some(memory) if memory.is_released() => {
                report_released(&mistake);
                if is_on() { Err(CL_INVALID_MEM_OBJECT) } else { Ok(Argument::Unknown) }
            }
            Some(memory) if memory.image.is_some() == matches!(kind, ParameterKind::Image(_)) => {
                Ok(Argument::Memory(Some(memory)))
            }
            _ => wrong_kind(CL_INVALID_MEM_OBJECT),
        },
    }
}

pub(super) fn report_released(mistake: &Mistake) {
    let text = format!("{}, but its `cl_mem` has been released", mistake.subject());
    mistake.report(
        "released",
        text,
        "call `clReleaseMemObject` after the last launch that uses it",
    );
}

/// An argument was set that the kernel does not have.
pub(crate) fn report_index(model: &Model, index: usize) {
    let (kernel, count) = (model.kernel(), model.rules.parameters().len());
    let mistake = Mistake { model, slot: None, is_launch: false };
    let mut problem = mistake.problem("index", String::new(), "count the arguments from 0".into());
    problem.message = format!(
        "argument {index} of `{}` was set, but it has {}",
        kernel.name,
        counted(count, "parameter")
    );
    mistake.send(problem);
}

fn sampler(handle: Handle) -> Option<Argument> {
    let is_normalized = handle.info::<u32>(CL_SAMPLER_NORMALIZED_COORDS)? != 0;
    let confines = match handle.info(CL_SAMPLER_ADDRESSING_MODE)? {
        CL_ADDRESS_NONE => false,
        CL_ADDRESS_REPEAT | CL_ADDRESS_MIRRORED_REPEAT => is_normalized,
        CL_ADDRESS_CLAMP | CL_ADDRESS_CLAMP_TO_EDGE => true,
        // PoCL answers for an object of any kind.
        _ => return None,
    };
    Some(Argument::Sampler(handle, Hidden::sampler_mode(confines, is_normalized)))
}

fn check_value(mistake: &Mistake, parameter: &Parameter, bytes: &[u8]) {
    let (ty, slot) = (parameter.ty(), mistake.slot.unwrap_or_default());
    let is_record = matches!(ty.shape, Shape::Struct(_) | Shape::Union(_));
    // Padding may hold anything, an old handle too.
    let handle_at = Memory::find_handle(bytes, |at| bytes.len() != ty.size || is_data(ty, at));
    match handle_at {
        Some(at) if is_record => {
            let text = format!(
                "{}, but the struct that it was given holds a `cl_mem` at byte {at}",
                mistake.subject()
            );
            mistake.report("handle", text, wording::HANDLE_IN_STRUCT);
        }
        Some(_) if bytes.len() == size_of::<Handle>() => {
            mistake.refuse(&ArgumentRefusal::Kind(Given::Buffer(None)).of(parameter));
        }
        _ if bytes.len() != ty.size => {
            mistake.refuse(&ArgumentRefusal::Size(bytes.len()).of(parameter))
        }
        _ => {
            let Some(integer) = integer_for_float(ty, bytes) else { return };
            let text =
                format!("{}, but was given the bits of the integer {integer}", mistake.subject());
            let mut problem = mistake.problem("integer", text, wording::pass_value(ty, slot));
            problem.is_warning = true;
            mistake.send(problem);
        }
    }
}

/// Whether the byte at `offset` is no padding.
fn is_data(ty: &Type, offset: usize) -> bool {
    match ty.shape {
        Shape::Struct(fields) | Shape::Union(fields) => fields.iter().any(|field| {
            offset
                .checked_sub(field.offset)
                .is_some_and(|inner| inner < field.ty.size && is_data(field.ty, inner))
        }),
        Shape::Array(element, _) => is_data(element, offset % element.size.max(1)),
        Shape::Vector(lane, lanes) => (offset as u64) < lane.size() * u64::from(lanes),
        _ => true,
    }
}

fn integer_for_float(ty: &Type, bytes: &[u8]) -> Option<i64> {
    let integer = match ty.shape {
        Shape::Scalar(Scalar::Float) => i32::from_ne_bytes(bytes.try_into().ok()?).into(),
        Shape::Scalar(Scalar::Double) => i64::from_ne_bytes(bytes.try_into().ok()?),
        _ => return None,
    };
    (integer != 0 && SMALL_INTEGERS.contains(&integer)).then_some(integer)
}
