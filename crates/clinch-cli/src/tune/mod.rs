//! `clinch tune`.

mod formula;
mod report;

use std::sync::{Arc, Mutex, PoisonError};

use clinch::tune::{Candidate, Trial, Tuner};
use clinch::{Device, Launch, Program};
use formula::Formulas;
use report::{Ending, Report};

use crate::expression::words;
use crate::failure::{Failure, Result};
use crate::output;
use crate::run::{self, Input, failure, process};
use crate::usage::{Named, Tried, Tune};

pub fn tune(request: &Tune) -> Result {
    // This comes before the driver starts threads, which must not take the signal.
    let shared = Arc::new(Mutex::new(None::<Report>));
    let on_interrupt = Arc::clone(&shared);
    process::on_interrupt(move || {
        let mut report = on_interrupt.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(Err(failure)) = report.take().map(|report| report.end(Ending::Interrupted)) {
            failure.report();
        }
        // The other thread is to print no more.
        std::mem::forget(report);
    });
    let report = || shared.lock().unwrap_or_else(PoisonError::into_inner);

    let json = request.json.then(process::reserve_stdout).transpose()?;
    let device = run::device(request.device.as_deref())?;
    let mut tuner = tuner(request, &device)?;
    let json = json.map(|out| Box::new(out) as _);
    *report() = Some(Report::new(&request.kernel, &device, tuner.count(), json));

    let mut launcher = Launcher { request, device: &device, made: None };
    let done = (|| {
        while let Some(trial) = tuner.next_trial().map_err(failure)? {
            let candidate = launcher.launch(trial)?;
            report().iter_mut().for_each(|report| report.add(candidate));
        }
        Ok(())
    })();
    let mut report = report();
    let ending = if done.is_ok() { Ending::Done } else { Ending::Error };
    let shown = report.take().map_or(Ok(()), |report| report.end(ending));
    done.and(shown)?;
    match tuner.best() {
        Some(_) => Ok(()),
        None => Err(Failure::new("every candidate that was tried is rejected")),
    }
}

fn tuner(request: &Tune, device: &Device) -> Result<Tuner> {
    let mut options = request.source.build_options().checks(&request.checks.to_string());
    if request.allow_large_constants {
        options = options.allow_large_constants();
    }
    // SAFETY: whoever runs a kernel from the command line trusts it, as for any program.
    let mut tuner = unsafe { Tuner::open(device, &request.source.path, &request.kernel, &options) };
    for tried in &request.tries {
        tuner = match tried {
            Tried::Macro(name, values) => tuner.define(name, values),
            Tried::Local(_) if request.local.is_some() => {
                return Err(Failure::new("`--try local=…` replaces `--local`; give one of them"));
            }
            Tried::Local(sizes) => sizes.iter().fold(tuner, |tuner, sides| match sides[..] {
                [x, y, z] => tuner.local([[x, y, z]]),
                [x, y] => tuner.local([[x, y]]),
                _ => tuner.local([sides[0]]),
            }),
        };
    }
    if let Some(budget) = request.budget {
        tuner = tuner.budget(budget);
    }
    if let Some(tolerance) = request.tolerance {
        tuner = tuner.tolerance(tolerance);
    }
    Ok(match request.repeat {
        Some(count) => tuner.repeat(count as usize),
        None => tuner,
    })
}

/// The tried macros that neither the source nor the command line name, which are likely misspelt.
fn unused_macros<'a>(request: &'a Tune, program: &Program) -> impl Iterator<Item = &'a str> {
    let files = program.files().into_iter().filter_map(|file| std::fs::read(file).ok());
    // Without its zeros, a name is the same bytes in every encoding that a source may have.
    let mut texts =
        Vec::from_iter(files.map(|bytes| String::from_utf8_lossy(&bytes).replace('\0', "")));
    texts.extend(request.values.iter().map(|given| given.value.to_string_lossy().into_owned()));
    texts.extend(request.source.defines().into_iter().map(|(_, value)| value));
    texts.extend([request.global.clone()].into_iter().chain(request.local.clone()));
    let names = request.tries.iter().filter_map(|tried| match tried {
        Tried::Macro(name, _) => Some(name.as_str()),
        Tried::Local(_) => None,
    });
    names.filter(move |name| !texts.iter().flat_map(|text| words(text)).any(|word| word == *name))
}

/// A kernel's signature, and the values given for it.
type InputKey = (String, Vec<Named>);

struct Launcher<'a> {
    request: &'a Tune,
    device: &'a Device,
    /// The inputs of the last launch, and what they were made for.
    made: Option<(InputKey, Vec<Input>)>,
}

impl Launcher<'_> {
    fn launch<'t>(&mut self, trial: Trial<'t>) -> Result<&'t Candidate> {
        let Ok(kernel) = trial.kernel() else {
            return Ok(trial.reject("it does not build"));
        };
        let is_first = self.made.is_none();
        let (shape, values) = match self.resolve(&trial) {
            Ok(resolved) => resolved,
            Err(fault) if is_first && fault.is_malformed => {
                return Err(Failure::new(fault.message));
            }
            Err(fault) => return Ok(trial.reject(fault.message)),
        };
        let key = (kernel.signature(), values);
        let inputs = match &mut self.made {
            Some((made_for, inputs)) if *made_for == key => inputs,
            made => match run::inputs(&key.1, self.device, &kernel) {
                Ok(inputs) => &made.insert((key, inputs)).1,
                Err(Failure::Faults(faults)) if !is_first => {
                    return Ok(trial.reject(faults.join("\n")));
                }
                Err(failure) => return Err(failure),
            },
        };
        if is_first {
            unused_macros(self.request, kernel.program()).for_each(|name| {
                output::warn(format_args!("nothing uses `{name}`, so its values are all alike"));
            });
        }
        let candidate = trial.launch_with(shape, &mut run::args(&kernel, inputs));
        kernel.checks_left_out().into_iter().for_each(output::warn);
        candidate.map_err(failure)
    }

    fn resolve(
        &self,
        trial: &Trial<'_>,
    ) -> std::result::Result<(Launch, Vec<Named>), formula::Fault> {
        let (request, choice) = (self.request, trial.choice());
        let mut formulas = Formulas::new(request.source.defines(), choice);
        let given =
            request.local.as_ref().map(|text| formulas.sides("--local", text)).transpose()?;
        let local = choice.local().or(given.as_deref());
        local.into_iter().for_each(|sides| formulas.set_local(sides));
        let shape = run::shape(&formulas.sides("--global", &request.global)?, local);
        let values = request.values.iter().map(|given| formulas.value(given));
        Ok((shape, values.collect::<std::result::Result<_, _>>()?))
    }
}
