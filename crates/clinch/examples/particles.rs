//! Shares a struct with `float3` fields between host and device. The Rust struct is generated, so
//! its padding is right.

use clinch::types::Float3;
use clinch::{Buffer, Device};
use motion::{GRAVITY, Particle};

clinch::kernels!(mod motion = "examples/kernels/particles.cl");

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let motion = motion::load_checked(&device)?;

    let thrown_up =
        |id| Particle { id, velocity: Float3::new(0.0, 0.0, id as f32), ..Default::default() };
    let start: Vec<Particle> = (0..1000).map(thrown_up).collect();
    let mut particles = Buffer::from_slice(&device, &start)?;
    let (wind, dt) = (Float3::new(2.0, 0.0, 0.0), 0.5);
    motion.advance(particles.len(), &mut particles, wind, dt)?;

    let end = particles.to_vec()?;
    for (id, particle) in (0..).zip(&end) {
        let speed = id as f32;
        assert_eq!(particle.id, id);
        assert_eq!(particle.position.to_array(), [1.0, 0.0, speed * dt]);
        assert_eq!(particle.velocity[2], speed + GRAVITY * dt);
    }
    println!("{}: moved {} particles, such as {:?}", device.info().name(), end.len(), end[10]);
    Ok(())
}
