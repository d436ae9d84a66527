//! Generated bindings, run on a device.

mod elements;
mod encodings;
mod layouts;
mod names;
mod options;
mod parameters;
mod random;
mod records;
mod refusal;
mod vectors;

use clinch::Device;

fn device() -> Device {
    Device::best().expect("these tests need an OpenCL device")
}
