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

    /// As GitHub makes it from a heading.
    fn anchor(heading: &str) -> String {
        let kept = heading.trim_start_matches('#').trim().chars();
        let kept = kept.filter(|&c| c.is_alphanumeric() || "-_ ".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    }

    #[test]
    fn every_link_leads_to_a_file_and_a_heading() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
        let readmes =
            ["", "bench", "examples/md"].map(|folder| root.join(folder).join("README.md"));
        let (mut links, mut broken) = (0, Vec::new());
        for page in docs.chain(readmes).filter(|page| page.extension().unwrap() == "md") {
            let text = fs::read_to_string(&page).unwrap();
            let prose: String = text.split("```").step_by(2).collect();
            let targets = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
            for target in targets.filter(|target| !target.contains("://")) {
                let (file, heading) = target.split_once('#').unwrap_or((target, ""));
                let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
                let has_heading = || {
                    let text = fs::read_to_string(&path).unwrap();
                    text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
                };
                links += 1;
                if !path.exists() || !(heading.is_empty() || has_heading()) {
                    broken.push(format!("{}: {target}", page.display()));
                }
            }
        }
        assert!(links > 0 && broken.is_empty(), "{broken:#?}");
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
