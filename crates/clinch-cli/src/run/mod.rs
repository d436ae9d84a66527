//! `clinch run`.

mod fixes;
mod image;
mod input;
pub mod process;
mod report;
mod value;

use std::path::PathBuf;
use std::time::Duration;

use clinch::dynamic::Parameter;
use clinch::{Arg, Device, Kernel, Launch};
pub use fixes::{failure, word};
pub use input::Input;
use input::Memory;
use report::Output;
use value::Value;

use crate::failure::{Failure, Result};
use crate::output::{self, quoted};
use crate::target::Target;
use crate::usage::{Named, Run};

pub fn run(request: &Run) -> Result {
    let json = request.json.then(process::reserve_stdout).transpose()?;
    let device = device(request.device.as_deref())?;
    let mut options = request.source.build_options();
    if request.allow_large_constants {
        options = options.allow_large_constants();
    }
    let checked = options.clone().checks(&request.checks.to_string());
    let program = request.source.build(&device, &checked).map_err(failure)?;
    let kernel = program.kernel(&request.kernel).map_err(failure)?;

    let (inputs, targets) = match (
        inputs(&request.values, &device, &kernel),
        targets(request, &program.files(), &kernel),
    ) {
        (Ok(inputs), Ok(targets)) => (inputs, targets),
        (first, second) => {
            return Err(Failure::all(first.err().into_iter().chain(second.err())));
        }
    };
    let shape = shape(&request.global.0, request.local.as_ref().map(|local| &local.0[..]));
    process::explain_crashes();
    kernel.launch_with(shape, &mut args(&kernel, &inputs)).map_err(failure)?;
    kernel.checks_left_out().into_iter().for_each(output::warn);
    device.finish().map_err(failure)?;

    let mut outputs = Vec::new();
    for (parameter, memory) in written(&kernel, &inputs) {
        outputs.push(Output { name: parameter.name(), memory, packed: memory.read()? });
    }
    save(&targets, &outputs)?;
    match json {
        Some(out) => report::json(out, &outputs)?,
        None => output::print(report::for_people(kernel.name(), &outputs, &request.saves))?,
    }
    drop(outputs);

    if let Some(count) = request.repeat {
        let kernel = match request.checks.needs_rewriting() {
            true => (request.source.build(&device, &options))
                .and_then(|as_written| as_written.kernel(&request.kernel))
                .map_err(failure)?,
            false => kernel,
        };
        // The first launch of it warms the driver up.
        time(&device, &kernel, shape, &inputs).map_err(failure)?;
        let times = (0..count).map(|_| time(&device, &kernel, shape, &inputs));
        let times = times.collect::<clinch::Result<_>>().map_err(failure)?;
        // Under `--json`, standard output leads to standard error by now.
        output::print(report::timing(kernel.name(), &device, times))?;
    }
    Ok(())
}

pub fn device(spec: Option<&str>) -> Result<Device> {
    Ok(spec.map_or_else(Device::best, Device::select)?)
}

/// Each has one to three sides.
pub fn shape(global: &[usize], local: Option<&[usize]>) -> Launch {
    let launch = match *global {
        [x, y, z] => Launch::new([x, y, z]),
        [x, y] => Launch::new([x, y]),
        _ => Launch::new(global[0]),
    };
    match local {
        Some(&[x, y, z]) => launch.local([x, y, z]),
        Some(&[x, y]) => launch.local([x, y]),
        Some(&[x]) => launch.local(x),
        _ => launch,
    }
}

/// One input for each parameter, or every fault in them.
pub fn inputs(values: &[Named], device: &Device, kernel: &Kernel) -> Result<Vec<Input>> {
    let (name, parameters) = (kernel.name(), kernel.parameters());
    let names = values.iter().map(|given| Some(given.name.as_str()));
    let mut strays = Vec::from_iter(kernel.match_names(names));
    let places = strays.split_off(strays.len() - parameters.len());
    let strays = strays.into_iter().filter_map(|stray| stray.err()?.details().parameter.clone());
    let known = Vec::from_iter(parameters.iter().map(Parameter::name));
    let (repeated, unknown): (Vec<_>, Vec<_>) = strays.partition(|stray| known.contains(&&**stray));
    let mut faults = Vec::from_iter(unknown.iter().map(|unknown| {
        format!("`{name}` has no parameter `{unknown}`; it has {}", quoted(&known))
    }));
    let mut inputs = Vec::new();
    for (parameter, place) in parameters.iter().zip(places) {
        let own = parameter.name();
        let made = match place {
            _ if repeated.iter().any(|name| name == own) => {
                Err("was given more than once; keep one".to_owned())
            }
            Ok(index) => Value::parse(&values[index].value)
                .and_then(|value| Input::new(device, parameter, &value)),
            Err(_) => Err(format!("is missing; add `{own}=` with {}", input::expected(parameter))),
        };
        match made {
            Ok(input) => inputs.push(input),
            Err(fault) => faults
                .push(format!("`{own}` of `{name}` is `{}`, but {fault}", parameter.declaration())),
        }
    }
    match faults.is_empty() {
        true => Ok(inputs),
        false => Err(Failure::Faults(faults)),
    }
}

pub fn args<'a>(kernel: &Kernel, inputs: &'a [Input]) -> Vec<Arg<'a>> {
    inputs.iter().zip(kernel.parameters()).map(|(input, parameter)| input.arg(parameter)).collect()
}

/// The buffers and images that the kernel may write.
fn written<'a>(
    kernel: &'a Kernel,
    inputs: &'a [Input],
) -> impl Iterator<Item = (&'a Parameter, &'a Memory)> {
    kernel.parameters().iter().zip(inputs).filter_map(|(parameter, input)| match input {
        Input::Memory(memory) if parameter.is_writable() => Some((parameter, memory)),
        _ => None,
    })
}

/// The files of `--save`, each with the name of its buffer.
fn targets<'a>(
    request: &'a Run,
    sources: &[PathBuf],
    kernel: &Kernel,
) -> Result<Vec<(&'a str, Target)>> {
    let outputs = kernel.parameters().iter().filter(|parameter| parameter.is_writable());
    let outputs: Vec<&str> = outputs.map(Parameter::name).collect();
    let mut targets: Vec<(&str, Target)> = Vec::new();
    for Named { name, value } in &request.saves {
        if !outputs.contains(&name.as_str()) {
            return Err(Failure::new(format_args!(
                "cannot save `{name}`: it is not a buffer that `{}` may write; those are {}",
                kernel.name(),
                quoted(&outputs)
            )));
        }
        let target = Target::new(value.as_ref(), sources)?;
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
    kernel: &Kernel,
    shape: Launch,
    inputs: &[Input],
) -> clinch::Result<Duration> {
    written(kernel, inputs).try_for_each(|(_, memory)| memory.restore())?;
    let (mut args, queue) = (args(kernel, inputs), device.queue());
    let start = queue.mark()?;
    kernel.launch_with(shape, &mut args)?;
    queue.mark()?.since(&start)
}
