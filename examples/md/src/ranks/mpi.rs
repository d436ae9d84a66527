//! Ranks that `mpirun` started.

use anyhow::{Context, Result};
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};

use super::Ranks;

/// MPI's world. Dropping it waits for the other ranks.
pub struct Mpi {
    world: SimpleCommunicator,
    _universe: Universe,
}

impl Mpi {
    /// Starts MPI, which a process can do once.
    pub fn start() -> Result<Self> {
        // Drivers have threads of their own, but only this one calls MPI.
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled)
            .context("MPI was already started")?;
        Ok(Self { world: universe.world(), _universe: universe })
    }

    /// Ends every rank with this exit status, even those that are waiting for this one.
    pub fn abort(&self, status: i32) -> ! {
        self.world.abort(status)
    }
}

impl Ranks for Mpi {
    fn own(&self) -> usize {
        self.world.rank() as usize
    }

    fn count(&self) -> usize {
        self.world.size() as usize
    }

    fn exchange(&self, parcels: &[&[u8]]) -> Vec<u8> {
        let peers = || (0..self.world.size()).map(|rank| self.world.process_at_rank(rank));
        mpi::request::scope(|scope| {
            let sends =
                peers().zip(parcels).map(|(peer, parcel)| peer.immediate_send(scope, *parcel));
            let sends: Vec<_> = sends.collect();
            let received: Vec<Vec<u8>> = peers().map(|peer| peer.receive_vec().0).collect();
            for send in sends {
                send.wait();
            }
            received.concat()
        })
    }
}
