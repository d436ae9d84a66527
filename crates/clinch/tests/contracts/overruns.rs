//! Overruns that a test of the highest index alone would miss. No load lets them run.

use clinch::{Buffer, Kernel, Launch, Program, Result};

use crate::{DEVICE, ones, refusal};

/// The kernel as it is written, and checked.
fn both(body: &str) -> [Kernel; 2] {
    let source = format!(
        "kernel void k(global int* p, int n, uint m) {{
            int i = get_global_id(0), lid = get_local_id(0);
            {body}
        }}"
    );
    // SAFETY: each launch below is refused, or stays in bounds.
    let written = unsafe { Program::build(&DEVICE, &source) };
    let programs = [written, Program::build_checked(&DEVICE, &source)];
    programs.map(|program| program.unwrap().kernel("k").unwrap())
}

/// Four work-items in one group, with `n` and `m` both this number, and 6 elements.
fn launch(kernel: &Kernel, number: i64) -> Result<()> {
    kernel.launch(Launch::new(4).local(4), (&mut ones::<i32>(6), number as i32, number as u32))
}

#[test]
fn wrapping_huge_and_negative_indices_are_refused() {
    for (body, number, access) in [
        ("if (i < m - 1) p[2 * i] = 0;", 0, "work-item 3 would access `p[6]`"),
        ("for (uint j = 0; j < m - 2; j++) p[j] = 0;", 1, "would access `p[4294967294]`"),
        ("if ((uchar)(i + n) < 4) p[i + n] = 0;", 256, "would access `p[256]`"),
        ("p[(size_t)i * m] = 0;", 1 << 31, "would access `p[6442450944]`"),
        ("p[(ulong)m << 20] = 0;", 1 << 30, "would access `p[1125899906842624]`"),
        ("p[i + n] = 0;", -1, "work-item 0 would access `p[-1]`"),
        ("if (i + n < 6) *(p + i + n) = 0;", -2, "work-item 0 would access `p[-2]`"),
        ("p[i + m] = 0;", -1, "would access `p[4294967295]`"),
    ] {
        for kernel in both(body) {
            let refusal = refusal(launch(&kernel, number));
            assert!(refusal.contains(access), "{body}: {refusal}");
        }
    }
}

#[test]
fn a_guard_is_not_trusted_past_a_barrier_that_it_keeps_work_items_from() {
    for body in [
        "if (i >= n) return; barrier(CLK_LOCAL_MEM_FENCE); p[2 * i] = 0;",
        "if (lid < n) { barrier(CLK_GLOBAL_MEM_FENCE); p[2 * i] = 0; }",
    ] {
        for kernel in both(body) {
            let refusal = refusal(launch(&kernel, 3));
            assert!(refusal.contains("only part of its group reaches a barrier"), "{refusal}");
        }
    }
}

#[test]
fn groups_are_chosen_to_fit_the_kernels_own_arrays() -> Result<()> {
    let body = "local int tile[16]; tile[lid] = 3; barrier(CLK_LOCAL_MEM_FENCE);
                p[i] = tile[get_local_size(0) - 1 - lid] * get_local_size(0);";
    for kernel in both(body) {
        let mut p = Buffer::<i32>::zeroed(&DEVICE, 1024)?;
        let refusal = refusal(kernel.launch(Launch::new(1024).local(32), (&mut p, 0, 0_u32)));
        assert!(refusal.contains("`tile` has 16 elements but needs 32"), "{refusal}");
        kernel.launch(1024, (&mut p, 0, 0_u32))?;
        assert_eq!(p.to_vec()?, [3 * 16; 1024]);
    }
    Ok(())
}
