//! Files as editors save them.

use clinch::{Buffer, Program, Result};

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

#[test]
fn a_unicode_space_is_a_space_except_in_a_string() -> Result<()> {
    let source = "#define~TWO~2\nkernel~void~k(global~int*~p)~{\n~~p[0]~=~TWO~*~sizeof(\"~\");~}";
    let device = device();
    for space in ["\u{a0}", "\u{2003}", "\u{3000}"] {
        // SAFETY: the kernel writes the one element that it is given.
        let program = unsafe { Program::build(&device, &source.replace('~', space)) }?;
        let mut size = Buffer::<i32>::zeroed(&device, 1)?;
        program.kernel("k")?.launch(1, &mut size)?;
        assert_eq!(size.to_vec()?, [2 * (space.len() as i32 + 1)]);
    }
    Ok(())
}
