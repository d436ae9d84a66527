//! The binding generator of clinch. Internal: nothing here is stable.
