//! `clinch check`.

use clinch::Device;

use crate::failure::Result;
use crate::output::{self, counted};
use crate::usage::Check;

pub fn check(request: &Check) -> Result {
    let unit = request.source.read()?;
    let kernels = counted(unit.interface.kernels.len(), "kernel");
    let mut summary = format!("{}: {kernels}, no errors", request.source.path.display());
    if let Some(spec) = &request.device {
        let device = Device::select(spec)?;
        let program = request.source.build(&device)?;
        for name in program.kernel_names() {
            if let Err(error) = program.kernel(name) {
                output::warn(error);
            }
        }
        summary += &format!("; builds on {device}");
    }
    Ok(output::print(format_args!("{summary}\n"))?)
}
