//! Running the program to its end, whatever signals come.

use std::ffi::{CStr, c_int, c_void};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::failure::Failure;

/// The signals that ask a program to stop. They are the program's to answer.
const PASSED_ON: [c_int; 6] =
    [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGUSR1, libc::SIGUSR2];

static CHILD: AtomicI32 = AtomicI32::new(0);
/// A signal that came before the program's id was known.
static EARLY: AtomicI32 = AtomicI32::new(0);

/// How the program ended.
pub struct Ending {
    /// Its exit status, as a shell gives it.
    pub status: u8,
    /// What to say about it, if it failed.
    pub remark: Option<String>,
}

/// Calls `meanwhile` several times a second.
pub fn run(command: &mut Command, mut meanwhile: impl FnMut()) -> Ending {
    outlive_signals();
    let waited = command.spawn().and_then(|mut child| {
        CHILD.store(child.id() as i32, Ordering::SeqCst);
        pass_on(EARLY.swap(0, Ordering::SeqCst));
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(child.wait()));
        loop {
            match receiver.recv_timeout(Duration::from_millis(100)) {
                Err(RecvTimeoutError::Timeout) => meanwhile(),
                ended => break ended.map_err(io::Error::other)?,
            }
        }
    });
    CHILD.store(0, Ordering::SeqCst);
    waited.map(Ending::of).unwrap_or_else(|error| {
        let (program, is_missing) =
            (command.get_program(), error.kind() == io::ErrorKind::NotFound);
        let hint = match is_missing && std::path::Path::new(program).is_file() {
            true if !program.as_encoded_bytes().contains(&b'/') => "; put `./` before its name",
            _ => "",
        };
        Failure::new(format_args!("cannot run {program:?}: {error}{hint}")).report();
        Ending { status: if is_missing { 127 } else { 126 }, remark: None }
    })
}

impl Ending {
    fn of(status: ExitStatus) -> Self {
        let Some(signal) = status.signal() else {
            let status = status.code().unwrap_or(1) as u8;
            let remark = (status != 0).then(|| format!("the program ended with status {status}"));
            return Self { status, remark };
        };
        // SAFETY: glibc names any number, and no other thread asks.
        let name = unsafe { CStr::from_ptr(libc::strsignal(signal)) }.to_string_lossy();
        let remark = format!("the program was ended by signal {signal} ({name})");
        Self { status: 128 + signal as u8, remark: Some(remark) }
    }
}

fn pass_on(signal: c_int) {
    match CHILD.load(Ordering::SeqCst) {
        0 => EARLY.store(signal, Ordering::SeqCst),
        // SAFETY: it has no conditions, and a signal handler may call it. Signal 0 does nothing.
        child => drop(unsafe { libc::kill(child, signal) }),
    }
}

fn outlive_signals() {
    unsafe extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        // SAFETY: `SA_SIGINFO` makes it valid.
        let is_from_terminal = unsafe { (*info).si_code } == libc::SI_KERNEL;
        // What is typed at a terminal has reached the program too.
        if !is_from_terminal || signal == libc::SIGHUP {
            pass_on(signal);
        }
    }
    for signal in PASSED_ON {
        // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature of `SA_SIGINFO`.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            // The program inherits an ignored signal, as under `nohup`.
            if action.sa_sigaction != libc::SIG_IGN {
                action.sa_sigaction = handle as *const () as libc::sighandler_t;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
}
