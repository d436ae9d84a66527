//! What `clinch tune` prints: a line for each candidate as it goes, and then the ranking.

use std::io::Write;
use std::time::{Duration, Instant};

use clinch::Device;
use clinch::tune::{Candidate, Rejection};
use serde_json::{Map, Value, json};

use crate::failure::Result;
use crate::output::{self, BAD, GOOD, STRONG, counted};
use crate::run::word;

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Done,
    Interrupted,
    Error,
}

pub struct Report {
    kernel: String,
    device: String,
    count: usize,
    start: Instant,
    candidates: Vec<Candidate>,
    best: Duration,
    json: Option<Box<dyn Write + Send>>,
}

fn reason(rejection: &Rejection) -> String {
    rejection.error.as_ref().map_or(rejection.message.clone(), |error| error.message_with(word))
}

impl Report {
    pub fn new(
        kernel: &str,
        device: &Device,
        count: usize,
        json: Option<Box<dyn Write + Send>>,
    ) -> Self {
        let (kernel, device) = (kernel.to_owned(), device.to_string());
        let (start, best) = (Instant::now(), Duration::MAX);
        Self { kernel, device, count, start, candidates: Vec::new(), best, json }
    }

    pub fn add(&mut self, candidate: &Candidate) {
        self.candidates.push(candidate.clone());
        let result = match (candidate.time(), candidate.rejection()) {
            (Some(time), _) if time < self.best => {
                self.best = time;
                format!("{GOOD}{time:.2?}{GOOD:#}, the best so far")
            }
            (_, Some(rejection)) => format!("{BAD}rejected{BAD:#} ({})", rejection.kind),
            (time, _) => format!("{:.2?}", time.unwrap_or_default()),
        };
        let (tried, count) = (self.candidates.len(), self.count);
        output::note(format_args!("[{tried}/{count}] {}: {result}", candidate.choice()));
    }

    pub fn end(mut self, ending: Ending) -> Result {
        if ending == Ending::Error && self.candidates.is_empty() {
            return Ok(());
        }
        self.candidates.sort_by_key(|candidate| candidate.time().unwrap_or(Duration::MAX));
        let (status, remark) = match ending {
            Ending::Done if self.candidates.len() == self.count => ("complete", ""),
            Ending::Done => ("budget", ", until the budget was spent"),
            Ending::Interrupted => ("interrupted", ", until it was interrupted"),
            Ending::Error => ("error", ", until an error"),
        };
        match self.json.take() {
            Some(mut out) => {
                writeln!(out, "{}", self.as_json(status)).and_then(|()| out.flush())?
            }
            None => output::print(self.for_people(remark))?,
        }
        Ok(())
    }

    fn as_json(&self, status: &str) -> Value {
        let entry = |candidate: &Candidate| {
            let defines = candidate.choice().defines();
            json!({
                "defines": Map::from_iter(defines.map(|(name, value)| (name.into(), value.into()))),
                "local": candidate.choice().local(),
                "seconds": candidate.time().map(|time| time.as_secs_f64()),
                "rejected": candidate.rejection().map(|rejection| rejection.kind.to_string()),
                "reason": candidate.rejection().map(reason),
            })
        };
        json!({
            "kernel": self.kernel,
            "device": self.device,
            "status": status,
            "count": self.count,
            "seconds": self.start.elapsed().as_secs_f64(),
            "best": self.candidates.first().filter(|first| first.time().is_some()).map(entry),
            "candidates": Vec::from_iter(self.candidates.iter().map(entry)),
        })
    }

    fn for_people(&self, remark: &str) -> String {
        let mut text = format!(
            "{STRONG}{}{STRONG:#} on {}: tried {} of {} in {:.1?}{remark}\n",
            self.kernel,
            self.device,
            self.candidates.len(),
            counted(self.count, "candidate"),
            self.start.elapsed()
        );
        let rows = self.candidates.iter().zip(1..).filter_map(|(candidate, rank)| {
            let time = candidate.time()?;
            let ratio = time.div_duration_f64(self.best.max(Duration::from_nanos(1)));
            let choice = candidate.choice().to_string();
            Some([format!("{rank}"), format!("{time:.2?}"), format!("{ratio:.2}×"), choice])
        });
        for line in output::table(&Vec::from_iter(rows), &[0, 1, 2]) {
            text += &format!("  {line}\n");
        }
        // Candidates that fail alike are listed together.
        let mut reasons: Vec<(String, Vec<&Candidate>)> = Vec::new();
        for candidate in &self.candidates {
            let Some(reason) = candidate.rejection().map(reason) else { continue };
            match reasons.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, alike)) => alike.push(candidate),
                None => reasons.push((reason, vec![candidate])),
            }
        }
        for (reason, alike) in reasons {
            text.push('\n');
            text.extend(
                alike.iter().map(|each| format!("{BAD}rejected{BAD:#} {}\n", each.choice())),
            );
            text.extend(reason.trim_end().lines().map(|line| format!("  {line}\n")));
        }
        text
    }
}
