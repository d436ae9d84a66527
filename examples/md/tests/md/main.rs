//! clinch-md's tests. They run on `Device::best()`, in every precision that it has.

mod command;
mod direct;
mod dynamics;
mod energy;
mod reading;
mod reference;
mod slabs;
mod support;
