//! The findings of every process, merged, for people and as JSON.

use std::collections::{BTreeMap, BTreeSet};

use clinch_layer::{Counter, Event, Finding, Key, Session};
use serde_json::{Value, json};

use super::host::Symbols;
use crate::output::{self, BAD, DOUBTFUL, GOOD, counted};

/// More findings, or more skipped kernels, than this are left to the JSON.
const MOST_SHOWN: usize = 100;

struct Found {
    finding: Finding,
    host: Vec<String>,
    /// One for each process that found it.
    counters: Vec<Counter>,
}

pub struct Tally<'a> {
    session: &'a Session,
    position: u64,
    has_lost_events: bool,
    found: Vec<Found>,
    by_key: BTreeMap<Key, usize>,
    /// By kernel and reason.
    skipped: BTreeMap<(String, String), Vec<Counter>>,
    processes: BTreeSet<u32>,
    symbols: Symbols,
}

/// Text from the program must not steer the terminal, nor pass for a line of ours.
fn harmless(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

fn say(text: &str) {
    output::note(format_args!("clinch: {}", harmless(text)));
}

impl<'a> Tally<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self {
            session,
            position: 0,
            has_lost_events: false,
            found: Vec::new(),
            by_key: BTreeMap::new(),
            skipped: BTreeMap::new(),
            processes: BTreeSet::new(),
            symbols: Symbols::default(),
        }
    }

    /// Shows each finding that has not been seen before.
    pub fn show_news(&mut self) {
        let events = self.session.events(&mut self.position);
        self.has_lost_events |= events.is_err() || self.session.count(Counter::LOST) > 0;
        for event in events.unwrap_or_default() {
            match event {
                Event::Started(process) => drop(self.processes.insert(process)),
                Event::Skipped { counter, kernel, reason } => {
                    self.skipped.entry((kernel, reason)).or_default().push(counter);
                }
                Event::Found(counter, finding) => self.add(counter, *finding),
            }
        }
    }

    fn add(&mut self, counter: Counter, finding: Finding) {
        let index = *self.by_key.entry(finding.key.clone()).or_insert(self.found.len());
        if let Some(known) = self.found.get_mut(index) {
            return known.counters.push(counter);
        }
        let host = self.symbols.describe(&finding.frames);
        if index < MOST_SHOWN {
            let first = if finding.is_launch { "launched from" } else { "set from" };
            let labels = [first].into_iter().chain(std::iter::repeat("called from"));
            let places = labels.zip(&host).map(|(label, place)| format!("  {label} {place}"));
            let lines = finding.text.lines().map(str::to_owned).chain(places);
            output::note(lines.map(|line| harmless(&line) + "\n").collect::<String>());
        }
        self.found.push(Found { finding, host, counters: vec![counter] });
    }

    /// A fault that was certain at the launch counts once even if its record was never read.
    fn count(&self, counters: &[Counter]) -> u64 {
        counters.iter().map(|&counter| self.session.count(counter)).sum::<u64>().max(1)
    }

    fn findings(&self, are_warnings: bool) -> impl Iterator<Item = &Found> {
        self.found.iter().filter(move |found| found.finding.key.is_warning == are_warnings)
    }

    fn checked_and_launches(&self) -> (u64, u64) {
        (self.session.count(Counter::CHECKED), self.session.count(Counter::LAUNCHES))
    }

    pub fn has_faults(&self) -> bool {
        self.has_lost_events || self.findings(false).next().is_some()
    }

    pub fn is_complete(&self) -> bool {
        let (checked, launches) = self.checked_and_launches();
        launches > 0 && checked >= launches
    }

    pub fn json(&self) -> Value {
        let finding = |Found { finding, host, counters }: &Found| {
            let (key, (index, length)) = (&finding.key, finding.index_and_length.unzip());
            json!({
                "kind": key.kind, "kernel": key.kernel, "file": key.file, "line": key.line,
                "array": key.array, "count": self.count(counters), "message": finding.message,
                "fix": finding.fix, "index": index.and_then(serde_json::Number::from_i128),
                "length": length, "work_item": finding.work_item, "host": host,
            })
        };
        let skipped = self.skipped.iter().map(|((kernel, reason), counters)| {
            json!({"kernel": kernel, "reason": reason, "launches": self.count(counters)})
        });
        let (checked, launches) = self.checked_and_launches();
        json!({
            "launches": launches,
            "checked": checked,
            "faults": Vec::from_iter(self.findings(false).map(finding)),
            "warnings": Vec::from_iter(self.findings(true).map(finding)),
            "skipped": Vec::from_iter(skipped),
        })
    }

    /// The counts, what was not checked, and how the program ended.
    pub fn show_summary(&self, ending: Option<String>) {
        for Found { finding, counters, .. } in self.found.iter().take(MOST_SHOWN) {
            let (key, count) = (&finding.key, self.count(counters));
            let array = key.array.as_ref().map(|name| format!(" on `{name}`")).unwrap_or_default();
            let line = key.line.map(|line| format!(" at line {line}")).unwrap_or_default();
            let (noun, kernel) = (if key.is_warning { "warning" } else { "fault" }, &key.kernel);
            if count > 1 {
                say(&format!("the {noun}{array} in `{kernel}`{line} occurred {count} times"));
            }
        }
        for ((kernel, reason), counters) in self.skipped.iter().take(MOST_SHOWN) {
            let launches = launches(self.count(counters));
            say(&format!("skipped `{kernel}` ({launches}): {reason}"));
        }
        if self.found.len().max(self.skipped.len()) > MOST_SHOWN {
            say(&format!("only the first {MOST_SHOWN} are shown; `--report` writes them all"));
        }
        let (checked, all) = self.checked_and_launches();
        let skipped: u64 = self.skipped.values().map(|counters| self.count(counters)).sum();
        if let unread @ 1.. = all.saturating_sub(checked + skipped) {
            say(&format!("the program ended without waiting for {}", launches(unread)));
        }
        let is_alive =
            |process: &&u32| std::path::Path::new(&format!("/proc/{process}/exe")).exists();
        for process in self.processes.iter().filter(is_alive) {
            say(&format!("process {process} is still running, and is no longer watched"));
        }
        if self.has_lost_events {
            say(
                "some reports were lost; see that TMPDIR has room, and that the program leaves it alone",
            );
        }
        ending.inspect(|remark| say(remark));
        if all == 0 {
            say(
                "no launch was seen: the program made none, or reached its driver without the OpenCL loader",
            );
        }
    }

    pub fn show_last_line(&self) {
        let (checked, all) = self.checked_and_launches();
        let (style, verdict) = match self.findings(false).count() {
            0 if self.is_complete() => (GOOD, "no faults".to_owned()),
            0 => (DOUBTFUL, "no faults".to_owned()),
            faults => (BAD, counted(faults, "fault")),
        };
        let warnings = match self.findings(true).count() {
            0 => String::new(),
            warnings => format!(", {}", counted(warnings, "warning")),
        };
        let all = launches(all);
        output::note(format_args!(
            "clinch: {checked} of {all} checked; {style}{verdict}{style:#}{warnings}"
        ));
    }
}

fn launches(count: u64) -> String {
    format!("{count} {}", if count == 1 { "launch" } else { "launches" })
}
