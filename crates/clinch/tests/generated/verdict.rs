//! What Oclgrind says of a launch of the kernel as it is written, and whether clinch agrees.

use std::collections::BTreeSet;
use std::fmt;

use clinch::ErrorKind;

pub const WRAPPED: &str = "so far out that Oclgrind's address wraps";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Access,
    Barrier,
    Race,
    Unset,
}

/// Each kind with the check that finds it, and words that only Oclgrind's reports of it start with.
const KINDS: [(Kind, &str, &[&str]); 4] = [
    (Kind::Access, "bounds", &["Invalid", "Index"]),
    (Kind::Barrier, "barriers", &["Work-group divergence"]),
    (Kind::Race, "races", &["Read-write data race", "Write-write data race"]),
    (Kind::Unset, "uninitialized", &["Uninitialized", "Controlflow depends"]),
];

impl Kind {
    pub fn found_by(check: &str) -> Self {
        KINDS.iter().find(|kind| kind.1 == check).expect(check).0
    }

    fn of_report(report: &str) -> Self {
        let is_it = |starts: &[&str]| starts.iter().any(|start| report.starts_with(start));
        KINDS.iter().find(|kind| is_it(kind.2)).expect(report).0
    }

    fn check(self) -> &'static str {
        KINDS[self as usize].1
    }
}

#[derive(Debug)]
pub struct Verdict {
    /// A hash of the results.
    results: u64,
    /// Each with its line.
    faults: BTreeSet<(Kind, usize)>,
}

/// How a checked launch ended.
#[derive(Debug)]
pub enum Outcome {
    Results(u64),
    Refused,
    /// The device takes no such offset.
    NotLaunched,
    Fault {
        kind: Kind,
        line: usize,
        index: Option<i128>,
    },
}

impl Outcome {
    /// `None` for an error that no kernel should cause.
    pub fn of(launched: &clinch::Result<u64>) -> Option<Self> {
        match launched {
            Ok(results) => Some(Self::Results(*results)),
            Err(error) if error.kind() == ErrorKind::Contract => Some(Self::Refused),
            Err(error) if error.to_string().contains("takes offsets up to") => {
                Some(Self::NotLaunched)
            }
            Err(error) => {
                let details = error.details();
                let kind = Kind::found_by(details.check.as_ref()?);
                Some(Self::Fault { kind, line: details.line? as usize, index: details.index })
            }
        }
    }
}

impl Verdict {
    /// The kernel's source follows `lines_before` in its program.
    pub fn new(results: u64, reports: &[String], lines_before: usize) -> Self {
        let mut faults = BTreeSet::new();
        for report in reports {
            let kind = Kind::of_report(report);
            let places = report.split("At line ").skip(1).map(|rest| rest.split(' ').next());
            let mut lines =
                places.map(|line| line.unwrap().parse::<usize>().unwrap() - lines_before);
            faults.insert((kind, lines.next().unwrap_or(0)));
            faults.extend(lines.map(|line| (kind, line)));
        }
        Self { results, faults }
    }

    pub fn parse(text: &str) -> Self {
        let mut words = text.split(' ');
        let results = words.next().unwrap().parse().unwrap();
        let faults = words.map(|word| word.split_once(':').unwrap());
        let faults = faults.map(|(check, line)| (Kind::found_by(check), line.parse().unwrap()));
        Self { results, faults: faults.collect() }
    }

    fn has(&self, kind: Kind) -> bool {
        self.faults.iter().any(|fault| fault.0 == kind)
    }

    /// What kind of launch it was, or `None` if the two disagree.
    pub fn compare(&self, outcome: &Outcome) -> Option<&'static str> {
        let is_clean = self.faults.is_empty();
        match *outcome {
            Outcome::Results(results) => (is_clean && results == self.results).then_some("clean"),
            Outcome::Refused => (!is_clean).then_some("refused"),
            Outcome::NotLaunched => Some("not launched"),
            Outcome::Fault { kind, line, .. } if self.faults.contains(&(kind, line)) => {
                Some(kind.check())
            }
            // Once a group has parted, the two send its work-items different ways.
            Outcome::Fault { .. } if self.has(Kind::Barrier) => Some("barriers"),
            Outcome::Fault { kind: Kind::Barrier, .. } if !is_clean => Some("barriers"),
            // A group votes where it parts ways. Oclgrind looks only at the barriers that are reached.
            Outcome::Fault { kind: Kind::Barrier, .. } => {
                Some("parted before a barrier, unseen by Oclgrind")
            }
            // Oclgrind keeps one access of each kind for a byte, so it may name another pair. And
            // what is still unset depends on who wins a race.
            Outcome::Fault { kind: Kind::Race | Kind::Unset, .. } if self.has(Kind::Race) => {
                Some("races")
            }
            Outcome::Fault { index: Some(index), .. } if may_wrap(index) => Some(WRAPPED),
            Outcome::Fault { .. } => None,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.results)?;
        self.faults.iter().try_for_each(|(kind, line)| write!(f, " {}:{line}", kind.check()))
    }
}

/// To Oclgrind, a private address that is 4 GiB out is one of another variable.
/// No element has over 24 bytes.
pub fn may_wrap(index: i128) -> bool {
    index.abs() >= (1 << 32) / 24
}

/// A disagreement, with all that it takes to look into it.
pub fn describe(source: &str, run: &dyn fmt::Debug, problem: &str) -> String {
    let lines = source.lines().zip(1..).map(|(line, at)| format!("{at:3} {line}\n"));
    format!("DISAGREEMENT: {problem}\n{run:?}\n{}", lines.collect::<String>())
}
