//! Host memory for large transfers.

use crate::Result;
use crate::error::error;
use crate::text::Bytes;

/// Makes room in `vec` for `len` elements in all, and fails where `Vec` would abort.
pub(crate) fn reserve<T>(vec: &mut Vec<T>, len: usize) -> Result<()> {
    let grows = vec.capacity() < len;
    vec.try_reserve_exact(len.saturating_sub(vec.len())).map_err(|_| {
        let bytes = Bytes(len as u128 * size_of::<T>() as u128);
        error!(OutOfMemory, "the host has no room for {bytes}; read the data in pieces")
    })?;
    if grows {
        advise_huge_pages(vec.as_mut_ptr().cast(), len * size_of::<T>());
    }
    Ok(())
}

/// First touches of small pages cost more than the download that fills them.
#[cfg(target_os = "linux")]
fn advise_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    if bytes >= 4 * HUGE_PAGE {
        let skipped = start.align_offset(HUGE_PAGE).min(bytes);
        let whole_pages = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within the caller's allocation, and this advice changes no data.
        unsafe {
            libc::madvise(start.wrapping_add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE)
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages(_start: *mut u8, _bytes: usize) {}

/// Copies without first reading the destination into the cache, which a large copy would evict.
///
/// # Safety
/// As [`std::ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
pub(super) unsafe fn copy_past_cache(from: *const u8, to: *mut u8, bytes: usize) {
    use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};

    const CACHE_LINE: usize = 64;
    let head = to.align_offset(CACHE_LINE).min(bytes);
    let tail = head + (bytes - head) / CACHE_LINE * CACHE_LINE;
    // SAFETY: the three parts tile the caller's range, the streamed part is aligned, every x86-64
    // has SSE2, and the fence orders the streamed stores before anything that follows.
    unsafe {
        from.copy_to_nonoverlapping(to, head);
        let (source, target) = (from.add(head).cast::<__m128i>(), to.add(head).cast::<__m128i>());
        for index in 0..(tail - head) / size_of::<__m128i>() {
            _mm_stream_si128(target.add(index), _mm_loadu_si128(source.add(index)));
        }
        _mm_sfence();
        from.add(tail).copy_to_nonoverlapping(to.add(tail), bytes - tail);
    }
}

/// # Safety
/// As [`std::ptr::copy_nonoverlapping`].
#[cfg(not(target_arch = "x86_64"))]
pub(super) unsafe fn copy_past_cache(from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: passed on to the caller.
    unsafe { from.copy_to_nonoverlapping(to, bytes) }
}
