use clinch::bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable, clinch::Element)]
#[bytemuck(crate = "clinch::bytemuck")]
#[repr(C)]
struct Swapped {
    high: f32,
    low: f32,
}

clinch::kernels!(mod floats = "shared.cl");
clinch::kernels!(mod same = "shared.cl", use(Range = floats::Range, Switch = u32));

#[cfg(mistake)]
mod mistakes {
    use super::{Swapped, floats};

    clinch::kernels!(mod a = "shared.cl", define("REAL" = "long"), use(Range = floats::Range));
    clinch::kernels!(mod b = "shared.cl", define("REAL" = "int"), use(Range = floats::Range));
    clinch::kernels!(mod c = "shared.cl", use(Range = Swapped));
    clinch::kernels!(mod d = "shared.cl", use(Range = clinch::types::Float2));
    clinch::kernels!(mod e = "shared.cl", use(Switch = f32));
}

fn main() {
    let range: floats::Range = same::Range::new(1.0, 2.0);
    assert_eq!(range.high, 2.0);
}
