//! Keeps the layer's builds from changing what the program gets from `rand`.
//!
//! NVIDIA's compiler seeds that generator and draws from it.

use std::ffi::{c_char, c_uint};
use std::sync::Mutex;

use crate::lock;

unsafe extern "C" {
    fn initstate(seed: c_uint, state: *mut c_char, bytes: usize) -> *mut c_char;
    fn setstate(state: *mut c_char) -> *mut c_char;
}

struct Swap {
    /// How many threads are building.
    users: usize,
    /// The address of the state that is not in use, or 0 before the first build.
    other: usize,
}

static SWAP: Mutex<Swap> = Mutex::new(Swap { users: 0, other: 0 });

/// Runs `work` while `rand` has a state of the layer's.
pub(super) fn with_own_state<T>(work: impl FnOnce() -> T) -> T {
    count(1);
    let result = work();
    count(-1);
    result
}

fn count(change: isize) {
    let swap = &mut *lock(&SWAP);
    let before = swap.users;
    swap.users = before.wrapping_add_signed(change);
    if before.min(swap.users) == 0 {
        // SAFETY: the layer's state is never freed, and the other was in use a moment ago.
        swap.other = unsafe {
            match swap.other {
                0 => {
                    let state = Box::leak(Box::new([0u32; 32]));
                    initstate(std::process::id(), state.as_mut_ptr().cast(), size_of_val(state))
                }
                other => setstate(other as *mut c_char),
            }
        } as usize;
    }
}
