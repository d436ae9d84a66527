//! What a kernel can do to the process that runs it: print, crash, and outlast the user's patience.

pub use system::{explain_crashes, on_interrupt, reserve_stdout};

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io::{self, Write};
    use std::os::fd::AsFd;

    /// Sends what kernels and drivers print to standard error, and gives the real standard output.
    pub fn reserve_stdout() -> io::Result<impl Write> {
        let real = io::stdout().as_fd().try_clone_to_owned()?;
        // SAFETY: both descriptors stay open, and only where the first leads changes.
        match unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(File::from(real)),
        }
    }

    /// Makes Ctrl-C, or a request to terminate, run `last_words` on another thread and then end the
    /// process, even while a build or a kernel hangs. No thread may have been started yet.
    pub fn on_interrupt(last_words: impl FnOnce() + Send + 'static) {
        // SAFETY: the set is emptied before it is used. Threads and the driver's child processes
        // inherit the mask, so only the thread below takes these signals.
        let signals = unsafe {
            let mut signals = std::mem::zeroed();
            libc::sigemptyset(&raw mut signals);
            libc::sigaddset(&raw mut signals, libc::SIGINT);
            libc::sigaddset(&raw mut signals, libc::SIGTERM);
            libc::pthread_sigmask(libc::SIG_BLOCK, &raw const signals, std::ptr::null_mut());
            signals
        };
        std::thread::spawn(move || {
            let mut signal = 0;
            // SAFETY: both point to live values.
            while unsafe { libc::sigwait(&raw const signals, &raw mut signal) } != 0 {}
            last_words();
            // SAFETY: it runs no destructors, which would pull the driver from under its threads.
            unsafe { libc::_exit(128 + signal) }
        });
    }

    /// From now on, a stray access on a CPU device ends the process with a message and status 1.
    pub fn explain_crashes() {
        extern "C" fn explain(_: libc::c_int) {
            const MESSAGE: &str = "error: the kernel or its driver crashed, most likely on an index out of bounds\n\
                 hint: to find the access, drop any `--checks none`, or run this under `oclgrind`\n";
            // SAFETY: a signal handler may call both, and the text is static.
            unsafe {
                libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
                libc::_exit(1);
            }
        }
        // PoCL handles SIGFPE itself, to let kernels divide by zero.
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT] {
            // SAFETY: the handler has the signature that `signal` asks for, and never returns.
            unsafe { libc::signal(signal, explain as *const () as libc::sighandler_t) };
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::io::{self, Write};

    pub fn reserve_stdout() -> io::Result<impl Write> {
        Ok(io::stdout())
    }

    pub fn on_interrupt(_: impl FnOnce() + Send + 'static) {}

    pub fn explain_crashes() {}
}
