//! What a run leaves behind.

pub mod plot;
pub mod table;
pub mod xyz;
