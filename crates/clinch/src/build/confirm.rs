//! Comparing a kernel's signature with what the device's compiler reports.

use clinch_syntax::{Interface, Kernel, Slot, SlotKind, Space, Type};
use opencl_sys as cl;

use crate::driver::{ArgInfo, DriverResult, RawKernel};
use crate::text::counted;

/// The first way in which the device's kernel differs from the front end's.
pub(super) fn difference(
    raw: &RawKernel,
    kernel: &Kernel,
    interface: &Interface,
) -> DriverResult<Option<String>> {
    let count = raw.arg_count()?;
    if count as usize != kernel.slots.len() {
        let (name, expected) = (&kernel.name, kernel.slots.len());
        return Ok(Some(format!(
            "`{name}` has {} on the device, but {expected} on the host",
            counted(count, "parameter")
        )));
    }
    for (index, slot) in (0..count).zip(&kernel.slots) {
        let info = match raw.arg_info(index) {
            Err(fault) if fault.status == cl::CL_KERNEL_ARG_INFO_NOT_AVAILABLE => return Ok(None),
            info => info?,
        };
        if let Some((on_device, on_host)) = compare(&info, slot, interface) {
            return Ok(Some(format!(
                "`{}` of `{}` is {on_device} on the device, but {on_host} on the host",
                slot.name, kernel.name
            )));
        }
    }
    Ok(None)
}

fn compare(info: &ArgInfo, slot: &Slot, interface: &Interface) -> Option<(String, String)> {
    let (space, ty, is_const) = match &slot.kind {
        SlotKind::Value(ty) => (Space::Private, ty, false),
        SlotKind::Buffer(pointer) | SlotKind::Local(pointer) => {
            (pointer.space, &pointer.pointee, pointer.is_const)
        }
        // Drivers disagree on the address space of these.
        SlotKind::Image(..) | SlotKind::Sampler => return None,
    };
    let reported = match info.address_space {
        cl::CL_KERNEL_ARG_ADDRESS_GLOBAL => Space::Global,
        cl::CL_KERNEL_ARG_ADDRESS_CONSTANT => Space::Constant,
        cl::CL_KERNEL_ARG_ADDRESS_LOCAL => Space::Local,
        _ => Space::Private,
    };
    if reported != space {
        return Some((describe(reported).to_owned(), describe(space).to_owned()));
    }
    // A driver leaves a typedef's name unresolved, qualifiers and all; assertions confirm those.
    let name = info.type_name.trim_end_matches(['*', ' ']).replace("unsigned ", "u");
    if !is_built_in(&name) || !matches!(ty, Type::Scalar(_) | Type::Vector(..)) {
        return None;
    }
    let expected = interface.type_name(ty);
    // A bundle's `bool` or `half` field travels as an integer of its size.
    if name != expected && slot.name.bytes().all(|byte| byte != b'.') {
        return Some((format!("of type `{name}`"), format!("`{expected}`")));
    }
    (space == Space::Global && is_const && !info.is_const)
        .then(|| ("writable".to_owned(), "`const`".to_owned()))
}

fn describe(space: Space) -> &'static str {
    match space {
        Space::Private => "a value",
        Space::Global => "a `global` pointer",
        Space::Constant => "a `constant` pointer",
        Space::Local => "a `local` pointer",
    }
}

fn is_built_in(name: &str) -> bool {
    let scalar = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let scalars = [
        "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
        "double",
    ];
    scalars.contains(&scalar) && ["", "2", "3", "4", "8", "16"].contains(&&name[scalar.len()..])
}
