#[cfg(mistake)]
mod mistakes {
    clinch::kernels!("intact.cl");
    clinch::kernels!(mod a = intact);
    clinch::kernels!(mod b = "missing.cl");
    clinch::kernels!(mod c = "intact.cl", defines("N" = 1));
    clinch::kernels!(mod d = "intact.cl", define("N" = 1u32));
    clinch::kernels!(mod e = "intact.cl", standard("2.0"));
    clinch::kernels!(mod f = "intact.cl", use(Weight = [f32; 4]));
    clinch::kernels!(mod g = "intact.cl", use(Weights = u8, Weights = u8));
    clinch::kernels!(mod h = "intact.cl", contract(sun = "len(data) >= 1"));
    clinch::kernels!(mod i = "intact.cl", contract(sum = "len(date) >= 1"));

    #[derive(clinch::Element)]
    enum Choice {}
}

clinch::kernels!(mod k = "intact.cl", define("N" = 1), contract(sum = "len(data) >= N"));

fn main() {
    assert_eq!(k::N, 1);
}
