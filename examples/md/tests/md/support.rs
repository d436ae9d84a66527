use std::path::{Path, PathBuf};
use std::process::Command;

use clinch::Device;
use clinch_md::simulation::{Precision, Settings};
use clinch_md::system::{Atom, System};
use serde_json::Value;

use crate::direct::separation;

pub fn device() -> Device {
    test_support::save_drivers();
    Device::best().unwrap()
}

/// The usual settings in each precision that the device has, the finest first, with the error to allow.
pub fn precisions() -> impl Iterator<Item = (Settings, f64)> {
    let all = [(Precision::Double, 1e-10), (Precision::Single, 1e-3)];
    let usual = |precision| Settings {
        precision,
        timestep: 0.005,
        skin: 0.3,
        rebuild_every: None,
        #[cfg(feature = "unchecked")]
        unchecked: false,
    };
    let lacking =
        usize::from(test_support::skips(!device().info().has_fp64(), "the device has no `double`"));
    all.into_iter().skip(lacking).map(move |(precision, tolerance)| (usual(precision), tolerance))
}

pub fn finest() -> (Settings, f64) {
    precisions().next().unwrap()
}

/// `count` atoms at random, no two nearer than 0.95. Kind k has mass k + 1.
pub fn gas(sides: [f64; 3], count: usize, kinds: usize, temperature: f64) -> System {
    let mut random = fastrand::Rng::with_seed(count as u64);
    let mut system = System::new(sides);
    let kinds: Vec<u32> = (0..kinds).map(|kind| system.kind(&format!("K{kind}"))).collect();
    while system.atoms.len() < count {
        let position = sides.map(|side| side * random.f64());
        if system.atoms.iter().all(|atom| separation(atom.position, position, sides).1 > 0.95) {
            let kind = kinds[random.usize(..kinds.len())];
            system.add(kind, position).mass += f64::from(kind);
        }
    }
    system.heat(temperature, 7);
    system
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    let error = (found - expected).abs() / expected.abs().max(1.0);
    assert!(error <= tolerance, "{found} is {error:e} from {expected}");
}

#[track_caller]
pub fn assert_same_atoms(found: &[Atom], expected: &System, tolerance: f64) {
    assert_eq!(found.len(), expected.atoms.len());
    for (found, atom) in found.iter().zip(&expected.atoms) {
        assert_eq!((found.id, found.kind), (atom.id, atom.kind));
        assert_near(found.mass, atom.mass, tolerance);
        assert_near(separation(found.position, atom.position, expected.sides).1, 0.0, tolerance);
        for axis in 0..3 {
            assert_near(found.velocity[axis], atom.velocity[axis], 10.0 * tolerance);
        }
    }
}

/// The command: where cargo built it, or else beside this test.
pub fn program() -> PathBuf {
    match Path::new(env!("CARGO_BIN_EXE_clinch-md")) {
        built if built.exists() => built.to_owned(),
        _ => std::env::current_exe().unwrap().with_file_name("clinch-md"),
    }
}

/// Runs a command that must succeed, and returns what it printed.
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn json(command: &mut Command) -> Value {
    serde_json::from_str(&stdout(command.arg("--json"))).unwrap()
}

/// One column of a run's table.
pub fn column(run: &Value, name: &str) -> Vec<f64> {
    run["rows"].as_array().unwrap().iter().map(|row| row[name].as_f64().unwrap()).collect()
}
