//! Compiles and runs the examples in clinch's README and manual as doc tests.

#[cfg(doctest)]
macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../../", $path))]
        struct $name;
    )*};
}

#[cfg(doctest)]
pages! {
    Readme: "README.md",
    Guide: "docs/guide.md",
    Checked: "docs/checked.md",
    Memory: "docs/memory.md",
    Algorithms: "docs/algorithms.md",
    Tuning: "docs/tuning.md",
    ComingFrom: "docs/coming-from.md",
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// A dependency with an impl such as `PartialEq<Json> for u8` would stop this from compiling.
    #[test]
    fn using_clinch_leaves_a_programs_types_inferred() {
        let none: Vec<u8> = clinch::bytemuck::cast_slice::<u32, u8>(&[]).to_vec();
        assert_eq!(none, []);
        assert_eq!(1.5f32, "1.5".parse().unwrap());
    }

    /// A C block that starts with `// kernels/NAME.cl` claims to be that file.
    #[test]
    fn the_kernels_that_the_manual_shows_are_those_that_run() {
        let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut shown = 0;
        for page in ["README.md", "docs/guide.md"] {
            let text = fs::read_to_string(here.join("../..").join(page)).unwrap();
            for block in text.split("```c\n// ").skip(1) {
                let (path, source) = block.split("```").next().unwrap().split_once('\n').unwrap();
                assert_eq!(fs::read_to_string(here.join(path)).unwrap(), source, "{page}");
                shown += 1;
            }
        }
        assert!(shown >= fs::read_dir(here.join("kernels")).unwrap().count());
    }
}
