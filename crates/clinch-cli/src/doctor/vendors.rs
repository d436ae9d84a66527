//! The vendor files, through which the loader finds drivers everywhere but on Windows and macOS.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Report;
use super::probe::{Outcome, Prober, Question};
use crate::failure::Result;
use crate::output::counted;

/// Tests each driver alone. For each one that works, gives a folder with only its vendor file.
pub fn examine(report: &mut Report, prober: Prober) -> Result<Vec<TempDir>> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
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
            let fix = "Correct or unset OCL_ICD_VENDORS.";
            judge(report, &place.display().to_string(), prober.ask(Question::Vendor, &place), fix)?;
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
    if let Some(libraries) = variable("OCL_ICD_FILENAMES") {
        report.heading("Drivers, from OCL_ICD_FILENAMES")?;
        for library in std::env::split_paths(&libraries).filter(|path| !path.as_os_str().is_empty())
        {
            let (library, fix) = (library.to_string_lossy(), "Correct or unset OCL_ICD_FILENAMES.");
            working.extend(examine_library(report, prober, &library, &library, fix)?);
        }
    }
    Ok(working)
}

fn examine_file(report: &mut Report, prober: Prober, file: &Path) -> Result<Option<TempDir>> {
    let shown = file.file_name().unwrap_or_default().display();
    let fix = format!("Reinstall that driver, or remove {}.", file.display());
    let text = match fs::read_to_string(file) {
        Ok(text) => text,
        Err(error) => {
            return report
                .problem(format_args!("{shown} cannot be read: {error}"), &fix)
                .map(|()| None);
        }
    };
    // The loader takes the text as it is, but for a last newline.
    let library = text.strip_suffix('\n').unwrap_or(&text);
    if library.is_empty() || library != library.trim() || library.contains(char::is_control) {
        let fix = format!(
            "Make {} one line with a library's name, and no spaces or carriage return around it.",
            file.display()
        );
        report.problem(format_args!("{shown} holds {text:?}"), &fix)?;
        return Ok(None);
    }
    examine_library(report, prober, &format!("{shown}: {library}"), library, &fix)
}

fn examine_library(
    report: &mut Report,
    prober: Prober,
    shown: &str,
    library: &str,
    fix: &str,
) -> Result<Option<TempDir>> {
    let alone = tempfile::tempdir()
        .and_then(|alone| fs::write(alone.path().join("driver.icd"), library).map(|()| alone));
    let alone = match alone {
        Ok(alone) => alone,
        Err(error) => {
            let fix = "Point TMPDIR at a folder that you can write to.";
            return report
                .problem(format_args!("{shown} cannot be tested: {error}"), fix)
                .map(|()| None);
        }
    };
    let answer = Prober { vendors: Some(alone.path()), ..prober }.ask(Question::Vendor, library);
    let has_devices = device_count(&answer).is_some_and(|count| count > 0);
    judge(report, shown, answer, fix)?;
    Ok(has_devices.then_some(alone))
}

fn device_count(answer: &Outcome) -> Option<usize> {
    let Outcome::Good(count) = answer else { return None };
    count.parse().ok()
}

fn judge(report: &mut Report, driver: &str, answer: Outcome, fix: &str) -> Result {
    match answer {
        Outcome::Good(_) => report.good(match device_count(&answer) {
            Some(0) => format!("{driver}: no device, which is normal without its hardware"),
            Some(count) => format!("{driver}: {}", counted(count, "device")),
            None => format!("{driver}: loads"),
        }),
        Outcome::Bad(reason) => {
            report.problem(format_args!("{driver} does not load: {reason}"), fix)
        }
        Outcome::Died(how) => report.problem(format_args!("{driver} {how}"), fix),
    }
}
