//! `clinch sanitize`: runs another program with the layer between it and its driver.

mod child;
mod host;
mod install;
mod tally;

use std::fs::File;
use std::io::Write;

use crate::failure::{Failure, Result};
use crate::output;
use crate::usage::Sanitize;
use tally::Tally;

pub fn sanitize(request: &Sanitize) -> Result {
    let cannot_write = |error| {
        let path = request.report.clone().unwrap_or_default();
        Failure::new(format_args!("cannot write the report to {path:?}: {error}"))
    };
    // A wrong path is better found before a long run than after it.
    let report = request.report.as_ref().map(File::create).transpose().map_err(cannot_write)?;
    let layer = install::Layer::new(request)?;
    let mut tally = Tally::new(&layer.session);
    let mut command = std::process::Command::new(&request.program[0]);
    layer.intercept(command.args(&request.program[1..]));
    let ending = child::run(&mut command, || tally.show_news());
    tally.show_news();

    let mut has_failed = tally.has_faults() || (request.strict && !tally.is_complete());
    if let Some(mut file) = report
        && let Err(error) = writeln!(file, "{:#}", tally.json())
    {
        cannot_write(error).report();
        has_failed = true;
    }
    tally.show_summary(ending.remark);
    if request.strict && !tally.is_complete() {
        output::note("clinch: `--strict` needs a launch, and every launch checked");
    }
    tally.show_last_line();
    match ending.status.max(has_failed.into()) {
        0 => Ok(()),
        status => Err(Failure::Status(status)),
    }
}
