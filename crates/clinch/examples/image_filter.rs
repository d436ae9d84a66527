//! Blurs an image and writes it as a PNG: to the path given, or else to the temporary folder.

use std::error::Error;
use std::fs::File;
use std::path::{Path, PathBuf};

use clinch::pixel::{Rgba, Unorm8};
use clinch::{Addressing, Coordinates, Device, Filter, Image2d, Sampler};

clinch::kernels!(mod filter = "examples/kernels/filter.cl");

const WIDTH: usize = 192;
const HEIGHT: usize = 128;
const RADIUS: i32 = 2;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let filter = filter::load_checked(&device)?;

    let pixels: Vec<_> = (0..WIDTH * HEIGHT).map(|i| Rgba(pattern(i, 0, 0).map(Unorm8))).collect();
    let input = Image2d::from_slice(&device, [WIDTH, HEIGHT], &pixels)?;
    let mut output = Image2d::<Rgba<Unorm8>>::zeroed(&device, input.size())?;
    let sampler =
        Sampler::new(&device, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;
    filter.blur(output.size(), &input, &sampler, RADIUS, &mut output)?;
    let blurred = output.to_vec()?;

    for (i, Rgba(channels)) in blurred.iter().enumerate() {
        for (channel, Unorm8(value)) in channels.iter().enumerate() {
            assert!((f32::from(*value) - host_blur(i, channel)).abs() < 1.0);
        }
    }
    let path = std::env::args_os().nth(1);
    let path = path.map_or_else(|| std::env::temp_dir().join("clinch-blurred.png"), PathBuf::from);
    write_png(&path, &blurred)?;
    println!("{}: blurred {WIDTH} x {HEIGHT} pixels into {}", device.info().name(), path.display());
    Ok(())
}

/// The pixel `dx` and `dy` away from the `i`th of a chequerboard over a gradient.
fn pattern(i: usize, dx: i32, dy: i32) -> [u8; 4] {
    let x = (i % WIDTH).saturating_add_signed(dx as isize).min(WIDTH - 1);
    let y = (i / WIDTH).saturating_add_signed(dy as isize).min(HEIGHT - 1);
    match (x / 16 + y / 16) % 2 {
        0 => [x as u8, 2 * y as u8, 160, 255],
        _ => [255; 4],
    }
}

fn host_blur(i: usize, channel: usize) -> f32 {
    let row = |dy| (-RADIUS..=RADIUS).map(move |dx| f32::from(pattern(i, dx, dy)[channel]));
    (-RADIUS..=RADIUS).flat_map(row).sum::<f32>() / (2 * RADIUS + 1).pow(2) as f32
}

fn write_png(path: &Path, pixels: &[Rgba<Unorm8>]) -> Result<(), Box<dyn Error>> {
    let mut encoder = png::Encoder::new(File::create(path)?, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(clinch::bytemuck::cast_slice(pixels))?;
    Ok(writer.finish()?)
}
