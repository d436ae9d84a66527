//! `clinch doctor`. This process never loads a driver, so none can take it down.

mod probe;
mod vendors;

use std::fmt::Display;
use std::time::Duration;

use anstyle::Style;
pub use probe::{OWN_COMMAND, Probe};
use probe::{Outcome, Prober, Question};

use crate::failure::{Failure, Result};
use crate::output::{self, BAD, DOUBTFUL, GOOD, STRONG, counted};

const FIX_DRIVER: &str =
    "Update or reinstall its driver, or choose another device with CLINCH_DEVICE.";
const FIX_BARRIER: &str = "On PoCL 7, set POCL_WORK_GROUP_METHOD=cbs. Else update the driver, or \
                            choose another device with CLINCH_DEVICE.";

pub fn doctor() -> Result {
    let seconds =
        std::env::var("CLINCH_DOCTOR_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
    let patience = Duration::from_secs(seconds.unwrap_or(60));
    let prober = Prober { patience, vendors: None };
    let mut report = Report::default();
    report.heading("Loader")?;
    let loader = prober.ask(Question::Loader, "");
    let has_loader = report.answer(
        "the OpenCL library",
        loader,
        "Reinstall it, or name another in CLINCH_OPENCL_LIBRARY.",
    )?;
    let working = match cfg!(any(windows, target_os = "macos")) {
        true => Vec::new(),
        false => vendors::examine(&mut report, prober)?,
    };
    if has_loader {
        report.heading("Devices")?;
        match prober.ask(Question::Devices, "") {
            Outcome::Good(names) => {
                test_devices(&mut report, prober, &names)?;
                report.heading("Default device")?;
                report.answer("choosing it", prober.ask(Question::Best, ""), FIX_DRIVER)?;
            }
            failed => {
                report.answer(
                    "listing them",
                    failed,
                    "One faulty driver stops every OpenCL program. Fix it as said above.",
                )?;
                for folder in &working {
                    let alone = Prober { vendors: Some(folder.path()), ..prober };
                    if let Outcome::Good(names) = alone.ask(Question::Devices, "") {
                        test_devices(&mut report, alone, &names)?;
                    }
                }
            }
        }
    }
    match report.problems {
        0 => Ok(output::print("\nEverything works.\n")?),
        problems => Err(Failure::new(format_args!("found {}", counted(problems, "problem")))),
    }
}

fn test_devices(report: &mut Report, prober: Prober, names: &str) -> Result {
    for (index, name) in names.lines().enumerate() {
        let device = match prober.vendors {
            Some(_) => format!("{name}, with its driver alone"),
            None => format!("{index}: {name}"),
        };
        let ask = |question, fix| match prober.ask(question, index.to_string()) {
            Outcome::Good(text) => Ok(text),
            Outcome::Bad(text) | Outcome::Died(text) => Err((text, fix)),
        };
        let finding = ask(Question::Kernel, FIX_DRIVER)
            .and_then(|text| ask(Question::Barrier, FIX_BARRIER).map(|_| text));
        match finding {
            Ok(text) => report.good(format_args!("{device}: {text}"))?,
            Err((text, fix)) => report.problem(format_args!("{device}: {text}"), fix)?,
        }
    }
    Ok(())
}

/// Prints findings as they come, and counts the problems.
#[derive(Default)]
struct Report {
    problems: usize,
}

impl Report {
    fn heading(&self, title: impl Display) -> Result {
        Ok(output::print(format_args!("{STRONG}{title}{STRONG:#}\n"))?)
    }

    fn line(&self, style: Style, label: &str, text: impl Display) -> Result {
        let text = text.to_string().trim_end().replace('\n', "\n           ");
        Ok(output::print(format_args!("  {style}{label:<7}{style:#}  {text}\n"))?)
    }

    fn good(&self, text: impl Display) -> Result {
        self.line(GOOD, "ok", text)
    }

    fn remark(&self, text: impl Display) -> Result {
        self.line(DOUBTFUL, "note", text)
    }

    fn problem(&mut self, text: impl Display, fix: &str) -> Result {
        self.problems += 1;
        self.line(BAD, "problem", format_args!("{text}\n{fix}"))
    }

    /// Says whether the answer was good. The library's own errors come with their fix.
    fn answer(&mut self, subject: &str, answer: Outcome, fix_for_crash: &str) -> Result<bool> {
        match &answer {
            Outcome::Good(text) => self.good(text)?,
            Outcome::Bad(text) => self.problem(text, "")?,
            Outcome::Died(how) => self.problem(format_args!("{subject} {how}"), fix_for_crash)?,
        }
        Ok(matches!(answer, Outcome::Good(_)))
    }
}
