//! Contracts in comments, and given from Rust.

use clinch::{Buffer, BuildOptions, Program, Result};

use crate::{DEVICE, KERNELS, kernels, ones, refusal};

#[test]
fn a_failure_shows_the_contract_its_line_and_the_values() -> Result<()> {
    let mut out = ones::<i32>(3);
    assert_eq!(
        KERNELS.row_sums(3, &ones(11), &mut out).unwrap_err().to_string(),
        "\
cannot launch `row_sums`: `table` has 11 elements but needs 12 (contract: `len(table) >= global_size * WIDTH`, \
with global_size = 3, WIDTH = 4). Pass a buffer of at least 12 elements
  --> tests/contracts/kernels.cl:26:13
   |
26 | /// @clinch len(table) >= global_size * WIDTH
   |             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^"
    );
    KERNELS.row_sums(3, &ones(12), &mut out)?;
    assert_eq!(out.to_vec()?, [4; 3]);
    Ok(())
}

#[test]
fn load_with_changes_macros_and_adds_contracts() -> Result<()> {
    let options =
        BuildOptions::new().define("WIDTH", 2).contract("row_sums", "len(out) == global_size");
    // SAFETY: as for `KERNELS`.
    let narrow = unsafe { kernels::load_with(&DEVICE, &options) }?;
    let mut out = ones::<i32>(3);
    assert_eq!(
        refusal(narrow.row_sums(3, &ones(5), &mut out)),
        "cannot launch `row_sums`: `table` has 5 elements but needs 6 (contract: `len(table) >= \
         global_size * WIDTH`, with global_size = 3, WIDTH = 2). Pass a buffer of at least 6 elements"
    );
    assert_eq!(
        narrow.row_sums(2, &ones(6), &mut out).unwrap_err().to_string(),
        "cannot launch `row_sums`: `out` has 3 elements but needs exactly 2 (contract: `len(out) == \
         global_size`, with global_size = 2). Pass a buffer of exactly 2 elements"
    );
    narrow.row_sums(3, &ones(6), &mut out)?;
    assert_eq!(out.to_vec()?, [2; 3]);
    Ok(())
}

#[test]
fn a_contract_names_the_fields_of_a_bundle() -> Result<()> {
    let (ids, mut values) = (ones::<u32>(1), Buffer::<i32>::zeroed(&DEVICE, 3)?);
    let mut lists = kernels::Lists { ids: ids.view(), values: values.view_mut(), n: 1, range: 4 };
    assert_eq!(
        refusal(KERNELS.mark(1, &mut lists)),
        "cannot launch `mark`: `lists.values` has 3 elements but needs 4 (contract: `len(lists.values) \
         >= lists.range`, with lists.range = 4). Pass a buffer of at least 4 elements"
    );
    lists.range = 3;
    KERNELS.mark(1, &mut lists)?;
    assert_eq!(values.to_vec()?, [0, 1, 0]);
    Ok(())
}

#[test]
fn a_program_checks_its_contracts_and_chooses_a_local_size_for_them() -> Result<()> {
    let source = "
        // @clinch local_size == 4
        kernel void size(global int* out, int step) { out[0] = get_local_size(0) * step; }";
    let options = BuildOptions::new().contract("size", "aligned(out, 8), step > 0");
    // SAFETY: clinch checks that `out` has an element.
    let size = unsafe { Program::build_with(&DEVICE, source, &options) }?.kernel("size")?;
    let mut out = ones::<i32>(3);
    assert_eq!(
        refusal(size.launch(4, (&mut out, 0))),
        "cannot launch `size`: the contract `step > 0` does not hold, with step = 0. \
         Change the arguments or the launch so that it does"
    );
    assert_eq!(
        refusal(size.launch(4, (&mut out.slice_mut(1..)?, 1))),
        "cannot launch `size`: `out` starts 4 bytes into its buffer but must be aligned to 8 \
         (contract: `aligned(out, 8)`). Start the view at a multiple of 8 bytes"
    );
    size.launch(64, (&mut out.slice_mut(2..)?, 10))?;
    assert_eq!(out.to_vec()?, [1, 1, 40]);
    Ok(())
}

#[test]
fn an_unknown_name_fails_the_build() {
    let load = |kernel, contract| {
        let options = BuildOptions::new().contract(kernel, contract);
        // SAFETY: nothing is launched.
        unsafe { kernels::load_with(&DEVICE, &options) }.unwrap_err().to_string()
    };
    let error = load("row_sums", "len(tabel) > 0");
    assert!(
        error.contains("`tabel` is not known") && error.contains("did you mean `table`?"),
        "{error}"
    );
    let error = load("rowsums", "len(table) > 0");
    assert!(
        error.contains("which is not a kernel") && error.contains("did you mean `row_sums`?"),
        "{error}"
    );
}
