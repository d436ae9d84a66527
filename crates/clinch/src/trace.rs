//! The timeline that `CLINCH_TRACE` asks for, in the Trace Event format that Perfetto opens.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use opencl_sys as cl;
use tinyjson::JsonValue;

use crate::driver::DriverResult;
use crate::error::error;
use crate::queue::{Submission, Work};
use crate::sync::lock;
use crate::{DeviceInfo, Result};

/// How many commands may wait to be written before a program that never waits is polled.
const BACKLOG: usize = 1024;
const CLOSING: &str = "\n]\n";

/// The process's one trace file, which is valid JSON after every write.
struct Output {
    file: Mutex<File>,
    start: Instant,
    contexts: AtomicU32,
}

/// One context's part of the timeline: a process in the viewer, with a track for each queue.
pub(crate) struct Tracer {
    output: &'static Output,
    info: &'static DeviceInfo,
    process: u32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    unwritten: VecDeque<Command>,
    named_queues: Vec<u64>,
    /// What to add to the device's clock to get nanoseconds since the trace began.
    clock_offset: Option<i128>,
}

struct Command {
    submission: Arc<Submission>,
    name: Arc<str>,
    bytes: Option<usize>,
    enqueued: Instant,
}

impl Output {
    fn open() -> Result<Option<Self>> {
        let Some(path) = std::env::var_os("CLINCH_TRACE").filter(|path| !path.is_empty()) else {
            return Ok(None);
        };
        let path = path.to_str().map_or(path.clone(), |text| {
            text.replace("%p", &std::process::id().to_string()).into()
        });
        let header = format!("[{}", json(&naming("process_name", 0, 0, "clinch")));
        let file = File::create(&path).and_then(|mut file| append(&mut file, &header).map(|()| file)).map_err(|cause| {
            error!(Io, "cannot write the timeline to `{}`: {cause}. Point CLINCH_TRACE at a writable file, or unset it", path.display())
        })?;
        Ok(Some(Self {
            file: Mutex::new(file),
            start: Instant::now(),
            contexts: AtomicU32::new(0),
        }))
    }

    fn write(&self, events: &[JsonValue]) {
        let text: String = events.iter().map(|event| format!(",\n{}", json(event))).collect();
        if let Err(cause) = append(&mut lock(&self.file), &text) {
            tracing::warn!("cannot write the timeline: {cause}");
        }
    }
}

fn append(file: &mut File, events: &str) -> io::Result<()> {
    file.write_all([events, CLOSING].concat().as_bytes())?;
    file.seek(SeekFrom::Current(-(CLOSING.len() as i64))).map(drop)
}

/// Only a number that is not finite has no JSON, and the timeline has none.
fn json(event: &JsonValue) -> String {
    event.stringify().unwrap_or_default()
}

fn object<const N: usize>(fields: [(&str, JsonValue); N]) -> JsonValue {
    JsonValue::Object(fields.map(|(key, value)| (key.to_owned(), value)).into())
}

fn text(text: &str) -> JsonValue {
    text.to_owned().into()
}

/// The event that gives a process or a thread, which `what` says, its name in the viewer.
fn naming(what: &str, process: u32, thread: u64, name: &str) -> JsonValue {
    object([
        ("ph", text("M")),
        ("pid", f64::from(process).into()),
        ("tid", (thread as f64).into()),
        ("name", text(what)),
        ("args", object([("name", text(name))])),
    ])
}

impl Tracer {
    pub fn for_device(info: &'static DeviceInfo) -> Result<Option<Self>> {
        static OUTPUT: OnceLock<Result<Option<Output>>> = OnceLock::new();
        let Some(output) = OUTPUT.get_or_init(Output::open).as_ref().map_err(Clone::clone)? else {
            return Ok(None);
        };
        let process = output.contexts.fetch_add(1, Ordering::Relaxed) + 1;
        output.write(&[naming("process_name", process, 0, info.name())]);
        Ok(Some(Self { output, info, process, state: Mutex::default() }))
    }

    pub fn record(&self, work: Work<'_>, submission: &Arc<Submission>, enqueued: Instant) {
        let (name, bytes) = match work {
            Work::Kernel(name) => (Arc::clone(name), None),
            Work::Transfer(name, bytes) => (name.into(), Some(bytes)),
            Work::Bookkeeping => return,
        };
        let mut state = lock(&self.state);
        state.unwritten.push_back(Command {
            submission: Arc::clone(submission),
            name,
            bytes,
            enqueued,
        });
        if state.unwritten.len().is_multiple_of(BACKLOG) {
            drop(state);
            self.write_finished();
        }
    }

    /// Writes the commands that have run. One that failed, or has no times, is left out.
    pub fn write_finished(&self) {
        let mut state = lock(&self.state);
        let (mut events, mut busy_queues) = (Vec::new(), Vec::new());
        for command in std::mem::take(&mut state.unwritten) {
            let queue = command.submission.queue.number;
            if busy_queues.contains(&queue) {
                state.unwritten.push_back(command);
            } else if command.submission.event.is_complete() == Ok(false) {
                busy_queues.push(queue);
                state.unwritten.push_back(command);
            } else if let Err(failure) = self.describe(&command, &mut state, &mut events) {
                tracing::warn!("`{}` is missing from the timeline: {failure}", command.name);
            }
        }
        if !events.is_empty() {
            self.output.write(&events);
        }
    }

    fn describe(
        &self,
        command: &Command,
        state: &mut State,
        events: &mut Vec<JsonValue>,
    ) -> DriverResult {
        let time =
            |name| command.submission.event.time(name).map(|ticks| self.info.nanoseconds(ticks));
        let (queued, start, end) = (
            time(cl::CL_PROFILING_COMMAND_QUEUED)?,
            time(cl::CL_PROFILING_COMMAND_START)?,
            time(cl::CL_PROFILING_COMMAND_END)?,
        );
        let on_host =
            command.enqueued.saturating_duration_since(self.output.start).as_nanos() as i128;
        let offset = *state.clock_offset.get_or_insert(on_host - queued);
        let queue = command.submission.queue.number;
        // Viewers give thread 0 a meaning of their own.
        let (process, thread) = (self.process, queue + 1);
        if !state.named_queues.contains(&queue) {
            state.named_queues.push(queue);
            let name =
                if queue == 0 { "default queue".to_owned() } else { format!("queue {queue}") };
            events.push(naming("thread_name", process, thread, &name));
        }
        let (category, arguments) = match command.bytes {
            Some(bytes) => ("transfer", object([("bytes", (bytes as f64).into())])),
            None => ("kernel", object([])),
        };
        let [begins, lasts] =
            [start + offset, end - start].map(|nanoseconds| nanoseconds.max(0) as f64 / 1e3);
        events.push(object([
            ("ph", text("X")),
            ("pid", f64::from(process).into()),
            ("tid", (thread as f64).into()),
            ("cat", text(category)),
            ("name", text(&command.name)),
            ("ts", begins.into()),
            ("dur", lasts.into()),
            ("args", arguments),
        ]));
        Ok(())
    }
}
