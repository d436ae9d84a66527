//! The processes that share a simulation.

#[cfg(feature = "mpi")]
mod mpi;

use bytemuck::Pod;

#[cfg(feature = "mpi")]
pub use self::mpi::Mpi;

/// A way for processes to talk.
pub trait Ranks {
    /// This process's number, from 0.
    fn own(&self) -> usize;

    /// How many processes there are.
    fn count(&self) -> usize;

    /// Sends `parcels[r]` to rank `r`, and returns what all the ranks sent here, joined in their order.
    /// Every rank must call it.
    fn exchange(&self, parcels: &[&[u8]]) -> Vec<u8>;
}

impl dyn Ranks + '_ {
    /// Whether this is the rank that prints and writes files.
    pub fn is_first(&self) -> bool {
        self.own() == 0
    }

    pub(crate) fn all_to_all<T: Pod>(&self, parcels: &[Vec<T>]) -> Vec<T> {
        let bytes = parcels.iter().map(|parcel| bytemuck::cast_slice(parcel));
        bytemuck::pod_collect_to_vec(&self.exchange(&Vec::from_iter(bytes)))
    }

    /// Every rank's `items` on the first rank, and none on the others.
    pub(crate) fn gather<T: Pod>(&self, items: Vec<T>) -> Vec<T> {
        let mut parcels = vec![Vec::new(); self.count()];
        parcels[0] = items;
        self.all_to_all(&parcels)
    }

    /// The sums over the ranks, added in one order so that all get the same bits.
    pub(crate) fn sum(&self, own: [f64; 4]) -> [f64; 4] {
        let all = self.everyones(own);
        std::array::from_fn(|lane| all.iter().fold(0.0, |sum, values| sum + values[lane]))
    }

    pub(crate) fn max(&self, own: u32) -> u32 {
        self.everyones(own).into_iter().fold(own, u32::max)
    }

    fn everyones<T: Pod>(&self, own: T) -> Vec<T> {
        self.all_to_all(&vec![vec![own]; self.count()])
    }
}

/// One process.
pub struct Alone;

impl Ranks for Alone {
    fn own(&self) -> usize {
        0
    }

    fn count(&self) -> usize {
        1
    }

    fn exchange(&self, parcels: &[&[u8]]) -> Vec<u8> {
        parcels.concat()
    }
}
