//! The source behind a binary that a program keeps in a cache of its own.
//!
//! The program gets the driver's real binaries, so its cache works with and without the tool. The
//! layer remembers what each was built from. For a binary from before, it finds out what the program
//! would build if that were refused: a copy of the process, which can read files and change nothing,
//! gets the refusal and runs on until it builds. The real process cannot be told so, since a program
//! that has only binaries would stop.

use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::sync::OnceLock;
use std::time::Instant;

use super::{Recipe, sandbox, store};

const KIND: &[u8] = b"recipe";
/// How long each copy may take. One hangs if it needs a lock that another thread held at the fork.
const PATIENCE_SECONDS: [u32; 4] = [1, 1, 2, 5];

/// In the copy, where its answer goes.
static ANSWER: OnceLock<PipeWriter> = OnceLock::new();

pub(crate) fn remember(binary: &[u8], recipe: &Recipe) {
    if let Ok(bytes) = serde_json::to_vec(recipe) {
        store::save(&[KIND, binary], bytes);
    }
}

pub(crate) fn recall(binary: &[u8]) -> Option<Recipe> {
    serde_json::from_slice(&store::load(&[KIND, binary])?).ok()
}

/// What [`ask_a_copy`] returns, in each of the two processes.
pub(crate) enum Fallback {
    /// This is the copy, which must refuse the binary.
    Refuse,
    /// What the copy went on to build, if anything.
    Builds(Option<Recipe>),
}

pub(crate) fn is_the_copy() -> bool {
    ANSWER.get().is_some()
}

pub(crate) fn ask_a_copy() -> Fallback {
    for seconds in PATIENCE_SECONDS {
        let start = Instant::now();
        match ask_within(seconds) {
            Fallback::Builds(None) if start.elapsed().as_secs() >= seconds.into() => {}
            answer => return answer,
        }
    }
    Fallback::Builds(None)
}

fn ask_within(seconds: u32) -> Fallback {
    let Ok((mut reader, writer)) = io::pipe() else { return Fallback::Builds(None) };
    // SAFETY: whatever the copy does wrong stays within it, and it ends in time.
    match unsafe { libc::fork() } {
        0 => {
            if sandbox::enter(writer.as_raw_fd(), seconds).is_err() {
                end();
            }
            // The sandbox has closed it.
            std::mem::forget(reader);
            ANSWER.get_or_init(|| writer);
            Fallback::Refuse
        }
        copy => {
            drop(writer);
            let mut answer = Vec::new();
            if copy > 0 {
                let _ = reader.read_to_end(&mut answer);
                // SAFETY: it is our child, and has ended or is about to.
                unsafe { libc::waitpid(copy, std::ptr::null_mut(), 0) };
            }
            Fallback::Builds(serde_json::from_slice(&answer).ok())
        }
    }
}

/// In the copy, answers with what the program is about to build, and ends. Elsewhere does nothing.
pub(crate) fn answer(recipe: Option<&Recipe>) {
    if let Some(mut pipe) = ANSWER.get() {
        let _ = serde_json::to_vec(&recipe).map(|bytes| pipe.write_all(&bytes));
        end();
    }
}

fn end() -> ! {
    // SAFETY: it has no conditions, and runs none of the program's exit handlers.
    unsafe { libc::_exit(0) }
}
