//! Everything that touches a driver, each in a process of its own that may crash or hang.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use clinch::{Buffer, Device, ErrorKind, Launch, Program};

use crate::failure::Result;

/// The first argument of a child. clap never sees it, so it stays out of help and completions.
const MARKER: &str = "--doctor-probe";

/// The words that start the command, where this process's program is an interpreter.
pub static OWN_COMMAND: OnceLock<Vec<OsString>> = OnceLock::new();

#[derive(Clone, Copy, ValueEnum)]
pub enum Question {
    /// The name of the OpenCL library.
    Loader,
    /// How many devices the driver library in `subject` has, or nothing if there is no loader to ask.
    Vendor,
    /// The devices' names, one a line.
    Devices,
    /// The device that `best` takes.
    Best,
    /// Whether the device whose index is `subject` runs a kernel.
    Kernel,
    /// Whether that device keeps a value across a barrier.
    Barrier,
}

/// The arguments of the child process.
pub struct Probe {
    question: Question,
    /// A file, because drivers print to both streams.
    answer: PathBuf,
    subject: OsString,
}

pub enum Outcome {
    Good(String),
    Bad(String),
    /// The driver crashed or hung, in words that follow "it".
    Died(String),
}

/// Starts child processes.
#[derive(Clone, Copy)]
pub struct Prober<'a> {
    pub patience: Duration,
    /// A folder of vendor files to use in place of the system's.
    pub vendors: Option<&'a Path>,
}

impl Prober<'_> {
    pub fn ask(&self, question: Question, subject: impl AsRef<OsStr>) -> Outcome {
        self.try_ask(question, subject.as_ref()).unwrap_or_else(|error| {
            Outcome::Bad(format!("cannot start a process to test it: {error}"))
        })
    }

    fn try_ask(&self, question: Question, subject: &OsStr) -> io::Result<Outcome> {
        let folder = tempfile::tempdir()?;
        let (answer, noise) = (folder.path().join("answer"), folder.path().join("noise"));
        let question = question.to_possible_value().unwrap_or_default();
        let (program, first_args) = match OWN_COMMAND.get().and_then(|words| words.split_first()) {
            Some((program, args)) => (program.into(), args),
            None => (std::env::current_exe()?, &[][..]),
        };
        let mut command = Command::new(program);
        command.args(first_args);
        command.args([MARKER, question.get_name()]).arg(&answer).arg(subject);
        command.env("CLINCH_CACHE", "0").env_remove("CLINCH_TRACE");
        if let Some(vendors) = self.vendors {
            // Khronos's loader joins file names to it with no separator of its own.
            command.env("OCL_ICD_VENDORS", vendors.join("")).env_remove("OCL_ICD_FILENAMES");
        }
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&noise)?)
            .spawn()?;
        let start = Instant::now();
        let status = loop {
            match child.try_wait()? {
                Some(status) => break status,
                None if start.elapsed() < self.patience => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                None => {
                    // A process that is stuck in the system may never end, so it is not waited for.
                    child.kill()?;
                    return Ok(Outcome::Died(format!(
                        "gave no answer in {} s",
                        self.patience.as_secs()
                    )));
                }
            }
        };
        let answer = fs::read_to_string(answer).unwrap_or_default();
        Ok(match answer.split_once(' ').filter(|_| status.success()) {
            Some(("good", text)) => Outcome::Good(text.to_owned()),
            Some((_, text)) => Outcome::Bad(text.to_owned()),
            None => {
                let noise = fs::read(noise)?;
                let noise = String::from_utf8_lossy(&noise);
                let last_words =
                    noise.trim().lines().last().map(|line| format!(" after saying: {line}"));
                Outcome::Died(format!("crashed ({status}){}", last_words.unwrap_or_default()))
            }
        })
    }
}

type Finding = std::result::Result<String, Box<dyn std::error::Error>>;

impl Probe {
    /// What this process was asked, if it is a child.
    pub fn asked(args: &[OsString]) -> Option<Self> {
        let mut args = args.iter().skip(1).cloned();
        args.next().filter(|first| first == MARKER)?;
        Some(Self {
            question: Question::from_str(args.next()?.to_str()?, false).ok()?,
            answer: args.next()?.into(),
            subject: args.next()?,
        })
    }

    pub fn answer(&self) -> Result {
        let text = match self.find() {
            Ok(text) => format!("good {text}"),
            Err(error) => format!("bad {error}"),
        };
        Ok(fs::write(&self.answer, text)?)
    }

    fn find(&self) -> Finding {
        let device = || Device::select(&self.subject.to_string_lossy());
        match self.question {
            Question::Loader => Ok(clinch::raw::library_name()?.to_owned()),
            Question::Vendor => vendor(&self.subject),
            Question::Devices => {
                Ok(Device::all()?.iter().map(|device| format!("{device}\n")).collect())
            }
            Question::Best => Ok(Device::best()?.to_string()),
            Question::Kernel => kernel(&device()?),
            Question::Barrier => barrier(&device()?),
        }
    }
}

fn vendor(path: &OsStr) -> Finding {
    // SAFETY: loading runs the driver's initialisers, as the loader would; this process is spare.
    let library = unsafe { libloading::Library::new(path) }.map_err(|error| {
        std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)
    })?;
    // SAFETY: the symbols are only looked for.
    let exports = |name: &str| unsafe { library.get::<*const ()>(name) }.is_ok();
    if !exports("clIcdGetPlatformIDsKHR") && !exports("clGetExtensionFunctionAddress") {
        return Err("it is not an OpenCL driver".into());
    }
    // Drivers do not expect to be unloaded.
    std::mem::forget(library);
    match Device::all() {
        Ok(devices) => Ok(devices.len().to_string()),
        Err(error) if error.kind() == ErrorKind::NoDevice => Ok("0".to_owned()),
        Err(error) if error.kind() == ErrorKind::NoDriver => Ok(String::new()),
        Err(error) => Err(error.into()),
    }
}

fn kernel(device: &Device) -> Finding {
    const SOURCE: &str = "kernel void triple(global int* x) { x[get_global_id(0)] *= 3; }";
    // SAFETY: `triple` indexes only by its global id, and the launch is as long as the buffer.
    let program = unsafe { Program::build(device, SOURCE) }?;
    let input: Vec<i32> = (0..256).collect();
    let mut buffer = Buffer::from_slice(device, &input)?;
    program.kernel("triple")?.launch(input.len(), &mut buffer)?;
    if !buffer.to_vec()?.into_iter().eq(input.iter().map(|x| 3 * x)) {
        return Err("the test kernel gave wrong results".into());
    }
    buffer.fill(0)?;
    if buffer.to_vec()?.into_iter().any(|x| x != 0) {
        return Err("a buffer that was filled with zeros kept its old values".into());
    }
    Ok("ran a test kernel".to_owned())
}

/// PoCL 7.1 loads `held` again after the barriers.
fn barrier(device: &Device) -> Finding {
    const SOURCE: &str = "kernel void swap(global int* x) {
        local int cells[2];
        const int id = get_local_id(0), other = get_local_size(0) - 1 - id;
        cells[id] = x[id];
        barrier(CLK_LOCAL_MEM_FENCE);
        const int held = cells[other];
        barrier(CLK_LOCAL_MEM_FENCE);
        cells[id] = 100;
        barrier(CLK_LOCAL_MEM_FENCE);
        x[id] = held + cells[other];
    }";
    // SAFETY: `swap` gets one group, of at most two work-items, and an element for each.
    let program = unsafe { Program::build(device, SOURCE) }?;
    let input = &[1, 2][..program.max_group_size().min(2)];
    let mut buffer = Buffer::from_slice(device, input)?;
    program.kernel("swap")?.launch(Launch::groups(1, input.len()), &mut buffer)?;
    if !buffer.to_vec()?.into_iter().eq(input.iter().rev().map(|x| x + 100)) {
        return Err("a kernel with barriers gave wrong results".into());
    }
    Ok(String::new())
}
