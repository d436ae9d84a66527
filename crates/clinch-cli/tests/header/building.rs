//! The files that the command writes, and the build tools that read them.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::support::{Folder, binary};
use crate::{in_repository, program, succeeded};

#[test]
fn a_fault_leaves_the_old_header_and_the_source_as_they_were() {
    let folder = Folder::with("kernel void k(global Unknown* x) {}");
    folder.write("k.h", "old");
    assert!(folder.fault("header k.cl -o k.h --depfile k.d").contains("Unknown"));
    folder.write("k.cl", "#include \"k.h\"");
    folder.write("k.h", "// old");
    assert!(folder.fault("header k.cl -o k.h").contains("it is the kernel's source"));
    assert!(folder.fault("header k.cl -o x.h --depfile ./x.h").contains("are one file"));
    assert_eq!(folder.run("header k.cl --depfile k.d").status, Some(2));
    assert_eq!(folder.names(), ["k.cl", "k.h"]);
    assert_eq!(folder.read("k.h"), b"// old");
}

#[test]
fn a_kernel_that_the_host_cannot_call_is_named_and_the_others_are_bound() {
    let folder = Folder::with("kernel void odd(image1d_buffer_t x) {} kernel void fine(int x) {}");
    let outcome = folder.run("header k.cl");
    assert!(outcome.err.contains("`odd` has no function"), "{}", outcome.err);
    let header = succeeded(outcome);
    assert!(header.contains(" k_fine(") && !header.contains(" k_odd("));
}

/// Makes files older than any edit, whatever the file system's clock.
fn age(folder: &Folder, names: [&str; 2]) {
    let then = SystemTime::now() - Duration::from_secs(60);
    for name in names {
        let file = File::options().append(true).open(folder.path(name)).unwrap();
        file.set_modified(then).unwrap();
    }
}

#[test]
fn make_follows_an_include_that_is_edited_or_removed() {
    const INCLUDE: &str = "my $dir/a #1.h";
    let folder = Folder::with(&format!("#include \"{INCLUDE}\"\n"));
    folder.write(INCLUDE, "#define VALUE 1\n");
    folder
        .write("Makefile", "k.h:\n\t'$(CLINCH)' header k.cl -o k.h --depfile k.d\n-include k.d\n");
    let clinch = format!("CLINCH={}", binary().display());
    let make = || succeeded(folder.tool("make", &[clinch.as_ref()])).contains("header k.cl");
    assert!(make() && !make());
    age(&folder, ["k.cl", "k.h"]);
    folder.write(INCLUDE, "#define VALUE 2\n");
    assert!(make() && String::from_utf8(folder.read("k.h")).unwrap().contains("k_VALUE 2"));
    fs::remove_file(folder.path(INCLUDE)).unwrap();
    folder.write("k.cl", "");
    assert!(make());
}

#[test]
fn the_cmake_recipe_builds_the_guide_and_follows_an_include() {
    let folder = Folder::with("");
    for file in ["c/CMakeLists.txt", "c/guide.c", "c/device.h"] {
        let text = fs::read(in_repository("examples").join(file)).unwrap();
        folder.write(format!("my project/{file}"), text);
    }
    for name in ["shift", "particles", "lists", "sums"] {
        let text = fs::read(in_repository(&format!("examples/manual/kernels/{name}.cl"))).unwrap();
        folder.write(format!("my project/manual/kernels/{name}.h"), text);
        folder.write(
            format!("my project/manual/kernels/{name}.cl"),
            format!("#include \"{name}.h\""),
        );
    }
    let clinch = format!("-DCLINCH={}", binary().display());
    let options = "cmake -B build -DCMAKE_C_FLAGS=-Werror -S";
    succeeded(folder.tool(options, &["my project/c".as_ref(), clinch.as_ref()]));
    let build = || succeeded(folder.tool("cmake --build build", &[]));
    assert!(build().contains("Generating shift.h"));
    assert!(folder.run_on_device("build/guide").contains("[-99, -98, -97, -96]"));

    age(&folder, ["my project/manual/kernels/shift.cl", "build/shift.h"]);
    let include = "my project/manual/kernels/shift.h";
    folder.write(include, [&folder.read(include), &b"#define EDITED 1\n"[..]].concat());
    assert!(!build().contains("Generating sums.h"));
    assert!(String::from_utf8(folder.read("build/shift.h")).unwrap().contains("shift_EDITED 1"));
}

#[test]
fn the_code_that_the_manual_shows_is_that_which_runs() {
    let page = fs::read_to_string(in_repository("docs/c.md")).unwrap();
    let lines = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    for (language, file) in [
        ("c", in_repository("examples/c/guide.c")),
        ("cmake", in_repository("examples/c/CMakeLists.txt")),
        ("cpp", program("objects.cpp")),
    ] {
        let (code, start) = (lines(&fs::read_to_string(file).unwrap()), format!("```{language}\n"));
        assert!(page.contains(&start));
        for block in page.split(&start).skip(1).map(|rest| rest.split("```").next().unwrap()) {
            assert!(code.contains(&lines(block)), "{block}");
        }
    }
}
