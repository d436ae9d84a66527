//! Typed, checked OpenCL kernel launches.
