//! Mistakes that are caught with no annotation.

use clinch::{Launch, Local, Program, Result};

use crate::{DEVICE, KERNELS, kernels, ones, refusal};

#[test]
fn a_buffer_shorter_than_the_global_size() -> Result<()> {
    let mut result = ones::<f32>(4);
    let error = KERNELS.subtract(4, &ones(3), 100, &mut result).unwrap_err();
    assert_eq!(
        error.to_string(),
        "\
cannot launch `subtract`: `src` has 3 elements but needs 4: work-item 3 would access `src[3]` (inferred: \
`len(src) >= global_size(0)`). Pass a buffer of at least 4 elements, or launch fewer work-items
 --> tests/contracts/kernels.cl:7:17
  |
7 |     result[i] = src[i] - value;
  |                 ^^^^^^"
    );
    assert_eq!(result.to_vec()?, [1.0; 4], "nothing ran");

    KERNELS.subtract(4, &ones(4), 100, &mut result)?;
    assert_eq!(result.to_vec()?, [-99.0; 4]);
    Ok(())
}

#[test]
fn offsets_and_views_count() -> Result<()> {
    let (src, mut result) = (ones::<i32>(8), ones::<f32>(6));
    assert_eq!(
        refusal(KERNELS.subtract(Launch::new(4).offset(3), &src, 1, &mut result)),
        "cannot launch `subtract`: `result` has 6 elements but needs 7: work-item 6 would access \
         `result[6]` (inferred: `len(result) >= global_size(0)`, with global_offset(0) = 3). \
         Pass a buffer of at least 7 elements, or launch fewer work-items"
    );
    let short = refusal(KERNELS.subtract(4, &src.slice(5..)?, 1, &mut result));
    assert!(short.contains("`src` has 3 elements but needs 4"), "{short}");

    KERNELS.subtract(Launch::new(4).offset(2), &src, 1, &mut result)?;
    assert_eq!(result.to_vec()?, [1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_guarded_kernel_needs_only_what_its_guard_lets_through() -> Result<()> {
    let (launch, mut out) = (Launch::covering(5, 4), ones::<i32>(5));
    assert_eq!(
        refusal(KERNELS.number(launch, &mut out, 6)),
        "cannot launch `number`: `out` has 5 elements but needs 6: work-item 5 would access `out[5]` \
         (inferred: `len(out) >= min(global_size(0), n)`, with n = 6). \
         Pass a buffer of at least 6 elements, or launch fewer work-items"
    );
    KERNELS.number(launch, &mut out, -1)?;
    assert_eq!(out.to_vec()?, [1; 5]);
    KERNELS.number(launch, &mut out, 5)?;
    assert_eq!(out.to_vec()?, [0, 1, 2, 3, 4]);
    Ok(())
}

#[test]
fn local_scratch_smaller_than_the_group() -> Result<()> {
    let (launch, x, mut partial) = (Launch::groups(8, 16), ones(128), ones::<i32>(8));
    assert_eq!(
        refusal(KERNELS.sums(launch, &x, &mut partial, Local::new(8))),
        "cannot launch `sums`: `scratch` has 8 elements but needs 16: work-item 15 would access \
         `scratch[15]` (inferred: `len(scratch) >= local_size(0)`). \
         Pass local memory of at least 16 elements, or use smaller work-groups"
    );
    KERNELS.sums(launch, &x, &mut partial, Local::new(16))?;
    assert_eq!(partial.to_vec()?, [16; 8]);
    Ok(())
}

#[test]
fn four_partial_sums_for_eight_groups() -> Result<()> {
    let (x, mut partial) = (ones(128), ones::<i32>(4));
    assert_eq!(
        refusal(KERNELS.sums(Launch::groups(8, 16), &x, &mut partial, Local::per_item())),
        "cannot launch `sums`: `partial` has 4 elements but needs 8: work-item 112 would access \
         `partial[7]` (inferred: `len(partial) >= num_groups(0)`). \
         Pass a buffer of at least 8 elements, or launch fewer work-groups"
    );
    KERNELS.sums(Launch::groups(4, 32), &x, &mut partial, Local::per_item())?;
    assert_eq!(partial.to_vec()?, [32; 4]);
    Ok(())
}

#[test]
fn a_program_built_at_run_time_has_the_same_checks() -> Result<()> {
    // SAFETY: as for `KERNELS`.
    let program = unsafe { Program::build(&DEVICE, include_str!("kernels.cl")) }?;
    let (sums, launch) = (program.kernel("sums")?, Launch::groups(8, 16));
    for (x_len, partial_len, scratch_len) in [(127, 8, 16), (128, 7, 16), (128, 8, 15)] {
        let (x, mut partial) = (ones::<i32>(x_len), ones::<i32>(partial_len));
        let scratch = || Local::<i32>::new(scratch_len);
        assert_eq!(
            refusal(sums.launch(launch, (&x, &mut partial, scratch()))),
            refusal(KERNELS.sums(launch, &x, &mut partial, scratch())),
        );
    }
    let mut partial = ones::<i32>(8);
    sums.launch(launch, (&ones::<i32>(128), &mut partial, Local::<i32>::new(16)))?;
    assert_eq!(partial.to_vec()?, [16; 8]);
    Ok(())
}

#[test]
fn a_field_of_a_bundle() -> Result<()> {
    let (ids, mut values) = (ones::<u32>(2), ones::<i32>(3));
    let mut lists = kernels::Lists { ids: ids.view(), values: values.view_mut(), n: 3, range: 3 };
    assert_eq!(
        refusal(KERNELS.mark(4, &mut lists)),
        "cannot launch `mark`: `lists.ids` has 2 elements but needs 3: work-item 2 would access \
         `lists.ids[2]` (inferred: `len(lists.ids) >= min(global_size(0), lists.n)`, with \
         lists.n = 3). Pass a buffer of at least 3 elements, or launch fewer work-items"
    );
    let short = refusal(KERNELS.clear(4, &mut lists));
    assert!(short.contains("`lists.values` has 3 elements but needs 4"), "{short}");

    KERNELS.clear(3, &mut lists)?;
    lists.n = 2;
    KERNELS.mark(4, &mut lists)?;
    assert_eq!(values.to_vec()?, [0, 1, 0]);
    Ok(())
}

#[test]
fn a_view_that_misses_the_alignment_of_a_cast() -> Result<()> {
    let mut p = clinch::Buffer::<f32>::zeroed(&DEVICE, 8)?;
    let error = KERNELS.fill_quads(1, &mut p.slice_mut(1..)?).unwrap_err().to_string();
    assert!(error.contains("float4") && error.contains("kernels.cl:46"), "{error}");
    KERNELS.fill_quads(1, &mut p.slice_mut(4..)?)?;
    assert_eq!(p.to_vec()?, [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
    Ok(())
}
