//! The macros of clinch. Use them through the `clinch` crate.
