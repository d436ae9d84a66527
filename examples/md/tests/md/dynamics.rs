//! Trajectories against velocity Verlet on the host.

use std::num::NonZeroU64;

use clinch_md::lattice;
use clinch_md::ranks::Alone;
use clinch_md::simulation::{self, Settings, Simulation, Thermostat};
use clinch_md::system::{System, squared};

use crate::direct::Model;
use crate::support::{assert_near, assert_same_atoms, device, finest, gas, precisions};

fn start(system: &System, model: &Model, settings: Settings) -> Box<dyn Simulation> {
    simulation::start(&device(), &Alone, system, &model.potential(), settings).unwrap()
}

/// Takes each run of steps on both sides, compares them after each, and returns the lists built.
fn follow(
    system: &mut System,
    model: &Model,
    (settings, tolerance): (Settings, f64),
    runs: &[u64],
) -> u64 {
    let mut simulation = start(system, model, settings);
    for &steps in runs {
        simulation.advance(steps, &|_| ()).unwrap();
        model.advance(system, settings.timestep, steps);
        assert_same_atoms(&simulation.atoms().unwrap(), system, tolerance);
        assert_near(simulation.totals().potential, model.sums(system).energy, tolerance);
    }
    simulation.list_builds()
}

#[test]
fn a_mixture_follows_the_host_however_the_steps_are_divided() {
    for precision in precisions() {
        let mut system = gas([5.0, 6.0, 7.0], 70, 3, 2.0);
        let builds = follow(&mut system, &Model::mixture(), precision, &[1, 0, 2, 37]);
        assert!((3..20).contains(&builds), "{builds} lists in 40 steps");
    }
}

#[test]
fn a_list_with_no_skin_is_rebuilt_every_step() {
    let (settings, tolerance) = finest();
    let precision = (Settings { skin: 0.0, ..settings }, tolerance);
    assert_eq!(follow(&mut gas([5.0; 3], 30, 1, 1.0), &Model::plain(2.5), precision, &[6]), 7);
}

#[test]
fn a_list_lasts_while_nothing_moves() {
    let mut crystal = lattice::fcc([2; 3], 0.8442, &[("Ar".into(), 1.0)], 1).unwrap();
    assert_eq!(follow(&mut crystal, &Model::plain(1.5), finest(), &[200]), 1);
}

#[test]
fn a_fixed_schedule_is_kept_across_reports() {
    let (settings, tolerance) = finest();
    let precision = (Settings { rebuild_every: NonZeroU64::new(4), ..settings }, tolerance);
    assert_eq!(
        follow(&mut gas([6.0; 3], 50, 1, 1.0), &Model::plain(2.5), precision, &[3, 1, 10]),
        4
    );
}

#[test]
fn the_list_grows_when_a_gas_collapses() {
    let mut system = lattice::fcc([3; 3], 0.05, &[("Ar".into(), 1.0)], 1).unwrap();
    let middle = system.sides[0] / 2.0;
    for atom in &mut system.atoms {
        atom.velocity = atom.position.map(|at| 4.0 * (middle - at));
    }
    let model = Model::plain(2.5);
    assert_eq!(model.sums(&system).most_neighbours, 0);
    follow(&mut system, &model, finest(), &[30]);
    assert!(model.sums(&system).most_neighbours > 40);
}

#[test]
fn a_time_step_that_is_too_long_blows_up() {
    let system = gas([6.0; 3], 100, 1, 2.0);
    for rebuild_every in [None, NonZeroU64::new(20)] {
        let settings = Settings { timestep: 0.05, rebuild_every, ..finest().0 };
        let error =
            start(&system, &Model::plain(2.5), settings).advance(1000, &|_| ()).unwrap_err();
        assert!(error.to_string().starts_with("the system blew up at step "), "{error}");
    }
}

#[test]
fn a_crash_in_the_last_step_is_noticed() {
    let mut system = System::new([8.0; 3]);
    let kind = system.kind("Ar");
    system.add(kind, [1.0; 3]).velocity[0] = 90.0;
    system.add(kind, [2.2, 1.0, 1.0]).velocity[0] = -90.0;
    let error = start(&system, &Model::plain(2.5), finest().0).advance(1, &|_| ()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the system blew up at step 1: an atom moves more than half a sigma in one step. \
         Use a smaller --timestep than 0.005, or start from atoms that are further apart"
    );
}

#[test]
fn heating_gives_the_temperature_and_no_momentum() {
    let system = gas([6.0; 3], 40, 3, 1.7);
    let (settings, tolerance) = finest();
    let kinetic = start(&system, &Model::mixture(), settings).totals().kinetic;
    assert_near(kinetic, 1.5 * 39.0 * 1.7, tolerance);
    for axis in 0..3 {
        assert_near(
            system.atoms.iter().map(|atom| atom.mass * atom.velocity[axis]).sum(),
            0.0,
            1e-12,
        );
    }
}

#[test]
fn a_thermostat_holds_its_temperature_for_every_mass() {
    for (settings, _) in precisions() {
        let system = gas([9.0; 3], 300, 3, 0.2);
        let mut simulation = start(&system, &Model::mixture(), settings);
        simulation.set_thermostat(Thermostat { temperature: 1.5, friction: 20.0, seed: 1 });
        simulation.advance(200, &|_| ()).unwrap();
        let (mut twice_kinetic, mut freedoms) = ([0.0; 3], [0.0; 3]);
        for _ in 0..100 {
            simulation.advance(10, &|_| ()).unwrap();
            for atom in simulation.atoms().unwrap() {
                twice_kinetic[atom.kind as usize] += atom.mass * squared(atom.velocity);
                freedoms[atom.kind as usize] += 3.0;
            }
        }
        // The standard error is about 1%.
        (0..3).for_each(|kind| assert_near(twice_kinetic[kind] / freedoms[kind], 1.5, 0.035));
    }
}

#[test]
fn a_thermostats_noise_depends_only_on_its_seed() {
    let (mut system, (settings, tolerance)) = (gas([6.0; 3], 50, 1, 1.0), finest());
    let run = |seed, runs: &[u64]| {
        let mut simulation = start(&system, &Model::plain(2.5), settings);
        simulation.set_thermostat(Thermostat { temperature: 2.0, friction: 5.0, seed });
        runs.iter().for_each(|&steps| simulation.advance(steps, &|_| ()).unwrap());
        simulation.atoms().unwrap()
    };
    let (whole, divided, other) = (run(1, &[30]), run(1, &[1, 22, 7]), run(2, &[30]));
    assert!((whole[0].velocity[0] - other[0].velocity[0]).abs() > 0.01);
    system.atoms = whole;
    assert_same_atoms(&divided, &system, tolerance);
}
