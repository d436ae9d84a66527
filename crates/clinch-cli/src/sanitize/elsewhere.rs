//! `clinch sanitize`, on the systems that have no layer.

use crate::failure::{Failure, Result};
use crate::usage::Sanitize;

pub fn sanitize(_: &Sanitize) -> Result {
    Err(Failure::new(
        "`clinch sanitize` needs Linux with glibc; here, try a kernel with `clinch run`",
    ))
}
