#[cfg(mistake)]
mod mistakes {
    clinch::kernels!("mended.cl");
    clinch::kernels!(mod a = mended);
    clinch::kernels!(mod b = "missing.cl");
    clinch::kernels!(mod c = "mended.cl", defines("N" = 1));
    clinch::kernels!(mod d = "mended.cl", define("N" = 1u32));
    clinch::kernels!(mod e = "mended.cl", standard("2.0"));
    clinch::kernels!(mod f = "mended.cl", use(Weight = [f32; 4]));
    clinch::kernels!(mod g = "mended.cl", use(Weights = u8, Weights = u8));
    clinch::kernels!(mod h = "mended.cl", contract(sun = "len(data) >= 1"));
    clinch::kernels!(mod i = "mended.cl", contract(sum = "len(date) >= 1"));

    #[derive(clinch::Element)]
    enum Choice {}
}

clinch::kernels!(mod k = "mended.cl", define("N" = 1), contract(sum = "len(data) >= N"));

fn main() {
    assert_eq!(k::N, 1);
}
