//! The decomposition, with threads for ranks so that it needs no MPI.

use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;
use clinch_md::ranks::Ranks;
use clinch_md::simulation::{self, Settings, Totals};
use clinch_md::system::{Atom, System};

use crate::direct::Model;
use crate::support::{assert_near, assert_same_atoms, device, finest, gas};

struct Thread {
    own: usize,
    to: Vec<Sender<Vec<u8>>>,
    from: Vec<Receiver<Vec<u8>>>,
}

impl Ranks for Thread {
    fn own(&self) -> usize {
        self.own
    }

    fn count(&self) -> usize {
        self.to.len()
    }

    fn exchange(&self, parcels: &[&[u8]]) -> Vec<u8> {
        for (to, parcel) in self.to.iter().zip(parcels) {
            to.send(parcel.to_vec()).unwrap();
        }
        self.from.iter().flat_map(|from| from.recv().unwrap()).collect()
    }
}

/// Each rank's outcome.
fn simulate(
    count: usize,
    system: &System,
    model: &Model,
    settings: Settings,
    steps: u64,
) -> Vec<Result<(Totals, Vec<Atom>)>> {
    let mut ranks =
        Vec::from_iter((0..count).map(|own| Thread { own, to: Vec::new(), from: Vec::new() }));
    for sender in 0..count {
        for receiver in 0..count {
            let (to, from) = channel();
            ranks[sender].to.push(to);
            ranks[receiver].from.push(from);
        }
    }
    let run = |rank: Thread| {
        let mut simulation =
            simulation::start(&device(), &rank, system, &model.potential(), settings)?;
        simulation.advance(steps, &|_| ())?;
        Ok((simulation.totals(), simulation.atoms()?))
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(ranks.into_iter().map(|rank| scope.spawn(move || run(rank))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn check(count: usize, mut system: System, model: &Model, steps: u64) {
    let (settings, tolerance) = finest();
    let outcomes = Vec::from_iter(
        simulate(count, &system, model, settings, steps).into_iter().map(Result::unwrap),
    );
    model.advance(&mut system, settings.timestep, steps);
    let (totals, atoms) = &outcomes[0];
    assert_same_atoms(atoms, &system, tolerance);
    assert_near(totals.potential, model.sums(&system).energy, tolerance);
    assert!(outcomes[1..].iter().all(|other| other.0 == *totals && other.1.is_empty()));
}

fn with_wind(mut system: System, speed: f64) -> System {
    system.atoms.iter_mut().for_each(|atom| atom.velocity[2] += speed);
    system
}

#[test]
fn two_thick_slabs_trade_atoms() {
    check(2, with_wind(gas([5.0, 5.0, 16.0], 130, 3, 2.0), 6.0), &Model::mixture(), 20);
}

#[test]
fn slabs_may_be_thinner_than_the_cutoff() {
    check(5, with_wind(gas([5.0, 5.0, 7.0], 50, 1, 2.0), -6.0), &Model::plain(2.5), 12);
}

#[test]
fn a_drop_flies_into_empty_slabs() {
    let mut system = with_wind(gas([5.0; 3], 40, 1, 1.0), -60.0);
    system.sides[2] = 27.0;
    check(3, system, &Model::plain(2.5), 20);
}

#[test]
fn every_rank_stops_when_one_blows_up() {
    let mut system = gas([5.0, 5.0, 16.0], 20, 1, 1.0);
    system.atoms[3].velocity[0] = 500.0;
    for outcome in simulate(2, &system, &Model::plain(2.5), finest().0, 10) {
        assert!(outcome.unwrap_err().to_string().starts_with("the system blew up at step 1:"));
    }
}
