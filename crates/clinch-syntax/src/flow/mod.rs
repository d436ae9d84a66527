//! How control flows through a kernel: what it calls, which loops must end, and where the
//! work-items of a group may part ways before a barrier.

mod calls;
mod intervals;
mod joins;
mod jumps;
mod loops;
mod uniform;
mod variables;
mod varying;
mod warnings;

pub use calls::{reachable, role_of};
pub use intervals::{IntervalSet, Intervals};
pub use joins::{Exits, Joins, runs};
pub use jumps::Destination;
pub use loops::can_spin;
pub use uniform::{Segment, Votes, votes};
pub use variables::{address_taken, assigned_target, decayed_array, root_variable};
