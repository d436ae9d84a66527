//! The front end beside a real compiler: both must read the same text the same way.

mod random;

use std::io;
use std::path::Path;

use clinch::{Buffer, BuildOptions, Device, Program};
use clinch_syntax::{Files, Interface, Options, parse};

struct Text<'a>(&'a str);

impl Files for Text<'_> {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.into())
    }
}

fn read(text: &str) -> Interface {
    let unit = parse(Path::new("k.cl"), &Options::default(), &Text(text));
    assert_eq!(unit.diagnostics, []);
    unit.interface
}

#[track_caller]
fn assert_builds(text: String) {
    let text = text + "kernel void k(global int* p) { *p = 1; }";
    let quiet = BuildOptions::new().compiler_option("-w");
    // SAFETY: nothing is launched.
    if let Err(error) = unsafe { Program::build_with(&Device::best().unwrap(), &text, &quiet) } {
        panic!("{error}");
    }
}

#[test]
fn atomic_types_bind_as_their_plain_types() -> clinch::Result<()> {
    let device = Device::best()?;
    let options = BuildOptions::new().standard("CL3.0");
    if test_support::skips(!device.info().version().starts_with("OpenCL 3"), "it needs OpenCL 3") {
        return Ok(());
    }
    let text = "
        typedef struct { atomic_uint hits; } Counter; kernel void unused(global Counter* c) {}
        kernel void count(global atomic_uint* n) {
            atomic_fetch_add_explicit(n, 1, memory_order_relaxed, memory_scope_work_group);
        }";
    // SAFETY: the one launch below touches the one element that it is given.
    let program = unsafe { Program::build_with(&device, text, &options) }?;
    let mut count = Buffer::<u32>::zeroed(&device, 2)?;
    let launch = clinch::Launch::new(8).local(8);
    program.kernel("count")?.launch(launch, (&mut count.slice_mut(1..)?,))?;
    assert_eq!(count.to_vec()?, [0, 8]);
    Ok(())
}

#[test]
fn a_source_that_asks_for_the_language_version_is_built_as_it_was_read() -> clinch::Result<()> {
    let text = "#if __OPENCL_C_VERSION__ >= 200\ntypedef long T;\n#else\ntypedef int T;\n#endif\n\
                kernel void k(global T* version) { *version = __OPENCL_C_VERSION__; }";
    let device = Device::best()?;
    // SAFETY: the kernel writes the one element that it is given.
    let program = unsafe { Program::build(&device, text) }?;
    let mut version = Buffer::<i32>::zeroed(&device, 1)?;
    program.kernel("k")?.launch(1, &mut version)?;
    assert_eq!(version.to_vec()?, [120]);
    Ok(())
}
