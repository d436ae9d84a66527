//! Files as editors save them.

use clinch::{Buffer, Result};

use crate::device;

clinch::kernels!(mod marked = "tests/bindings/kernels/saved as/é/bom crlf.cl");
clinch::kernels!(mod wide = "tests/bindings/kernels/saved as/é/utf16.cl");
clinch::kernels!(mod legacy = "tests/bindings/kernels/saved as/é/windows-1252 cr.cl");

#[test]
fn every_encoding_gives_the_same_kernel() -> Result<()> {
    assert_eq!([marked::STEP, wide::STEP, legacy::STEP], [5; 3]);
    let device = device();
    let mut data = Buffer::from_slice(&device, &[0, 100])?;
    // SAFETY: `add` indexes only by its global id, which is checked.
    unsafe {
        marked::load(&device)?.add(2, &mut data)?;
        wide::load(&device)?.add(2, &mut data)?;
        legacy::load(&device)?.add(2, &mut data)?;
    }
    assert_eq!(data.to_vec()?, [15, 115]);
    Ok(())
}
