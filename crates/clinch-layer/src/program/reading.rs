//! A program's source, as the compiler of one device reads it.

use clinch_syntax::{DeviceMacros, Probe, Severity, Unit};
use opencl_sys::CL_DEVICE_ADDRESS_BITS;

use super::options::BuildOptions;
use super::{Reason, Recipe, Target, front_end, store};
use crate::report::MAIN_FILE;

pub(crate) struct Reading {
    pub unit: Unit,
    /// The program's options, less those that the front end has applied.
    pub compiler_options: String,
}

impl Reading {
    pub fn new(recipe: &Recipe, target: Target) -> Result<Self, Reason> {
        let mut options =
            Vec::from_iter(recipe.parts.iter().map(|part| BuildOptions::parse(&part.options)));
        let compiler_options = BuildOptions::unite(&mut options, &recipe.link_options);
        let mut macros = Macros::cached(target, &compiler_options);
        loop {
            options.iter_mut().for_each(|each| each.front_end.device = Some(macros.known.clone()));
            let unit = front_end(|| {
                let parts = options.iter().zip(&recipe.parts);
                let parts =
                    Vec::from_iter(parts.map(|(options, part)| (&options.front_end, part as _)));
                let (first, others) = parts.split_first().ok_or("it was linked from nothing")?;
                Ok(clinch_syntax::parse_linked(MAIN_FILE.as_ref(), *first, others))
            })?;
            match unit.probe() {
                Some(probe) => macros.ask(&probe)?,
                None => return Self::of(unit, compiler_options),
            }
        }
    }

    fn of(unit: Unit, compiler_options: String) -> Result<Self, Reason> {
        match unit.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
            Some(error) => {
                Err(format!("its source cannot be read: {}", super::located(&unit, error)).into())
            }
            None => Ok(Self { unit, compiler_options }),
        }
    }

    /// If a build failed because the device defines a name that looked like the program's own, learns
    /// that for the next reading.
    pub fn learn_from(&self, log: &str, target: Target) -> bool {
        let probe = self.unit.probe_after(log);
        probe
            .is_some_and(|probe| Macros::cached(target, &self.compiler_options).ask(&probe).is_ok())
    }
}

/// What a device has said about its macros, under some options.
struct Macros<'a> {
    known: DeviceMacros,
    target: Target,
    identity: String,
    options: &'a str,
}

impl<'a> Macros<'a> {
    fn cached(target: Target, options: &'a str) -> Self {
        let bits = target.device.info(CL_DEVICE_ADDRESS_BITS).unwrap_or(64);
        let known = DeviceMacros::new(bits, target.has("cl_khr_fp64"));
        let mut macros = Self { known, target, identity: target.identity(), options };
        if let Some(answers) = store::load(&macros.key()) {
            macros.known.learn(&answers);
        }
        macros
    }

    fn key(&self) -> [&[u8]; 3] {
        ["macros", &self.identity, self.options].map(str::as_bytes)
    }

    fn ask(&mut self, probe: &Probe) -> Result<(), Reason> {
        let Target { context, device } = self.target;
        let program = self.target.compile(&probe.text, self.options).ok();
        let answer = program.and_then(|program| {
            program
                .kernel(Probe::KERNEL)
                .and_then(|kernel| kernel.run_once(context, device, Probe::BYTES))
                .ok()
        });
        if !answer.is_some_and(|answer| self.known.learn(&answer)) {
            return Err("the device did not tell its macros".into());
        }
        store::save(&self.key(), self.known.answers().into_bytes());
        Ok(())
    }
}
