//! Energies and virials against the double loop.

use clinch_md::potential::{Pair, Potential};
use clinch_md::ranks::Alone;
use clinch_md::simulation::{self, Precision, Settings, Totals};
use clinch_md::system::System;

use crate::direct::Model;
use crate::support::{assert_near, device, finest, gas, precisions};

fn totals(system: &System, potential: &Potential, settings: Settings) -> Totals {
    simulation::start(&device(), &Alone, system, potential, settings).unwrap().totals()
}

#[track_caller]
fn check(system: &System, model: &Model, (settings, tolerance): (Settings, f64)) {
    let (found, expected) = (totals(system, &model.potential(), settings), model.sums(system));
    assert_near(found.potential, expected.energy, tolerance);
    assert_near(found.virial, expected.virial, tolerance);
}

#[test]
fn any_count_of_atoms() {
    for count in [0, 1, 2, 5, 33, 128, 129, 257] {
        let side = (count as f64 / 0.4).cbrt().max(5.0);
        check(&gas([side; 3], count, 1, 1.0), &Model::plain(2.5), finest());
    }
}

#[test]
fn any_shape_of_box_up_to_a_cutoff_of_half_a_side() {
    for sides in [[5.0, 5.0, 19.0], [19.0, 5.0, 5.5], [6.0, 15.0, 5.0], [8.5, 5.7, 11.3]] {
        check(&gas(sides, 150, 1, 1.0), &Model::plain(2.5), finest());
    }
}

#[test]
fn mixtures_in_each_precision() {
    for precision in precisions() {
        check(&gas([6.0, 7.0, 9.0], 150, 3, 1.0), &Model::mixture(), precision);
    }
}

#[test]
fn atoms_outside_the_box_and_on_its_faces() {
    let mut system = gas([7.0; 3], 100, 1, 1.0);
    let origin = system.atoms[0].position;
    for atom in &mut system.atoms {
        let images = f64::from(atom.id % 7) * 100.0 - 300.0;
        atom.position = [0, 1, 2].map(|axis| atom.position[axis] - origin[axis] + images * 7.0);
    }
    system.atoms[0].position = [-1e-20, 7.0, 7.0 - 1e-15];
    check(&system, &Model::plain(3.5), finest());
}

#[test]
fn a_drop_on_the_corner_of_a_vast_box() {
    let mut system = gas([5.0; 3], 60, 1, 1.0);
    for atom in &mut system.atoms {
        atom.position = atom.position.map(|at| at - 2.5);
    }
    let (settings, tolerance) = finest();
    // As far out as the precision still places an atom to within the tolerance.
    system.sides = [if tolerance < 1e-6 { 1e7 } else { 100.0 }; 3];
    check(&system, &Model::plain(2.5), (Settings { skin: 0.0, ..settings }, tolerance.max(1e-6)));
}

#[test]
fn a_pair_counts_inside_the_cutoff_and_not_on_it() {
    let energy = |distance: f64| {
        let mut system = System::new([8.0; 3]);
        let kind = system.kind("Ar");
        system.add(kind, [1.0; 3]);
        system.add(kind, [1.0, 1.0, 1.0 - distance]);
        totals(&system, &Model::plain(2.0).potential(), Settings { skin: 0.0, ..finest().0 })
            .potential
    };
    assert_eq!(energy(2.0), 0.0);
    assert_near(energy(2.0 - finest().1 / 100.0), -63.0 / 1024.0, finest().1);
}

#[test]
fn what_the_device_would_get_wrong_or_cannot_hold_is_refused() {
    let refusal = |side: f64, sigma: f64, kinds: usize| {
        let pair = Pair { epsilon: 1.0, sigma, cutoff: 3.0 * sigma };
        let potential = Potential::new(&vec![pair; kinds], false);
        let settings = Settings { precision: Precision::Single, skin: 0.0, ..finest().0 };
        let system = System::new([side * sigma; 3]);
        simulation::start(&device(), &Alone, &system, &potential, settings)
            .err()
            .unwrap()
            .to_string()
    };
    assert_eq!(
        refusal(1e7, 1.0, 1),
        "in a box 10000000.0 long this precision cannot place an atom to 0.001 of the sigma 1.0; \
         use a smaller box, or --precision double"
    );
    assert!(refusal(8.0, 1e-4, 1).starts_with("epsilon times sigma^12 is too small"));
    let kinds = (device().info().max_constant_size() / 32).isqrt() as usize + 1;
    // Some devices state all their memory as the limit.
    if kinds <= 1000 {
        assert!(refusal(8.0, 1.0, kinds).starts_with(&format!("there are {kinds} kinds of atom")));
    }
}

#[test]
fn unlike_kinds_mix_by_lorentz_berthelot() {
    let kind = |epsilon, sigma| Pair { epsilon, sigma, cutoff: 3.0 };
    let potential = Potential::new(&[kind(1.0, 1.0), kind(2.0, 0.5), kind(8.0, 1.5)], false);
    let mut system = System::new([8.0; 3]);
    system.add(1, [0.0; 3]);
    system.add(2, [2f64.powf(1.0 / 6.0), 0.0, 0.0]);
    let (settings, tolerance) = finest();
    assert_near(totals(&system, &potential, settings).potential, -4.0, tolerance);
}
