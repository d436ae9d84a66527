//! Samplers as kernel arguments.

use clinch::Addressing::{ClampToBorder, ClampToEdge, MirroredRepeat, Repeat};
use clinch::Coordinates::{Normalized, Pixels};
use clinch::Filter::{Linear, Nearest};
use clinch::pixel::Rgba;
use clinch::{Buffer, Image2d, Result, Sampler};

use crate::device;
use crate::support::assert_refused;

clinch::kernels!(mod generated = "tests/images/sample.cl");

#[test]
fn each_setting_changes_what_is_read() -> Result<()> {
    let device = device();
    // SAFETY: `points` is indexed by global id, and no sampler here reads outside the image.
    let kernels = unsafe { generated::load(&device) }?;
    let image = Image2d::from_slice(&device, [4, 1], &[1f32, 2.0, 4.0, 8.0].map(|x| Rgba([x; 4])))?;
    #[rustfmt::skip]
    let cases = [
        (Pixels, ClampToEdge, Nearest, [-3.0, 1.5, 9.0], [1.0, 2.0, 8.0]),
        (Pixels, ClampToBorder, Nearest, [-3.0, 1.5, 9.0], [0.0, 2.0, 0.0]),
        (Pixels, ClampToEdge, Linear, [1.0, 1.5, 3.0], [1.5, 2.0, 6.0]),
        (Normalized, ClampToEdge, Nearest, [0.1, 0.6, 1.1], [1.0, 4.0, 8.0]),
        (Normalized, Repeat, Nearest, [-0.1, 0.6, 1.1], [8.0, 4.0, 1.0]),
        (Normalized, MirroredRepeat, Nearest, [-0.1, 0.6, 1.4], [1.0, 4.0, 4.0]),
    ];
    for (coordinates, addressing, filter, points, expected) in cases {
        let sampler = Sampler::new(&device, coordinates, addressing, filter)?;
        let mut typed = Buffer::from_slice(&device, &points)?;
        let mut dynamic = Buffer::from_slice(&device, &points)?;
        kernels.sample(3, &image, &sampler, &mut typed)?;
        kernels.as_ref().kernel("sample")?.launch(3, (&image, &sampler, &mut dynamic))?;
        assert_eq!(typed.to_vec()?, expected, "{coordinates:?}, {addressing:?}, {filter:?}");
        assert_eq!(dynamic.to_vec()?, expected);
    }

    let mut points = Buffer::<f32>::zeroed(&device, 1)?;
    let number = kernels.as_ref().kernel("sample")?.launch(1, (&image, 0u64, &mut points));
    assert_refused(number, &["`sampler`", "sampler_t"]);
    Ok(())
}

#[test]
fn a_sampler_may_be_dropped_before_its_launch_runs() -> Result<()> {
    let device = device();
    // SAFETY: `points` is indexed by global id, and the sampler clamps.
    let kernels = unsafe { generated::load(&device) }?;
    let image = Image2d::from_slice(&device, [2, 1], &[Rgba([0f32; 4]), Rgba([10.0; 4])])?;
    let mut points = Buffer::from_slice(&device, &[1.0])?;
    let is_simulated = device.info().platform() == "Oclgrind";
    let mut delay = Buffer::<u8>::zeroed(&device, if is_simulated { 1 } else { 16 << 20 })?;
    for _ in 0..5 {
        points.fill(1.0)?;
        (0..8).try_for_each(|byte| delay.fill(byte))?;
        let sampler = Sampler::new(&device, Pixels, ClampToEdge, Linear)?;
        kernels.sample(1, &image, &sampler, &mut points)?;
        drop(sampler);
        // One of these would take the place of a sampler that was freed.
        let others = (0..32).map(|_| Sampler::new(&device, Pixels, ClampToEdge, Nearest));
        let _others = others.collect::<Result<Vec<_>>>()?;
        assert_eq!(points.to_vec()?, [5.0]);
    }
    Ok(())
}
