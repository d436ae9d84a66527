//! What a kernel can do to the process that runs it: print, and crash.

pub use system::{explain_crashes, reserve_stdout};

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

    /// From now on, a stray access on a CPU device ends the process with a message and status 1.
    pub fn explain_crashes() {
        extern "C" fn explain(_: libc::c_int) {
            const MESSAGE: &str = "error: the kernel or its driver crashed, most likely on an index out of bounds\n\
                 hint: run it again without `--checks none`, or under `oclgrind`, to find the access\n";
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

    pub fn explain_crashes() {}
}
