//! The bindings whose generated items the next release freezes. Paths start at crates/clinch.

clinch::kernels!(pub mod names = "tests/bindings/kernels/names.cl");
clinch::kernels!(pub mod parameters = "tests/bindings/kernels/parameters.cl");
clinch::kernels!(pub mod records = "tests/bindings/kernels/records.cl");
clinch::kernels!(pub mod forms = "tests/bundles/kernels/forms.cl");
clinch::kernels!(pub mod lists = "tests/bundles/kernels/lists.cl");
clinch::kernels!(pub mod images = "tests/images/images.cl");
clinch::kernels!(pub mod samplers = "tests/images/sample.cl");
clinch::kernels!(pub mod legacy = "tests/bindings/kernels/saved as/é/windows-1252 cr.cl");
clinch::kernels!(
    pub mod options = "tests/bindings/kernels/options.cl",
    define("COUNT" = "ulong", TILE = 3),
    include("tests/bindings/kernels/include"),
    contract(weigh = "len(out) > slot"),
    standard("CL2.0"),
);
clinch::kernels!(pub mod waves = "tests/bindings/kernels/waves.cl", generic("REAL" = ["float", "double"]));
clinch::kernels!(pub mod pairs = "tests/bindings/kernels/any.cl", generic(T = [float2, double2]));
