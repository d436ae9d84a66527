//! Keeps a forked copy of the program from changing anything outside itself.

use std::io;
use std::os::fd::RawFd;

use libc::*;

/// The calls that only read, or only concern the process itself. Files are opened under a rule of
/// their own, and those that were open are closed first.
const ALLOWED: &[c_long] = &[
    SYS_read,
    SYS_readv,
    SYS_pread64,
    SYS_lseek,
    SYS_write,
    SYS_writev,
    SYS_close,
    SYS_fstat,
    SYS_statx,
    SYS_faccessat,
    SYS_readlinkat,
    SYS_getdents64,
    SYS_getcwd,
    SYS_brk,
    SYS_munmap,
    SYS_mremap,
    SYS_mprotect,
    SYS_futex,
    SYS_getpid,
    SYS_gettid,
    SYS_getuid,
    SYS_geteuid,
    SYS_getrandom,
    SYS_clock_gettime,
    SYS_uname,
    SYS_rt_sigprocmask,
    SYS_rt_sigreturn,
    SYS_exit,
    SYS_exit_group,
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    SYS_mmap,
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    SYS_newfstatat,
    #[cfg(target_arch = "x86_64")]
    SYS_stat,
    #[cfg(target_arch = "x86_64")]
    SYS_access,
];

fn succeeded(result: c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Leaves the process `kept` as its only descriptor, and `seconds` to live.
pub(super) fn enter(kept: RawFd, seconds: u32) -> io::Result<()> {
    let listed = std::fs::read_dir("/proc/self/fd")?.flatten();
    let open = Vec::from_iter(listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()));
    let mappings = std::fs::read_to_string("/proc/self/maps")?;
    let mut rules = filter();
    let program = sock_fprog { len: rules.len() as u16, filter: rules.as_mut_ptr() };
    // SAFETY: the process is a copy, so it may lose its files and its right to write shared memory.
    unsafe {
        let nothing = libc::open(c"/dev/null".as_ptr(), O_RDWR);
        for descriptor in open.into_iter().filter(|&each: &RawFd| each != kept) {
            succeeded(dup2(nothing, descriptor))?;
        }
        for (start, end) in mappings.lines().filter_map(shared_and_writable) {
            succeeded(mprotect(start as *mut c_void, end - start, PROT_READ))?;
        }
        let mut signals = std::mem::zeroed();
        sigemptyset(&mut signals);
        sigprocmask(SIG_SETMASK, &signals, std::ptr::null_mut());
        for ending in [SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGINT, SIGTERM] {
            signal(ending, SIG_DFL);
        }
        alarm(seconds);
        succeeded(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0))?;
        succeeded(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))?;
        succeeded(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
    }
}

/// The addresses in a line of `/proc/self/maps`.
fn shared_and_writable(line: &str) -> Option<(usize, usize)> {
    let (range, access) = line.split_once(' ')?;
    let (start, end) =
        range.split_once('-').filter(|_| matches!(access.as_bytes(), [_, b'w', _, b's', ..]))?;
    usize::from_str_radix(start, 16).ok().zip(usize::from_str_radix(end, 16).ok())
}

fn filter() -> Vec<sock_filter> {
    let rule = |code: u32, k: u32, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| rule(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let skip_unless = |call: c_long, rules| rule(BPF_JMP | BPF_JEQ | BPF_K, call as u32, 0, rules);
    let allow = rule(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
    let deny = rule(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM as u32, 0, 0);
    let low_half = if cfg!(target_endian = "big") { 4 } else { 0 };
    let flags = std::mem::offset_of!(seccomp_data, args) + 2 * size_of::<u64>() + low_half;
    let writing = (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC) as u32;

    let mut rules = vec![load(std::mem::offset_of!(seccomp_data, nr))];
    rules.extend(ALLOWED.iter().flat_map(|&call| [skip_unless(call, 1), allow]));
    let if_writing = rule(BPF_JMP | BPF_JSET | BPF_K, writing, 1, 0);
    rules.extend([skip_unless(SYS_openat, 3), load(flags), if_writing, allow, deny]);
    rules
}
