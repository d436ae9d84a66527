//! What is refused, and with which words.

use clinch::pixel::{Bgra, Rgba, Unorm8};
use clinch::types::Float4;
use clinch::{Addressing, Buffer, Coordinates, Filter, Image1dArray, Image2d, Result, Sampler};

use crate::support::assert_refused;
use crate::{device, load};

#[test]
fn an_accessor_must_suit_the_pixels() -> Result<()> {
    let (device, kernels) = load()?;
    let mut integers = Image2d::from_slice(&device, [1, 1], &[Rgba([255u8; 4])])?;
    let fractions = Image2d::from_slice(&device, [1, 1], &[Rgba([Unorm8(255); 4])])?;
    let mut out = Buffer::zeroed(&device, 1)?;

    let words =
        ["as_floats", "`image`", "Rgba<u8>", "`read_imagef`", "`read_imageui`", "images.cl"];
    assert_refused(kernels.as_floats(1, &integers, &mut out), &words);
    assert_refused(kernels.as_ref().kernel("as_floats")?.launch(1, (&integers, &mut out)), &words);
    assert_refused(kernels.paint(1, &mut integers, Float4::default()), &["`write_imagef`"]);
    let mut signed = Image2d::<Rgba<i8>>::zeroed(&device, [1, 1])?;
    assert_refused(kernels.plane(1, &integers, &mut signed), &["`from`", "`read_imagei`"]);

    kernels.as_floats(1, &fractions, &mut out)?;
    assert_eq!(out.to_vec()?, [Float4::splat(1.0)]);
    Ok(())
}

#[test]
fn program_checks_an_images_kind_and_access() -> Result<()> {
    let (device, kernels) = load()?;
    let paint = kernels.as_ref().kernel("paint")?;
    let mut plane = Image2d::<Rgba<f32>>::zeroed(&device, [1, 1])?;
    let mut lines = Image1dArray::<Rgba<f32>>::zeroed(&device, [1, 1])?;
    let (mut buffer, white) = (Buffer::<f32>::zeroed(&device, 4)?, Float4::splat(1.0));

    assert_refused(paint.launch(1, (&mut lines, white)), &["`Image1dArray`", "`Image2d`"]);
    assert_refused(paint.launch(1, (&plane, white)), &["`image`", "`&mut`"]);
    assert_refused(paint.launch(1, (&mut buffer, white)), &["`image`", "image2d_t"]);

    paint.launch(1, (&mut plane, white))?;
    assert_eq!(plane.to_vec()?, [Rgba([1.0; 4])]);
    Ok(())
}

#[test]
fn a_missing_format_lists_those_that_the_device_has() {
    // OpenCL defines this order only for channels of 8 bits.
    let made = Image2d::<Bgra<f32>>::zeroed(&device(), [1, 1]);
    assert_refused(made, &[device().info().name(), "`Bgra<f32>`", "`Rgba<f32>`", "`Rgba<Unorm8>`"]);
}

#[test]
fn sizes_and_regions_must_fit() -> Result<()> {
    let (device, pixel) = (device(), Rgba([7u8; 4]));
    for size in [[0, 1], [1, usize::MAX]] {
        assert_refused(Image2d::<Rgba<u8>>::zeroed(&device, size), &["from 1 up to"]);
    }
    assert_refused(Image2d::from_slice(&device, [2, 2], &[pixel; 3]), &["4 pixels", "has 3"]);

    let mut image = Image2d::from_slice(&device, [2, 2], &[pixel; 4])?;
    let mut host = [Rgba([0; 4]); 2];
    assert_refused(image.write_region([1, 0], [2, 1], &host), &["out of bounds", "[2, 2]"]);
    assert_refused(image.read_region([0, usize::MAX], [1, 2], &mut host), &["out of bounds"]);
    assert_refused(image.read_region([0, 0], [2, 2], &mut host), &["4 pixels", "has 2"]);
    assert_eq!(image.to_vec()?, [pixel; 4]);
    Ok(())
}

#[test]
fn repeating_needs_normalized_coordinates() {
    let made = Sampler::new(&device(), Coordinates::Pixels, Addressing::Repeat, Filter::Nearest);
    assert_refused(made, &["Coordinates::Normalized"]);
}
