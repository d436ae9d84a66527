//! Kernels that read and write each kind of image.

use clinch::half::f16;
use clinch::pixel::{Bgra, R, Rgba, Unorm8, Unorm16};
use clinch::types::{Float4, Int4, Uint4};
use clinch::{Buffer, Image1d, Image1dArray, Image2d, Image2dArray, Image3d, Pixel, Queue, Result};

use crate::load;

/// Distinct pixels for an image of this size, and the same with their coordinates added.
fn pixels([width, height, depth]: [i32; 3]) -> (Vec<Rgba<i32>>, Vec<Rgba<i32>>) {
    let pair = |i: i32| {
        let (x, y, z, n) = (i % width, i / width % height, i / width / height, 100 * i);
        (Rgba([n, n, n, -i]), Rgba([n + x, n + y, n + z, -i]))
    };
    (0..width * height * depth).map(pair).unzip()
}

macro_rules! through_both_interfaces {
    ($kernel:ident, $image:ident, $size:expr, $sides:expr) => {
        #[test]
        fn $kernel() -> Result<()> {
            let (device, kernels) = load()?;
            let (before, after) = pixels($sides);
            let from = $image::from_slice(&device, $size, &before)?;
            let mut to = $image::<Rgba<i32>>::zeroed(&device, $size)?;
            kernels.$kernel($size, &from, &mut to)?;
            assert_eq!(to.to_vec()?, after);

            let mut to = $image::<Rgba<i32>>::zeroed(&device, $size)?;
            kernels.as_ref().kernel(stringify!($kernel))?.launch($size, (&from, &mut to))?;
            assert_eq!(to.to_vec()?, after);
            Ok(())
        }
    };
}

through_both_interfaces!(line, Image1d, [7], [7, 1, 1]);
through_both_interfaces!(lines, Image1dArray, [7, 3], [7, 3, 1]);
through_both_interfaces!(plane, Image2d, [7, 3], [7, 3, 1]);
through_both_interfaces!(planes, Image2dArray, [7, 3, 2], [7, 3, 2]);

#[test]
fn volume() -> Result<()> {
    let (device, kernels) = load()?;
    let (before, after) = pixels([7, 3, 2]);
    let after: Vec<Int4> = after.iter().map(|pixel| pixel.0.into()).collect();
    let from = Image3d::from_slice(&device, [7, 3, 2], &before)?;
    let mut to = Buffer::zeroed(&device, after.len())?;
    kernels.volume(from.size(), &from, &mut to)?;
    assert_eq!(to.to_vec()?, after);

    to.fill(Int4::default())?;
    kernels.as_ref().kernel("volume")?.launch(from.size(), (&from, &mut to))?;
    assert_eq!(to.to_vec()?, after);
    Ok(())
}

#[test]
fn a_kernel_sees_each_format_as_its_type_says() -> Result<()> {
    fn seen<P: Pixel>(kernels: &crate::generated::Kernels, pixel: P) -> Result<[f32; 4]> {
        let device = crate::device();
        let mut out = Buffer::zeroed(&device, 1)?;
        kernels.as_floats(1, &Image2d::from_slice(&device, [1, 1], &[pixel])?, &mut out)?;
        Ok(out.get(0)?.to_array())
    }
    let (device, kernels) = load()?;
    let first = [1.0, 0.0, 0.0, 0.0];
    assert_eq!(seen(&kernels, Rgba([255, 0, 0, 0].map(Unorm8)))?, first);
    assert_eq!(seen(&kernels, Bgra([0, 0, 255, 0].map(Unorm8)))?, first);
    assert_eq!(seen(&kernels, Rgba([65_535, 0, 0, 0].map(Unorm16)))?, first);
    assert_eq!(seen(&kernels, Rgba(first.map(f16::from_f32)))?, first);
    assert_eq!(seen(&kernels, R(-2.5f32))?, [-2.5, 0.0, 0.0, 1.0]);

    let mut out = Buffer::zeroed(&device, 1)?;
    let image = Image2d::from_slice(&device, [1, 1], &[Rgba([1u8, 2, 3, 255])])?;
    kernels.as_unsigned(1, &image, &mut out)?;
    assert_eq!(out.get(0)?, Uint4::new(1, 2, 3, 255));
    Ok(())
}

#[test]
fn a_read_waits_for_a_write_on_another_queue() -> Result<()> {
    let (device, kernels) = load()?;
    let elsewhere = kernels.on(&Queue::new(&device)?);
    let mut image = Image2d::<Rgba<f32>>::zeroed(&device, [64, 64])?;
    for shade in [1.0, 2.0, 3.0] {
        elsewhere.paint(image.size(), &mut image, Float4::splat(shade))?;
        assert!(image.to_vec()?.iter().all(|&pixel| pixel == Rgba([shade; 4])));
    }
    Ok(())
}
