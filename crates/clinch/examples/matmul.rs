//! Multiplies matrices of any size in tiles of local memory. The tile's size is chosen at load, and
//! the kernel's contract follows it.

use clinch::{Buffer, BuildOptions, Device, Launch};

clinch::kernels!(mod matmul = "examples/kernels/matmul.cl");

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let tile = 8;
    let options = BuildOptions::new().define("TILE", tile);
    let matmul = matmul::load_checked_with(&device, &options)?;

    // Small whole numbers, so that every sum is exact.
    let (m, k, n) = (75, 50, 61);
    let random = |len| Vec::from_iter((0..len).map(|_| f32::from(fastrand::i8(..))));
    let (a, b) = (random(m * k), random(k * n));

    let a_buffer = Buffer::from_slice(&device, &a)?;
    let b_buffer = Buffer::from_slice(&device, &b)?;
    let mut c = Buffer::zeroed(&device, m * n)?;
    let launch = Launch::covering([n, m], [tile, tile]);
    matmul.multiply(launch, &a_buffer, &b_buffer, &mut c, m as u32, k as u32, n as u32)?;

    for (index, found) in c.to_vec()?.into_iter().enumerate() {
        let (row, column) = (index / n, index % n);
        let expected: f32 = (0..k).map(|i| a[row * k + i] * b[i * n + column]).sum();
        assert_eq!(found, expected, "row {row}, column {column}");
    }
    let name = device.info().name();
    println!("{name}: multiplied {m}x{k} by {k}x{n} in tiles of {tile}x{tile}");
    Ok(())
}
