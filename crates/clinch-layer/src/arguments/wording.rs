//! Fixes, in the terms of the C API.

use clinch_check::text::counted;
use clinch_check::{
    ArgumentRefusal, Fix, Given, ListRefusal, Parameter, ParameterKind, Refusal, Shape, Type,
    Violation,
};
use clinch_syntax::PixelClass;

pub(super) const HANDLE_IN_STRUCT: &str = "a `cl_mem` means nothing on the device: give each buffer \
    a parameter and a `clSetKernelArg` of its own, or point into memory from `clSVMAlloc`";

pub(super) fn call(slot: usize, size_and_value: &str) -> String {
    format!("call `clSetKernelArg(kernel, {slot}, {size_and_value})`")
}

/// The host's name for a type.
fn host_type(ty: &Type) -> String {
    match ty.shape {
        Shape::Scalar(_) | Shape::Vector(..) => format!("cl_{}", ty.name),
        Shape::Enum(integer, _) => host_type(integer),
        Shape::Array(element, length) => format!("{}[{length}]", host_type(element)),
        Shape::Void => "char".to_owned(),
        _ => ty.name.to_owned(),
    }
}

pub(super) fn pass_value(ty: &Type, slot: usize) -> String {
    let name = host_type(ty);
    let call = call(slot, &format!("sizeof({name}), &value"));
    match match_layout(ty) {
        None => format!("keep the value in a `{name}`, and {call}"),
        Some(advice) => format!("{advice}, and {call}"),
    }
}

/// `None` unless it is a struct.
fn match_layout(ty: &Type) -> Option<String> {
    let field = |field: &clinch_check::Field| {
        format!("`{} {}` at {}", host_type(field.ty), field.name, field.offset)
    };
    let fields = Vec::from_iter(ty.fields().iter().map(field)).join(", ");
    let (name, size) = (host_type(ty), counted(ty.size, "byte"));
    (!fields.is_empty())
        .then(|| format!("give the host's `{name}` the device's layout, {size} with {fields}"))
}

fn pass(parameter: &Parameter, slot: usize) -> String {
    let element = host_type(parameter.ty());
    match parameter.kind() {
        ParameterKind::Value => pass_value(parameter.ty(), slot),
        ParameterKind::Local => call(slot, &format!("count * sizeof({element}), NULL")),
        ParameterKind::Sampler => call(slot, "sizeof(cl_sampler), &sampler"),
        ParameterKind::Image(_) => format!(
            "make an image with `clCreateImage`, and {}",
            call(slot, "sizeof(cl_mem), &image")
        ),
        _ => format!(
            "put the data in a buffer from `clCreateBuffer`, and {}",
            call(slot, "sizeof(cl_mem), &buffer")
        ),
    }
}

/// For a buffer or `local` argument that is too short.
pub(super) fn lengthen(parameter: &Parameter, violation: &Violation) -> Option<String> {
    let size = format!("{} * sizeof({})", violation.needed?, host_type(parameter.ty()));
    let function =
        if parameter.kind() == ParameterKind::Local { "clSetKernelArg" } else { "clCreateBuffer" };
    // A struct that is smaller on the host makes an array of it too short.
    let layout = match_layout(parameter.ty()).map(|advice| advice + "; ").unwrap_or_default();
    Some(format!("{layout}give `{function}` a size of at least `{size}`, or guard the access"))
}

pub(super) fn fix(refusal: &Refusal, slot: Option<usize>) -> String {
    let slot = slot.unwrap_or_default();
    match (refusal, refusal.fix()) {
        (Refusal::Argument(parameter, ArgumentRefusal::Kind(Given::Buffer(_))), _)
            if parameter.kind() == ParameterKind::Value =>
        {
            format!(
                "declare it `global {}*` in the kernel, or {}",
                parameter.ty(),
                pass(parameter, slot)
            )
        }
        (Refusal::Argument(parameter, ArgumentRefusal::Kind(_) | ArgumentRefusal::Size(_)), _) => {
            pass(parameter, slot)
        }
        (Refusal::Argument(_, ArgumentRefusal::Misaligned(_)), _) => {
            "start the sub-buffer at a multiple of `CL_DEVICE_MEM_BASE_ADDR_ALIGN` bits".to_owned()
        }
        (Refusal::List(ListRefusal::Missing(_)), _) => {
            call(slot, "size, &value") + " before the launch, and check its result"
        }
        (_, Fix::CreateWritable) => "create the buffer with `CL_MEM_READ_WRITE`".to_owned(),
        (_, Fix::MatchPixels { accessor, channels, .. }) => {
            let channels = match channels {
                PixelClass::Float => "CL_FLOAT` or `CL_UNORM_INT8",
                PixelClass::Signed => "CL_SIGNED_INT32",
                PixelClass::Unsigned => "CL_UNSIGNED_INT32",
            };
            format!(
                "call `{accessor}`, or create the image with a channel type such as `{channels}`"
            )
        }
        (_, Fix::RoundUp { global, local, .. }) => {
            let rounded = global
                .iter()
                .zip(&local)
                .map(|(global, &side)| global.checked_next_multiple_of(side).unwrap_or(*global));
            let rounded = clinch_check::text::size(&Vec::from_iter(rounded));
            format!(
                "round `global_work_size` up to {rounded}, and let the kernel skip the work-items past its data"
            )
        }
        (_, fix) => fix.to_string(),
    }
}
