//! The return addresses on this thread's stack.
//!
//! Unwinding costs more than the rest of a launch. But programs launch from few places, and a stack
//! that still has each return address where it was last time needs no unwinding.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{c_int, c_void};

/// Frames of the layer's own, then enough to get out of a library's wrappers.
pub(super) const DEPTH: usize = 32;
const REMEMBERED: usize = 128;

unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: unsafe extern "C" fn(*mut c_void, *mut Trail) -> c_int,
        trail: *mut Trail,
    ) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
}

/// A stack as it once was.
#[derive(Default)]
#[repr(C)]
struct Trail {
    /// The address of a variable in the innermost frame.
    top: usize,
    length: usize,
    /// Where a call on x86 leaves each address.
    places: [usize; DEPTH],
    addresses: [usize; DEPTH],
}

impl Trail {
    fn unwind(top: usize) -> Self {
        unsafe extern "C" fn visit(frame: *mut c_void, trail: *mut Trail) -> c_int {
            // SAFETY: the unwinder gives a frame, and the pointer from below.
            let (trail, address, end) =
                unsafe { (&mut *trail, _Unwind_GetIP(frame), _Unwind_GetCFA(frame)) };
            if end > trail.top && address != 0 {
                trail.places[trail.length] = end - size_of::<usize>();
                trail.addresses[trail.length] = address;
                trail.length += 1;
            }
            (trail.length == DEPTH).into()
        }
        let mut trail = Self { top, ..Self::default() };
        // SAFETY: `visit` takes a `Trail`.
        unsafe { _Unwind_Backtrace(visit, &mut trail) };
        trail
    }

    /// Never true where calls leave their addresses elsewhere.
    fn is_current(&self, top: usize) -> bool {
        let mut frames = self.places.iter().zip(&self.addresses).take(self.length);
        // SAFETY: each place is on this stack, since the frames before it are as they were.
        let holds =
            |(&place, &address)| unsafe { (place as *const usize).read_volatile() == address };
        self.top == top && frames.all(holds)
    }
}

/// From the caller outwards, and then zeros.
#[inline(never)]
pub(super) fn addresses() -> [usize; DEPTH] {
    thread_local!(static TRAILS: RefCell<VecDeque<Trail>> = const { RefCell::new(VecDeque::new()) });
    let variable = 0u8;
    let top = std::hint::black_box(&raw const variable) as usize;
    let find = |trails: &RefCell<VecDeque<Trail>>| {
        trails.borrow().iter().find(|trail| trail.is_current(top)).map(|trail| trail.addresses)
    };
    if let Ok(Some(addresses)) = TRAILS.try_with(find) {
        return addresses;
    }
    let trail = Trail::unwind(top);
    let addresses = trail.addresses;
    if trail.is_current(top) {
        // A thread that is ending has none.
        let _ = TRAILS.try_with(|trails| {
            trails.borrow_mut().truncate(REMEMBERED);
            trails.borrow_mut().push_front(trail);
        });
    }
    addresses
}
