//! Making and building programs.

use std::ffi::c_char;
use std::sync::Arc;

use opencl_sys::*;

use super::{items, text};
use crate::driver::{Handle, Opaque};
use crate::program::binaries::{self, Fallback};
use crate::program::{PROGRAMS, Part, Program, Reason, Recipe};
use crate::{records, report};

const NO_SOURCE: &str = "its program was made from a binary, and its source was never seen";

pub(super) unsafe extern "C" fn clCreateProgramWithSource(
    context: Handle,
    count: u32,
    texts: *const *const c_char,
    lengths: *const usize,
    status: *mut i32,
) -> Handle {
    let program = context.api().clCreateProgramWithSource(context, count, texts, lengths, status);
    if program != Handle::NULL {
        let lengths = items(lengths, count as usize).iter().copied().chain(std::iter::repeat(0));
        let mut source = Vec::new();
        for (&start, length) in items(texts, count as usize).iter().zip(lengths) {
            // Many programs count the final zero in.
            let length =
                libc::strnlen(start, if length == 0 { isize::MAX as usize } else { length });
            source.extend_from_slice(items(start.cast::<u8>(), length));
        }
        Program::created(program, Some(String::from_utf8_lossy(&source).into()));
    }
    program
}

pub(super) unsafe extern "C" fn clCreateProgramWithBinary(
    context: Handle,
    count: u32,
    devices: *const Handle,
    lengths: *const usize,
    starts: *const *const u8,
    statuses: *mut i32,
    status: *mut i32,
) -> Handle {
    let refuse = || {
        (0..count as usize)
            .filter(|_| !statuses.is_null())
            .for_each(|index| statuses.add(index).write(CL_INVALID_BINARY));
        status.as_mut().into_iter().for_each(|status| *status = CL_INVALID_BINARY);
        Handle::NULL
    };
    if binaries::is_the_copy() {
        return refuse();
    }
    let handle = context
        .api()
        .clCreateProgramWithBinary(context, count, devices, lengths, starts, statuses, status);
    let Some(program) = Program::created(handle, None) else { return handle };
    let given = items(starts, count as usize).iter().zip(items(lengths, count as usize));
    let mut fallback = None;
    for (&device, (&start, &length)) in items(devices, count as usize).iter().zip(given) {
        let binary = items(start, length);
        let mut recipe = binaries::recall(binary);
        if recipe.is_none() && report::checks() != Default::default() {
            recipe = match fallback
                .get_or_insert_with(|| records::while_resting(binaries::ask_a_copy))
            {
                Fallback::Refuse => return refuse(),
                Fallback::Builds(recipe) => recipe.clone(),
            };
            recipe.iter().for_each(|recipe| binaries::remember(binary, recipe));
        }
        program.set_recipe(device, recipe.ok_or_else(|| NO_SOURCE.into()));
    }
    handle
}

pub(super) unsafe extern "C" fn clRetainProgram(program: Handle) -> i32 {
    PROGRAMS.retain(program);
    program.api().clRetainProgram(program)
}

pub(super) unsafe extern "C" fn clReleaseProgram(program: Handle) -> i32 {
    PROGRAMS.release(program);
    program.api().clReleaseProgram(program)
}

/// Notes the recipe before `build` runs, since its callback may already make kernels.
fn note_build(
    handle: Handle,
    devices: &[Handle],
    options: String,
    headers: Vec<(String, Arc<str>)>,
    build: impl FnOnce() -> i32,
) -> i32 {
    let program = PROGRAMS.get(handle);
    let Some((program, source)) =
        program.as_ref().and_then(|program| Some((program, program.source.clone()?)))
    else {
        return build();
    };
    let recipe = Part::new(source, options, headers)
        .map(|part| Recipe { parts: vec![part], ..Recipe::default() });
    binaries::answer(recipe.as_ref().ok());
    let devices =
        if devices.is_empty() { handle.list(CL_PROGRAM_DEVICES) } else { devices.to_vec() };
    let before = Vec::from_iter(devices.iter().map(|&device| program.recipe(device)));
    devices.iter().for_each(|&device| program.set_recipe(device, recipe.clone()));
    let status = build();
    // A program that has kernels cannot be built again, and they go on as they are.
    if status != CL_SUCCESS {
        devices
            .into_iter()
            .zip(before)
            .for_each(|(device, recipe)| program.set_recipe(device, recipe));
    }
    status
}

pub(super) unsafe extern "C" fn clBuildProgram(
    program: Handle,
    count: u32,
    devices: *const Handle,
    options: *const c_char,
    notify: Opaque,
    data: Opaque,
) -> i32 {
    note_build(program, items(devices, count as usize), text(options), Vec::new(), || {
        program.api().clBuildProgram(program, count, devices, options, notify, data)
    })
}

pub(super) unsafe extern "C" fn clCompileProgram(
    program: Handle,
    count: u32,
    devices: *const Handle,
    options: *const c_char,
    header_count: u32,
    headers: *const Handle,
    names: *const *const c_char,
    notify: Opaque,
    data: Opaque,
) -> i32 {
    let named =
        items(names, header_count as usize).iter().zip(items(headers, header_count as usize));
    let embedded = named
        .filter_map(|(&name, &header)| Some((text(name), PROGRAMS.get(header)?.source.clone()?)));
    // Of two headers with one name, the first counts.
    note_build(
        program,
        items(devices, count as usize),
        text(options),
        embedded.rev().collect(),
        || {
            let api = program.api();
            api.clCompileProgram(
                program,
                count,
                devices,
                options,
                header_count,
                headers,
                names,
                notify,
                data,
            )
        },
    )
}

pub(super) unsafe extern "C" fn clLinkProgram(
    context: Handle,
    count: u32,
    devices: *const Handle,
    options: *const c_char,
    part_count: u32,
    parts: *const Handle,
    notify: Opaque,
    data: Opaque,
    status: *mut i32,
) -> Handle {
    let api = context.api();
    let handle = api
        .clLinkProgram(context, count, devices, options, part_count, parts, notify, data, status);
    let Some(program) = Program::created(handle, None) else { return handle };
    let recipe = |device| -> Result<Recipe, Reason> {
        let mut recipe = Recipe { parts: Vec::new(), link_options: text(options) };
        for &part in items(parts, part_count as usize) {
            recipe.parts.extend(PROGRAMS.get(part).ok_or(NO_SOURCE)?.recipe(device)?.parts);
        }
        Ok(recipe)
    };
    for device in handle.list(CL_PROGRAM_DEVICES) {
        program.set_recipe(device, recipe(device));
    }
    handle
}

pub(super) unsafe extern "C" fn clGetProgramInfo(
    handle: Handle,
    name: u32,
    room: usize,
    value: Opaque,
    size: *mut usize,
) -> i32 {
    let status = handle.api().clGetProgramInfo(handle, name, room, value, size);
    let has_binaries = status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && !value.is_null();
    if let Some(program) = PROGRAMS.get(handle).filter(|_| has_binaries) {
        let starts = items(value.cast::<*const u8>(), room / size_of::<usize>());
        let given = starts.iter().zip(handle.list::<usize>(CL_PROGRAM_BINARY_SIZES));
        for (device, (&start, length)) in handle.list(CL_PROGRAM_DEVICES).into_iter().zip(given) {
            if let (Ok(recipe), binary @ [_, ..]) = (program.recipe(device), items(start, length)) {
                binaries::remember(binary, &recipe);
            }
        }
    }
    status
}
