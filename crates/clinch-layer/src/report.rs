//! Telling the command what this process found.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex};

use clinch_check::{Fault, FaultKind};
use clinch_syntax::checked::Checks;
use clinch_syntax::{Diagnostic, Location, Severity, Unit};

use crate::call_site::{CallSite, Module};
use crate::{Counter, Event, Finding, Key, Session, lock};

/// The name of the text that the program gave to the driver.
pub(crate) const MAIN_FILE: &str = "<source>";

/// The command writes the layer into the session's folder.
static SESSION: LazyLock<Option<Session>> = LazyLock::new(|| {
    let own = Module::own()?;
    let name = CString::new(own.path().as_os_str().as_bytes()).ok()?;
    // SAFETY: the library is loaded already. Drivers' tables will point into it, so it must stay.
    unsafe {
        libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE)
    };
    Session::open(own.path().parent()?).ok()
});

pub(crate) fn session() -> Option<&'static Session> {
    SESSION.as_ref()
}

/// The checks that were asked for.
pub(crate) fn checks() -> Checks {
    static CHECKS: LazyLock<Checks> = LazyLock::new(|| {
        session().and_then(|session| session.settings.checks.parse().ok()).unwrap_or_default()
    });
    *CHECKS
}

/// Whether `--kernels` takes this one.
pub(crate) fn is_wanted(kernel: &str) -> bool {
    let matches = |pattern: &String| match (CString::new(&**pattern), CString::new(kernel)) {
        // SAFETY: both end in a zero.
        (Ok(pattern), Ok(name)) => unsafe {
            libc::fnmatch(pattern.as_ptr(), name.as_ptr(), 0) == 0
        },
        _ => false,
    };
    let patterns = session().map_or(&[][..], |session| &session.settings.kernels);
    patterns.is_empty() || patterns.iter().any(matches)
}

/// Counts a launch that the driver has accepted.
pub(crate) fn launched() {
    static ANNOUNCED: AtomicU32 = AtomicU32::new(0);
    let Some(session) = session() else { return };
    session.add(Counter::LAUNCHES, 1);
    if ANNOUNCED.load(Ordering::Relaxed) == 0 {
        ANNOUNCED.store(std::process::id(), Ordering::Relaxed);
        write(session, &Event::Started(std::process::id()));
    }
}

pub(crate) fn checked() {
    session().inspect(|session| session.add(Counter::CHECKED, 1));
}

pub(crate) fn skipped(kernel: &str, reason: &str) {
    static COUNTERS: Mutex<BTreeMap<(String, String), Counter>> = Mutex::new(BTreeMap::new());
    count(&COUNTERS, (kernel.to_owned(), reason.to_owned()), 1, |counter, (kernel, reason)| {
        Event::Skipped { counter, kernel, reason }
    });
}

/// Adds to the count of `key`, and writes its event the first time.
fn count<K: Ord + Clone>(
    counters: &Mutex<BTreeMap<K, Counter>>,
    key: K,
    amount: u64,
    event: impl FnOnce(Counter, K) -> Event,
) {
    let Some(session) = session() else { return };
    let mut is_new = false;
    let counter = *lock(counters).entry(key.clone()).or_insert_with(|| {
        is_new = true;
        session.new_counter()
    });
    session.add(counter, amount);
    if is_new {
        write(session, &event(counter, key));
    }
}

fn write(session: &Session, event: &Event) {
    if session.append(event).is_err() {
        session.add(Counter::LOST, 1);
    }
}

/// A fault or a warning about one kernel.
#[derive(Default)]
pub(crate) struct Problem {
    pub check: Checks,
    pub is_warning: bool,
    pub array: Option<String>,
    /// See [`Key::topic`].
    pub topic: String,
    pub location: Option<Location>,
    /// The other access of a race.
    pub other: Option<Location>,
    pub message: String,
    pub fix: String,
    pub index_and_length: Option<(i128, u64)>,
    pub work_item: Option<Vec<u64>>,
    /// How many times it has occurred.
    pub count: u64,
    pub is_launch: bool,
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        Self {
            check: fault.check(),
            location: Some(fault.location),
            other: match &fault.kind {
                FaultKind::Race { other, .. } => other.location,
                _ => None,
            },
            message: fault.to_string(),
            fix: fault.fix().to_owned(),
            index_and_length: fault.index_and_length(),
            count: fault.count.into(),
            array: fault.array,
            work_item: Some(fault.work_item),
            is_launch: true,
            ..Self::default()
        }
    }
}

impl Problem {
    /// `site` is `None` for the call that is being made.
    pub fn report(self, unit: &Unit, kernel: &str, site: Option<&CallSite>) {
        static COUNTERS: Mutex<BTreeMap<Key, Counter>> = Mutex::new(BTreeMap::new());
        if !checks().contains(self.check) {
            return;
        }
        // A program that pastes its files together may say where each came from.
        let presumed = self.location.and_then(|location| unit.presumed_place(location));
        let place = presumed.map(|(file, line)| (file.as_ref(), line));
        let (file, line) = place.or_else(|| unit.place(self.location?)).unzip();
        let key = Key {
            kind: self.check.to_string(),
            is_warning: self.is_warning,
            kernel: kernel.to_owned(),
            file: file
                .map(|file| file.to_string_lossy().into_owned())
                .filter(|file| file != MAIN_FILE),
            line,
            array: self.array,
            topic: self.topic,
        };
        count(&COUNTERS, key, self.count, |counter, key| {
            let diagnostic = Diagnostic {
                severity: if self.is_warning { Severity::Warning } else { Severity::Error },
                message: self.message.clone(),
                location: self.location,
                help: Some(self.fix.clone()),
            };
            let mut text = unit.render(&diagnostic, false);
            text.extend(
                presumed.map(|(file, line)| format!("\n  `#line` puts this at {file}:{line}")),
            );
            if let Some(other) = self.other.filter(|&other| Some(other) != self.location) {
                let location = Some(other);
                let excerpt = unit.render(
                    &Diagnostic { location, help: None, message: String::new(), ..diagnostic },
                    false,
                );
                text += "\n  the other access:";
                text.extend(excerpt.lines().skip(1).flat_map(|line| ["\n", line]));
            }
            let finding = Finding {
                key,
                text,
                message: self.message,
                fix: self.fix,
                index_and_length: self.index_and_length,
                work_item: self.work_item,
                is_launch: self.is_launch,
                frames: site.map_or_else(|| CallSite::here().frames(), CallSite::frames),
            };
            Event::Found(counter, Box::new(finding))
        });
    }
}
