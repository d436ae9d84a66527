//! Arrays of three lengths in one launch: `double4` atoms, a small `constant` table, and one partial
//! sum a work-group. Each length is checked against the contract in the kernel's comment.

use clinch::types::{Double4, Double8};
use clinch::{Buffer, Device, Launch, Local};

clinch::kernels!(mod trap = "examples/kernels/atoms.cl");

/// For each kind of atom, the trap's centre and then its stiffness.
const TRAPS: [Double8; trap::KINDS as usize] = [
    Double8::new(0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0),
    Double8::new(0.5, 0.5, 0.5, 0.0, 2.0, 3.0, 4.0, 0.0),
];

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let kernels = trap::load_checked(&device)?;

    let n = 10_007;
    let random_atom =
        |i| Double4::new(fastrand::f64(), fastrand::f64(), fastrand::f64(), (i % 2) as f64);
    let host_atoms: Vec<Double4> = (0..n).map(random_atom).collect();
    let atoms = Buffer::from_slice(&device, &host_atoms)?;
    let traps = Buffer::from_slice(&device, &TRAPS)?;

    let launch = Launch::covering(n, 64);
    let groups = launch.num_groups().expect("the launch has a local size");
    let mut partial = Buffer::<f64>::zeroed(&device, groups)?;
    kernels.energy(launch, &atoms, &traps, &mut partial, Local::per_item(), n as u32)?;
    let energy: f64 = partial.to_vec()?.iter().sum();

    let expected: f64 = host_atoms.iter().map(host_energy).sum();
    assert!((energy - expected).abs() < 1e-12 * expected);
    println!("{}: {n} atoms in {groups} groups have energy {energy:.3}", device.info().name());

    // One slot too few is refused before anything runs.
    let mut short = partial.slice_mut(1..)?;
    let refused = kernels.energy(launch, &atoms, &traps, &mut short, Local::per_item(), n as u32);
    println!("With one slot too few: {}", refused.expect_err("the contract is broken"));
    Ok(())
}

fn host_energy(atom: &Double4) -> f64 {
    let trap = TRAPS[atom[3] as usize];
    (0..3).map(|axis| 0.5 * trap[4 + axis] * (atom[axis] - trap[axis]).powi(2)).sum()
}
