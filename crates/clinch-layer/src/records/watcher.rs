//! Reads the records that no wait of the program's brings back: it may poll, hang, or just exit.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use super::{OPEN_USER_EVENTS, Queue};
use crate::lock;

const PERIOD: Duration = Duration::from_millis(100);
/// How long an exit waits for launches. A kernel may never end.
const PATIENCE: Duration = Duration::from_secs(20);

/// The queues that have had records.
static WATCHED: Mutex<Vec<Arc<Queue>>> = Mutex::new(Vec::new());
/// Whether the process is exiting. The watcher holds it while it is in a driver.
static IS_EXITING: Mutex<bool> = Mutex::new(false);
/// A forked child inherits the exit handler, but no working driver.
static PROCESS: AtomicU32 = AtomicU32::new(0);

pub(super) fn watch(queue: Arc<Queue>) {
    static STARTED: Once = Once::new();
    lock(&WATCHED).push(queue);
    STARTED.call_once(|| {
        PROCESS.store(std::process::id(), Ordering::Relaxed);
        // SAFETY: the layer is never unloaded, and all zeros is a set of signals. The new thread
        // inherits a mask that leaves every signal to the program's threads.
        unsafe {
            libc::atexit(at_exit);
            let (mut all, mut before) = std::mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
            let _ = std::thread::Builder::new().name("clinch".into()).spawn(keep_watch);
            libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        }
    });
}

/// Lets go of a queue that the program has released, once its records are back.
pub(super) fn forget_idle(queue: Arc<Queue>) {
    if queue.collect() {
        lock(&WATCHED).retain(|watched| !Arc::ptr_eq(watched, &queue));
    }
}

/// Runs `work` while the watcher holds no lock of a driver's, which a forked copy would wait for.
pub(crate) fn while_resting<T>(work: impl FnOnce() -> T) -> T {
    let _resting = lock(&IS_EXITING);
    work()
}

/// Whether every record of the queue has come back.
fn poll(queue: &Arc<Queue>) -> bool {
    queue.start_reading().is_none() || {
        queue.flush();
        queue.collect()
    }
}

fn keep_watch() {
    loop {
        std::thread::sleep(PERIOD);
        let is_exiting = lock(&IS_EXITING);
        if *is_exiting {
            return;
        }
        let queues = lock(&WATCHED).clone();
        for queue in queues.into_iter().filter(|queue| queue.is_thread_safe) {
            // The list's reference and this one are the last.
            if poll(&queue) && Arc::strong_count(&queue) == 2 {
                forget_idle(queue);
            }
        }
    }
}

extern "C" fn at_exit() {
    if PROCESS.load(Ordering::Relaxed) != std::process::id() {
        return;
    }
    *lock(&IS_EXITING) = true;
    let (queues, start) = (lock(&WATCHED).clone(), Instant::now());
    let patience = if OPEN_USER_EVENTS.load(Ordering::Acquire) > 0 { PERIOD } else { PATIENCE };
    while queues.iter().filter(|queue| !poll(queue)).count() > 0 && start.elapsed() < patience {
        std::thread::sleep(Duration::from_millis(1));
    }
}
