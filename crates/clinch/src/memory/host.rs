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

/// Copies a chunk of a transfer. With `PAST_CACHE`, the destination is not read into the cache first.
///
/// # Safety
/// As [`std::ptr::copy_nonoverlapping`].
#[cfg(target_arch = "x86_64")]
pub(super) unsafe fn copy_chunk<const PAST_CACHE: bool>(
    from: *const u8,
    to: *mut u8,
    bytes: usize,
) {
    const CACHE_LINE: usize = 64;
    const PAGE: usize = 4096;
    /// A processor reads ahead only within a page, so several are copied side by side.
    const BLOCK: usize = 4 * PAGE;
    let head = to.align_offset(CACHE_LINE).min(bytes);
    let tail = head + (bytes - head) / BLOCK * BLOCK;
    // SAFETY: the three parts tile the caller's range, the middle part is aligned, a prefetch may
    // name any address, every x86-64 has SSE2, and the fence orders the streamed stores before
    // anything that follows.
    unsafe {
        from.copy_to_nonoverlapping(to, head);
        for block in (head..tail).step_by(BLOCK) {
            // Intrinsics are not inlined in a user's debug build, where they are 30 times as slow.
            std::arch::asm!(
                "2:",
                ".irp page, 0, 1, 2, 3",
                "prefetcht0 [{from} + {at} + \\page * {PAGE} + 4 * {LINE}]",
                ".irp part, 0, 16, 32, 48",
                "movdqu {data}, [{from} + {at} + \\page * {PAGE} + \\part]",
                ".if {PAST_CACHE}",
                "movntdq [{to} + {at} + \\page * {PAGE} + \\part], {data}",
                ".else",
                "movdqa [{to} + {at} + \\page * {PAGE} + \\part], {data}",
                ".endif",
                ".endr",
                ".endr",
                "add {at}, {LINE}",
                "cmp {at}, {PAGE}",
                "jne 2b",
                from = in(reg) from.add(block),
                to = in(reg) to.add(block),
                at = inout(reg) 0u64 => _,
                data = out(xmm_reg) _,
                PAGE = const PAGE,
                LINE = const CACHE_LINE,
                PAST_CACHE = const PAST_CACHE as u8,
                options(nostack),
            );
        }
        std::arch::x86_64::_mm_sfence();
        from.add(tail).copy_to_nonoverlapping(to.add(tail), bytes - tail);
    }
}

/// # Safety
/// As [`std::ptr::copy_nonoverlapping`].
#[cfg(not(target_arch = "x86_64"))]
pub(super) unsafe fn copy_chunk<const PAST_CACHE: bool>(
    from: *const u8,
    to: *mut u8,
    bytes: usize,
) {
    // SAFETY: passed on to the caller.
    unsafe { from.copy_to_nonoverlapping(to, bytes) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_chunks_copy_moves_its_range_and_no_more() {
        let mut random = fastrand::Rng::with_seed(4);
        let source = Vec::from_iter((0..70_000).map(|_| random.u8(1..)));
        for bytes in [0, 1, 63, 16_383, 16_384, 16_385, 16_447, 49_152, 69_001] {
            for copy in [super::copy_chunk::<false>, super::copy_chunk::<true>] {
                for start in 0..65 {
                    let (from, mut target) = (&source[start % 7..][..bytes], vec![0; bytes + 130]);
                    // SAFETY: both ranges hold `bytes`, in different vectors.
                    unsafe { copy(from.as_ptr(), target[start..].as_mut_ptr(), bytes) };
                    assert!(target == [&vec![0; start], from, &vec![0; 130 - start]].concat());
                }
            }
        }
    }
}
