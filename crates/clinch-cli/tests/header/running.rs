//! Programs that launch through a header. Each checks its own results.

use crate::support::Folder;
use crate::{CLANG, CLANGXX, COMPILERS, GCC, GXX, in_repository, program};

#[test]
fn the_guides_five_questions_are_answered() {
    let folder = Folder::with("");
    for name in ["shift", "particles", "lists", "sums"] {
        folder.header(&in_repository(&format!("examples/manual/kernels/{name}.cl")));
    }
    let page = std::fs::read_to_string(in_repository("docs/c.md")).unwrap();
    let shown = page.split("```text\n").nth(1).unwrap().split('…').next().unwrap();
    for compiler in [&format!("{GCC} -O2"), CLANG] {
        let printed = folder.build_and_run(compiler, &in_repository("examples/c/guide.c"));
        assert!(printed.contains(shown), "{printed}");
    }
}

#[test]
fn the_objects_of_opencl_hpp_are_taken() {
    let folder = Folder::with("");
    folder.header(&in_repository("examples/manual/kernels/shift.cl"));
    for compiler in [GXX, CLANGXX] {
        assert_eq!(folder.build_and_run(compiler, &program("objects.cpp")), "-99 -96\n");
    }
}

#[test]
fn awkward_names_layouts_and_bundles_reach_the_kernel() {
    let folder = Folder::with("");
    folder.header(&program("awkward.cl"));
    for compiler in COMPILERS {
        // gcc has a note on any function that takes an `int8`.
        folder.build_and_run(&format!("{compiler} -Wno-psabi"), &program("awkward.c"));
    }
}

#[test]
fn any_bytes_in_the_source_stay_text() {
    let comment = "/* ??/ */ // */ #error \u{202e} /* ??/ %n \\ \u{7}\u{7f} é ?";
    let long = "x".repeat(9000);
    let source = format!(
        "// {long}\n/// {}\nkernel void text(global char* out) {{
            constant char all[] = \"?\" \"?) \\\"\\\\ %s é\u{1}7\t*/\";
            for (int i = 0; i < sizeof all; i++) out[i] = all[i];
        }} {comment}\n",
        comment.replace("/* ??/ */", "")
    );
    let folder = Folder::with("");
    let name = "*\"??%s'\\é.cl";
    folder.write(name, source);
    crate::succeeded(crate::support::Outcome::of(
        folder.command("header -o k.h --prefix k").arg(name),
    ));
    let main = "#include \"k.h\"\n#include \"device.h\"
        int main(int count, char **words) {
            char text[32] = {0};
            k_kernels k;
            clinch_launch one = {{1}};
            open_device(words[count - 1]);
            cl_mem out = upload(text, sizeof text);
            REQUIRE(!k_load(&k, context, device) && !k_text(&k, queue, one, out, NULL));
            download(text, out, sizeof text);
            return fputs(text, stdout) < 0;
        }\n";
    folder.write("main.c", main);
    for compiler in [GCC, CLANGXX] {
        let printed = folder.build_and_run(compiler, &folder.path("main.c"));
        assert_eq!(printed, "??) \"\\ %s é\u{1}7\t*/");
    }
}

#[test]
fn any_size_runs_each_work_item_once_in_sound_groups() {
    let folder = Folder::with("");
    folder.header(&program("shapes.cl"));
    folder.build_and_run(&format!("{GCC} -O2"), &program("shapes.c"));
}

#[test]
fn lengths_and_limits_are_checked_with_and_without_128_bit_integers() {
    let folder = Folder::with("");
    folder.header(&program("checks.cl"));
    let strict = format!("{GCC} -fsanitize=undefined -fno-sanitize-recover=all");
    for compiler in [&strict, &format!("{strict} -U__SIZEOF_INT128__"), &format!("{CLANGXX} -O1")] {
        folder.build_and_run(compiler, &program("checks.c"));
    }
}

#[test]
fn a_load_that_fails_says_why() {
    let folder = Folder::with("");
    let main = "#include \"k.h\"\n#include \"device.h\"
        int main(int count, char **words) {
            k_kernels k;
            clinch_launch one = {{1}};
            open_device(words[count - 1]);
            REQUIRE(k_load_with(&k, context, device, \"-w -DX\") == CL_INVALID_BUILD_OPTIONS);
            cl_int status = k_load(&k, context, device);
            puts(k_last_error(&k));
            REQUIRE(k_go(&k, queue, one, NULL, NULL) == CL_INVALID_KERNEL);
            printf(\"%d %s\", status != CL_SUCCESS, k_last_error(&k));
            k_release(&k);
            return 0;
        }\n";
    folder.write("main.c", main);
    // Every driver's compiler here is clang, which a header is generated without knowing.
    let on_device = |device, host| format!("#ifdef __clang__\n{device}\n#else\n{host}\n#endif\n");
    let go = "kernel void go(global T* x) {}";
    for (source, expected) in [
        ("\n\nkernel void go(global int* x) { x[0] = nowhere(1, x); }".to_owned(), "nowhere"),
        (
            on_device("typedef struct { long x; } T;", "typedef struct { int x; } T;") + go,
            "T differs between host and device",
        ),
        (
            on_device("#define T int", "#define T float") + go,
            "`x` of `go` is of type `int` on the device, but `float` in the header",
        ),
        (
            on_device("kernel void other(int x) {}", "kernel void go(global int* x) {}"),
            "0 cannot launch `go`: an `#if` leaves it out on this device",
        ),
    ] {
        folder.write("k.cl", source);
        folder.header(&folder.path("k.cl"));
        let printed = folder.build_and_run(GCC, &folder.path("main.c"));
        assert!(printed.contains(expected), "{printed}");
    }
}
