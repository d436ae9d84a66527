//! Errors about one kernel: a refused launch, or a fault on the device.

use std::path::PathBuf;

use clinch_check::{ArgumentRefusal, Fault, FaultKind, Fix, Refusal};
use clinch_syntax::{Diagnostic, Location, Severity, Unit};

use super::{Error, ErrorKind};

/// What an [`Error`] is about, for a program to read. A field is empty where it does not apply.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ErrorDetails {
    /// The kernel's name.
    pub kernel: Option<String>,
    /// The name of the parameter, or of the kernel's own array.
    pub parameter: Option<String>,
    /// The elements that it has.
    pub length: Option<u64>,
    /// The elements that it needs.
    pub needed: Option<u64>,
    /// The index that is out of bounds.
    pub index: Option<i128>,
    /// The global ids of a work-item that fails, one for each dimension.
    pub work_item: Vec<u64>,
    /// The source file.
    pub file: Option<PathBuf>,
    /// The line in it, from 1.
    pub line: Option<u32>,
    /// The check that found a fault on the device, such as `bounds`.
    pub check: Option<String>,
}

impl Error {
    /// A launch of a kernel of `unit` that the rules refuse.
    #[cold]
    pub(crate) fn refused(refusal: &Refusal, unit: &Unit) -> Self {
        let kind = match refusal {
            Refusal::Argument(_, ArgumentRefusal::Misaligned(_)) => ErrorKind::Range,
            Refusal::List(_) | Refusal::Argument(..) => ErrorKind::Argument,
            Refusal::Shape(_) | Refusal::Limit(..) => ErrorKind::Launch,
            Refusal::Bounds { .. } => ErrorKind::Contract,
        };
        let mut error = Self::new(kind, refusal.to_string()).with_fix(refusal.fix());
        let details = &mut error.0.details;
        details.parameter = refusal.parameter().map(str::to_owned);
        if let Refusal::Bounds { violation, .. } = refusal {
            details.length = violation.length.and_then(|length| length.try_into().ok());
            details.needed = violation.needed.and_then(|needed| needed.try_into().ok());
            details.index = violation.index;
            details.work_item.clone_from(&violation.work_item);
        }
        error.at(unit, refusal.location())
    }

    /// A fault in a kernel of `unit`. In guard mode an overrun is of the kind `Guard`.
    #[cold]
    pub(crate) fn fault(fault: &Fault, unit: &Unit, is_guard_mode: bool) -> Self {
        let error = match (&fault.kind, fault.array.as_deref()) {
            (FaultKind::OutOfBounds { is_write: true, .. }, Some(array)) if is_guard_mode => {
                Self::stray_write(fault, array, false)
            }
            (FaultKind::WriteToConst, Some(array)) if is_guard_mode => {
                Self::stray_write(fault, array, true)
            }
            // Only the first failure is known, and a stray read often feeds a stray write.
            (FaultKind::OutOfBounds { .. }, _) if is_guard_mode => {
                Self::new(ErrorKind::Guard, fault.to_string())
            }
            _ => Self::new(ErrorKind::Fault, fault.to_string()),
        };
        let mut error = error.in_kernel(&fault.kernel).at(unit, Some(fault.location));
        if let FaultKind::Race { other, .. } = &fault.kind
            && let Some(location) = other.location
            && location != fault.location
        {
            error.0.excerpt += &excerpt(unit, Some(location));
        }
        if error.0.fix.is_none() {
            (error.0.fix, error.0.fix_is_last) = (Some(Fix::Other(fault.fix().to_owned())), true);
        }
        let details = &mut error.0.details;
        details.parameter.clone_from(&fault.array);
        (details.index, details.length) = fault.index_and_length().unzip();
        details.work_item.clone_from(&fault.work_item);
        details.check = Some(fault.check().to_string());
        error
    }

    /// What guard mode says of a write outside `array`, or to it though it is `const`.
    #[cold]
    pub(crate) fn stray_write(what: impl std::fmt::Display, array: &str, is_const: bool) -> Self {
        let fix = match is_const {
            true => Fix::RemoveConst,
            false => Fix::Other(format!(
                "Correct the index or pass a longer buffer, and state the length in a contract: \
                 `@clinch len({array}) >= …`"
            )),
        };
        let mut error = Self::new(ErrorKind::Guard, format!("{what}; the write was dropped"));
        error.0.details.parameter = Some(array.to_owned());
        error.with_fix(fix)
    }

    /// Notes the kernel that it is about.
    #[cold]
    pub(crate) fn in_kernel(mut self, kernel: &str) -> Self {
        self.0.details.kernel = Some(kernel.to_owned());
        self
    }

    /// Notes the place in `unit` that it is about, and shows that after the message.
    #[cold]
    pub(crate) fn at(mut self, unit: &Unit, location: Option<Location>) -> Self {
        self.0.excerpt = excerpt(unit, location);
        self.located(unit, location)
    }

    /// Notes the place in `unit` that the message already shows.
    #[cold]
    pub(crate) fn located(mut self, unit: &Unit, location: Option<Location>) -> Self {
        let place = location.and_then(|location| unit.place(location));
        (self.0.details.file, self.0.details.line) =
            place.map(|(file, line)| (file.to_owned(), line)).unzip();
        self
    }
}

/// The source line of `location`, on lines of its own to follow a message.
pub(crate) fn excerpt(unit: &Unit, location: Option<Location>) -> String {
    let diagnostic =
        Diagnostic { severity: Severity::Error, message: "here".to_owned(), location, help: None };
    let shown = unit.render(&diagnostic, false);
    shown
        .find('\n')
        .map_or_else(String::new, |end_of_title| shown[end_of_title..].trim_end().to_owned())
}
