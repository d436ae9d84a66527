//! What the host's compiler says of a header.

use crate::support::Folder;
use crate::{COMPILERS, GCC, in_repository, program};

#[test]
fn many_headers_compile_together_without_a_warning() {
    // The source is cut into pieces, of which one has two lines.
    let long = format!("// {}\n", "x".repeat(3990));
    let folder = Folder::with(&format!(
        "{long}{long}\n{long}typedef struct {{ int no_kernel_takes_it; }} Alone;"
    ));
    let sources = [
        "bindings/kernels/names.cl",
        "bindings/kernels/parameters.cl",
        "bindings/kernels/records.cl",
        "bindings/kernels/vectors.cl",
        "bindings/kernels/halves.cl",
        "bundles/kernels/forms.cl",
        "bundles/kernels/lists.cl",
        "images/images.cl",
    ];
    let sources = sources.map(|source| in_repository("crates/clinch/tests").join(source));
    let mut text = String::new();
    for (index, source) in sources.iter().chain([&folder.path("k.cl")]).enumerate() {
        let mut command = folder.command(&format!("header -o {index}.h"));
        assert!(command.arg(source).output().unwrap().status.success(), "{source:?}");
        text += &format!("#include \"{index}.h\"\n#include \"{index}.h\"\n");
    }
    text += "typedef char named[sizeof(k_Alone) + sizeof(names_twin_) + sizeof(records_Shape_range)];
             double constants(void) { return names_PI_ISH + names_TINY + names_ENDLESS + names_SMALLEST; }
             #if names_BIG != 0xffffffffffffffff || records_MINUS != -1\n#error\n#endif
             int main(void) { return 0; }\n";
    folder.write("all.c", text);
    for compiler in COMPILERS {
        let outcome = folder.compile(&format!("{compiler} -Wshadow"), &folder.path("all.c"));
        assert_eq!((outcome.status, outcome.err.as_str()), (Some(0), ""), "{compiler}");
    }
}

#[test]
fn a_missing_argument_or_a_number_for_a_buffer_does_not_compile() {
    let folder = Folder::with("");
    folder.header(&in_repository("examples/manual/kernels/shift.cl"));
    for (arguments, compiles) in [
        ("buffer, 100, buffer, NULL", true),
        ("buffer, buffer, NULL", false),
        ("100, 100, buffer, NULL", false),
        ("buffer, 100, 1.5f, NULL", false),
        ("buffer, buffer, buffer, NULL", false),
    ] {
        let text = format!(
            "#include \"shift.h\"
             cl_int call(shift_kernels *k, cl_command_queue queue, cl_mem buffer) {{
                 clinch_launch shape = {{{{4}}}};
                 return shift_subtract(k, queue, shape, {arguments});
             }}"
        );
        folder.write("call.c", text);
        for compiler in COMPILERS {
            let outcome = folder.tool(&format!("{compiler} -fsyntax-only call.c"), &[]);
            assert_eq!(outcome.status == Some(0), compiles, "{compiler}: {arguments}");
        }
    }
}

#[test]
fn a_layout_that_the_hosts_compiler_changes_does_not_compile() {
    let folder = Folder::with("");
    folder.header(&program("awkward.cl"));
    folder.write("main.c", "#include \"awkward.h\"\n");
    for compiler in COMPILERS {
        let outcome = folder.tool(&format!("{compiler} -fsyntax-only -fpack-struct main.c"), &[]);
        assert!(outcome.status != Some(0) && outcome.err.contains("awkward_Plain"), "{compiler}");
    }
}

#[test]
fn two_headers_with_one_prefix_do_not_compile() {
    let folder = Folder::with("kernel void go(REAL x) {}");
    folder.write(
        "main.c",
        folder.out("header k.cl -DREAL=float") + &folder.out("header k.cl -DREAL=int"),
    );
    let outcome = folder.tool(&format!("{GCC} -fsyntax-only main.c"), &[]);
    assert!(outcome.err.contains("two different headers have the prefix k"), "{}", outcome.err);
}

#[test]
fn the_prefix_is_the_files_name_unless_one_is_given() {
    let folder = Folder::with("kernel void go(void) {}");
    for (file, prefix) in [("2d-blur.v2.cl", "kernels_2d_blur_v2"), ("cl.cl", "kernels_cl")] {
        folder.write(file, folder.read("k.cl"));
        let header = folder.out(&format!("header {file}"));
        assert!(header.contains(&format!("cl_int {prefix}_go(")), "{file}");
    }
    let header = folder.out("header k.cl --prefix COUNT_PREFIX");
    assert!(header.contains("cl_int COUNT_PREFIX_load("));
    folder.write("main.c", header);
    assert_eq!(folder.tool(&format!("{GCC} -fsyntax-only main.c"), &[]).err, "");
    for prefix in ["a-b", "9", "cl", "clinch_x"] {
        assert_eq!(folder.run(&format!("header k.cl --prefix {prefix}")).status, Some(2));
    }
}
