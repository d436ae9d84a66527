//! The vendor files, through which the loader finds drivers everywhere but on Windows and macOS.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Report;
use super::probe::{Answer, Prober, Question};
use crate::failure::Result;

/// Tests each driver alone. For each one that works, gives a folder with only its vendor file.
pub fn examine(report: &mut Report, prober: Prober) -> Result<Vec<TempDir>> {
    let variable = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let usual = variable("OPENCL_VENDOR_PATH").unwrap_or("/etc/OpenCL/vendors".into());
    let place = variable("OCL_ICD_VENDORS").unwrap_or(usual.clone());
    report.heading(format_args!("Drivers, from {}", place.display()))?;
    let is_vendor_file = |path: &Path| path.extension().is_some_and(|extension| extension == "icd");
    let mut files: Vec<PathBuf> = match fs::read_dir(&place) {
        Ok(entries) => entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| is_vendor_file(path))
            .collect(),
        Err(_) if is_vendor_file(&place) && place.exists() => vec![place],
        Err(_) if is_vendor_file(&place) => vec![usual.join(place)],
        // The variable may also name a driver's library.
        Err(_) if place.to_string_lossy().contains(".so") => {
            let mend = "Correct or unset OCL_ICD_VENDORS.";
            judge(
                report,
                &place.display().to_string(),
                prober.ask(Question::Vendor, &place),
                mend,
            )?;
            return Ok(Vec::new());
        }
        Err(_) => Vec::new(),
    };
    if files.is_empty() {
        report.remark("there is no vendor file (`*.icd`)")?;
    }
    files.sort();
    let mut working = Vec::new();
    for file in files {
        working.extend(examine_file(report, prober, &file)?);
    }
    Ok(working)
}

fn examine_file(report: &mut Report, prober: Prober, file: &Path) -> Result<Option<TempDir>> {
    let name = file.file_name().unwrap_or_default();
    let shown = name.display();
    let copied = tempfile::tempdir().and_then(|alone| {
        fs::copy(file, alone.path().join(name))?;
        Ok((alone, fs::read_to_string(file)?))
    });
    let mend = format!("Reinstall that driver, or remove {}.", file.display());
    let (alone, text) = match copied {
        Ok(copied) => copied,
        Err(error) => {
            return report
                .problem(format_args!("{shown} cannot be read: {error}"), &mend)
                .map(|()| None);
        }
    };
    // The loader takes the text as it is, but for a last newline.
    let library = text.strip_suffix('\n').unwrap_or(&text);
    if library.is_empty() || library != library.trim() || library.contains(char::is_control) {
        let mend = format!(
            "Make {} one line with a library's name, and no spaces or carriage return around it.",
            file.display()
        );
        report.problem(format_args!("{shown} holds {text:?}"), &mend)?;
        return Ok(None);
    }
    let answer = Prober {
        vendors: Some(alone.path()),
        ..prober
    }
    .ask(Question::Vendor, library);
    let has_devices = matches!(&answer, Answer::Good(text) if text.starts_with(char::is_numeric));
    judge(report, &format!("{shown}: {library}"), answer, &mend)?;
    Ok(has_devices.then_some(alone))
}

fn judge(report: &mut Report, driver: &str, answer: Answer, mend: &str) -> Result {
    match answer {
        Answer::Good(offer) => report.good(format_args!("{driver}: {offer}")),
        Answer::Bad(reason) => {
            report.problem(format_args!("{driver} does not load: {reason}"), mend)
        }
        Answer::Died(how) => report.problem(format_args!("{driver} {how}"), mend),
    }
}
