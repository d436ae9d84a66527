//! Lists of different lengths, passed to a kernel as one argument.

use clinch::{Device, Ragged};

clinch::kernels!(mod lists = "examples/kernels/ragged.cl");

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let kernels = lists::load_checked(&device)?;

    let mut ragged = Ragged::from_rows(&device, [&[1, 2, 3][..], &[], &[10, 20], &[7]])?;
    let count = ragged.len();
    let (data, offsets) = ragged.views_mut();
    kernels.accumulate(count, &mut lists::Rows { data, offsets })?;

    let totals = ragged.to_vecs()?;
    assert_eq!(totals, [&[1, 3, 6][..], &[], &[10, 30], &[7]]);
    println!("running totals of each row: {totals:?}");
    Ok(())
}
