//! The interface, derived from the typed tree: what the host can name, lay out and pass.

mod bundle;
mod comments;
mod constants;
mod kernels;
mod naming;
mod slots;
mod types;

use crate::diagnostic::Faults;
use crate::unit::Unit;

/// Fills the unit's interface, and reports the parameters that no driver accepts.
pub(crate) fn bind(unit: &mut Unit, faults: &mut Faults) {
    let (mut interface, host) = types::list_types(unit);
    naming::name_types(unit, &host, &mut interface);
    interface.needs_double = types::first_double(unit);
    unit.interface = interface;
    kernels::list_kernels(unit, &host, faults);
    constants::list_constants(unit);
}
