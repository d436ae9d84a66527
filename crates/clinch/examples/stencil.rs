//! Spreads heat from one edge of a plate. Two arrays take turns as input and output, and each
//! launch starts at an offset, so that it covers only the interior.

use std::mem;

use clinch::{Device, Launch, Memory};

clinch::kernels!(mod stencil = "examples/kernels/stencil.cl");

const WIDTH: usize = 67;
const HEIGHT: usize = 45;
const STEPS: usize = 101;
const RATE: f32 = 0.2;

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let stencil = stencil::load_checked(&device)?;

    let mut plate = vec![0.0; WIDTH * HEIGHT];
    plate[..WIDTH].fill(100.0);
    let mut now = Memory::from_slice(&device, &plate)?;
    let mut next = Memory::from_slice(&device, &plate)?;

    let interior = Launch::new([WIDTH - 2, HEIGHT - 2]).offset([1, 1]);
    for _ in 0..STEPS {
        stencil.diffuse(interior, &now, &mut next, WIDTH as u32, HEIGHT as u32, RATE)?;
        mem::swap(&mut now, &mut next);
        plate = diffuse_on_host(&plate);
    }

    let found = now.host()?;
    for (index, (found, expected)) in found.iter().zip(&plate).enumerate() {
        assert!((found - expected).abs() < 1e-3, "cell {index} is {found}, not {expected}");
    }
    println!(
        "{}: after {STEPS} steps, five cells from the hot edge it is {:.1} degrees",
        device.info().name(),
        found[5 * WIDTH + WIDTH / 2]
    );
    Ok(())
}

fn diffuse_on_host(now: &[f32]) -> Vec<f32> {
    let mut next = now.to_vec();
    for y in 1..HEIGHT - 1 {
        for i in y * WIDTH + 1..(y + 1) * WIDTH - 1 {
            let around = now[i - 1] + now[i + 1] + now[i - WIDTH] + now[i + WIDTH];
            next[i] += RATE * (around - 4.0 * now[i]);
        }
    }
    next
}
