//! The folder that the command shares with every process under it.
//!
//! Each finding is appended to a file once, and counted in shared memory from then on. Both outlive
//! the process that wrote them, however it ends.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, Seek, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

const SETTINGS: &str = "settings.json";
const EVENTS: &str = "events.jsonl";
const COUNTS: &str = "counts";
/// The counters, for all processes together. Only the pages that are used take memory.
const COUNTERS: usize = 1 << 22;

/// What the command was asked for.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    /// A list of checks.
    pub checks: String,
    /// The shell patterns of the kernels to check. With none, all are.
    pub kernels: Vec<String>,
    /// What `OCL_ICD_VENDORS` was before the command set it.
    pub vendors: Option<OsString>,
    /// What `OCL_ICD_FILENAMES` was.
    pub filenames: Option<OsString>,
}

/// One line of the file of events.
#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    /// The process with this id has made its first launch.
    Started(u32),
    /// A fault or a warning.
    Found(Counter, Box<Finding>),
    /// Launches of a kernel ran as written.
    Skipped {
        /// Where they are counted.
        counter: Counter,
        /// The kernel's name.
        kernel: String,
        /// Why.
        reason: String,
    },
}

/// What makes two findings the same one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    /// The check's name.
    pub kind: String,
    /// Whether it may be no mistake.
    pub is_warning: bool,
    /// The kernel's name.
    pub kernel: String,
    /// The file that was included or that `#line` names, or `None` for the text that the program gave.
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: Option<u32>,
    /// The array or parameter.
    pub array: Option<String>,
    /// Tells apart the mistakes that one parameter can have.
    pub topic: String,
}

/// A fault or a warning, as it was when it first occurred.
#[derive(Debug, Serialize, Deserialize)]
pub struct Finding {
    /// What and where it is.
    pub key: Key,
    /// What happened, in one sentence.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// The message, the source line and the fix, as people read them.
    pub text: String,
    /// The index and the array's length, if an index failed.
    pub index_and_length: Option<(i128, u64)>,
    /// The global ids of one work-item that failed.
    pub work_item: Option<Vec<u64>>,
    /// Whether the host's call was a launch, or else the setting of an argument.
    pub is_launch: bool,
    /// Where the host made that call, the innermost first.
    pub frames: Vec<Frame>,
}

/// A place in the host program.
#[derive(Debug, Serialize, Deserialize)]
pub enum Frame {
    /// A call in compiled code.
    Native {
        /// The executable or library.
        module: OsString,
        /// The address as the module's own symbols count it.
        address: u64,
        /// The exported function that holds it.
        symbol: Option<String>,
    },
    /// A file and line of Python.
    Script(String, u32),
}

/// The place of one number in the shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter(usize);

impl Counter {
    /// The launches that a driver accepted.
    pub const LAUNCHES: Self = Self(0);
    /// Those whose checks all ran, and whose outcome was read.
    pub const CHECKED: Self = Self(1);
    /// The events that could not be written.
    pub const LOST: Self = Self(2);
    const TAKEN: Self = Self(3);
    const FIRST_FREE: usize = 4;
}

/// One run of the command.
pub struct Session {
    folder: PathBuf,
    counts: &'static [AtomicU64],
    /// What the command was asked for.
    pub settings: Settings,
}

impl Session {
    /// Starts a session in an empty folder.
    pub fn create(folder: &Path, settings: &Settings) -> io::Result<Self> {
        fs::write(folder.join(SETTINGS), serde_json::to_vec(settings)?)?;
        File::create(folder.join(EVENTS))?;
        File::create(folder.join(COUNTS))?.set_len((COUNTERS * size_of::<u64>()) as u64)?;
        Self::open(folder)
    }

    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        let settings = serde_json::from_slice(&fs::read(folder.join(SETTINGS))?)?;
        let file = OpenOptions::new().read(true).write(true).open(folder.join(COUNTS))?;
        let (bytes, access) = (COUNTERS * size_of::<u64>(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the file has that size, every process accesses it atomically, and it is never
        // unmapped.
        let counts = unsafe {
            let start = std::ptr::null_mut();
            match libc::mmap(start, bytes, access, libc::MAP_SHARED, file.as_raw_fd(), 0) {
                libc::MAP_FAILED => return Err(io::Error::last_os_error()),
                start => std::slice::from_raw_parts(start.cast(), COUNTERS),
            }
        };
        Ok(Self { folder: folder.to_owned(), counts, settings })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// A counter's value.
    pub fn count(&self, counter: Counter) -> u64 {
        self.counts.get(counter.0).map_or(0, |count| count.load(Relaxed))
    }

    pub(crate) fn add(&self, counter: Counter, amount: u64) {
        if let Some(count) = self.counts.get(counter.0) {
            count.fetch_add(amount, Relaxed);
        }
    }

    /// Past the last one, a counter stays at zero.
    pub(crate) fn new_counter(&self) -> Counter {
        Counter(Counter::FIRST_FREE + self.counts[Counter::TAKEN.0].fetch_add(1, Relaxed) as usize)
    }

    /// The file is opened each time, since a program may close descriptors that it does not know.
    pub(crate) fn append(&self, event: &Event) -> io::Result<()> {
        let mut line = serde_json::to_vec(event)?;
        line.push(b'\n');
        OpenOptions::new().append(true).open(self.folder.join(EVENTS))?.write_all(&line)
    }

    /// The whole events from the byte `position` on, which moves past them.
    pub fn events(&self, position: &mut u64) -> io::Result<Vec<Event>> {
        let mut file = io::BufReader::new(File::open(self.folder.join(EVENTS))?);
        file.seek(io::SeekFrom::Start(*position))?;
        let (mut events, mut line) = (Vec::new(), Vec::new());
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            *position += line.len() as u64;
            events.push(serde_json::from_slice(&line)?);
            line.clear();
        }
        Ok(events)
    }
}
