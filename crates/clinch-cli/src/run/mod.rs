//! `clinch run`.

mod argument;
mod image;
mod mends;
mod process;
mod report;
mod value;

use std::time::Duration;

use argument::{Argument, is_output};
use clinch::{Device, Launch};
use clinch_syntax::{Interface, Kernel, Unit};
use report::Output;
use value::Value;

use crate::failure::{Failure, Result};
use crate::inspect::slot_type;
use crate::output::{self, quoted};
use crate::target::Target;
use crate::usage::{Named, Run};

pub fn run(request: &Run) -> Result {
    let json = request.json.then(process::reserve_stdout).transpose()?;
    let device = match &request.device {
        Some(spec) => Device::select(spec)?,
        None => Device::best()?,
    };
    let mut options = request.source.build_options();
    if request.allow_large_constants {
        options = options.allow_large_constants();
    }
    let reword = |error| mends::reword(&error);
    let program = request.source.build(&device, &options).map_err(reword)?;
    let kernel = program.kernel(&request.kernel).map_err(reword)?;
    let unit = clinch::__private::unit(&program);
    let mut declarations = unit.interface.kernels.iter();
    let declared = declarations
        .find(|declared| declared.name == kernel.name())
        .expect("the program has this kernel");

    let (mut arguments, targets) = match (
        arguments(request, &device, &unit.interface, declared),
        targets(request, unit, declared),
    ) {
        (Ok(arguments), Ok(targets)) => (arguments, targets),
        (first, second) => return Err(Failure::all(first.err().into_iter().chain(second.err()))),
    };
    let shape = shape(request);
    process::explain_crashes();
    let mut args: Vec<_> = arguments.iter_mut().map(Argument::as_arg).collect();
    kernel.launch_with(shape, &mut args).map_err(reword)?;
    drop(args);
    device.finish()?;

    let mut outputs = Vec::new();
    for (slot, argument) in declared.slots.iter().zip(&arguments) {
        if let (true, Argument::Memory(memory)) = (is_output(&slot.kind), argument) {
            outputs.push(Output { name: &slot.name, memory, packed: memory.read()? });
        }
    }
    save(&targets, &outputs)?;
    match json {
        Some(out) => report::json(out, &outputs)?,
        None => output::print(report::for_people(kernel.name(), &outputs, &request.saves))?,
    }
    drop(outputs);

    if let Some(count) = request.repeat {
        let times = (0..count).map(|_| time(&device, &kernel, declared, shape, &mut arguments));
        let times = times.collect::<clinch::Result<_>>().map_err(reword)?;
        // Under `--json`, standard output leads to standard error by now.
        output::print(report::timing(kernel.name(), &device, times))?;
    }
    Ok(())
}

fn shape(request: &Run) -> Launch {
    let launch = match request.global.0[..] {
        [x, y, z] => Launch::new([x, y, z]),
        [x, y] => Launch::new([x, y]),
        _ => Launch::new(request.global.0[0]),
    };
    match request.local.as_ref().map(|local| &local.0[..]) {
        Some(&[x, y, z]) => launch.local([x, y, z]),
        Some(&[x, y]) => launch.local([x, y]),
        Some(&[x]) => launch.local(x),
        _ => launch,
    }
}

/// One argument for each slot, or every fault in them.
fn arguments(
    request: &Run,
    device: &Device,
    interface: &Interface,
    kernel: &Kernel,
) -> Result<Vec<Argument>> {
    let mut faults = Vec::new();
    for Named { name, .. } in &request.values {
        if kernel.slots.iter().all(|slot| slot.name != *name) {
            let names = quoted(kernel.slots.iter().map(|slot| &slot.name));
            faults.push(format!("`{}` has no parameter `{name}`; it has {names}", kernel.name));
        }
    }
    let mut arguments = Vec::new();
    for (index, slot) in kernel.slots.iter().enumerate() {
        let mut given = request.values.iter().filter(|given| given.name == slot.name);
        let made = match (given.next(), given.next()) {
            (Some(given), None) => Value::parse(&given.value)
                .and_then(|value| Argument::new(device, interface, kernel, index, &value)),
            (Some(_), Some(_)) => Err("was given more than once; keep one".to_owned()),
            (None, _) => Err(format!(
                "is missing; add `{}=` with {}",
                slot.name,
                argument::expected(&slot.kind)
            )),
        };
        match made {
            Ok(argument) => arguments.push(argument),
            Err(fault) => faults.push(format!(
                "`{}` of `{}` is `{}`, but {fault}",
                slot.name,
                kernel.name,
                slot_type(interface, &slot.kind)
            )),
        }
    }
    match faults.is_empty() {
        true => Ok(arguments),
        false => Err(Failure::Faults(faults)),
    }
}

/// The files of `--save`, each with the name of its buffer.
fn targets<'a>(request: &'a Run, unit: &Unit, kernel: &Kernel) -> Result<Vec<(&'a str, Target)>> {
    let outputs = kernel.slots.iter().filter(|slot| is_output(&slot.kind));
    let outputs: Vec<&String> = outputs.map(|slot| &slot.name).collect();
    let mut targets: Vec<(&str, Target)> = Vec::new();
    for Named { name, value } in &request.saves {
        if !outputs.contains(&name) {
            return Err(Failure::new(format_args!(
                "cannot save `{name}`: it is not a buffer that `{}` may write; those are {}",
                kernel.name,
                quoted(&outputs)
            )));
        }
        let target = Target::new(value.as_ref(), &unit.paths())?;
        if let Some((other, _)) = targets.iter().find(|(_, other)| other.path == target.path) {
            return Err(Failure::new(format_args!(
                "cannot save both `{other}` and `{name}` to `{}`; give each its own file",
                value.display()
            )));
        }
        targets.push((name, target));
    }
    Ok(targets)
}

/// No file is replaced until all are written.
fn save(targets: &[(&str, Target)], outputs: &[Output]) -> Result {
    let mut drafts = Vec::new();
    for output in outputs {
        for (_, target) in targets.iter().filter(|(name, _)| *name == output.name) {
            drafts.push(target.draft(|file| output.memory.header.write(file, &output.packed))?);
        }
    }
    drafts.into_iter().try_for_each(|draft| draft.commit())
}

/// Times one launch on the data that the first one had.
fn time(
    device: &Device,
    kernel: &clinch::Kernel,
    declared: &Kernel,
    shape: Launch,
    arguments: &mut [Argument],
) -> clinch::Result<Duration> {
    for (slot, argument) in declared.slots.iter().zip(&mut *arguments) {
        if let (true, Argument::Memory(memory)) = (is_output(&slot.kind), argument) {
            memory.restore()?;
        }
    }
    let mut args: Vec<_> = arguments.iter_mut().map(Argument::as_arg).collect();
    let queue = device.queue();
    let start = queue.mark()?;
    kernel.launch_with(shape, &mut args)?;
    queue.mark()?.since(&start)
}
