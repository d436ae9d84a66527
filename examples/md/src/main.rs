//! Lennard-Jones molecular dynamics.

fn main() {}
