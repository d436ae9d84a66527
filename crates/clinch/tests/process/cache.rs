//! The program cache. Oclgrind does not use it, so `./dev test` leaves these out there.

#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use clinch::{Buffer, BuildOptions, Device, DeviceOptions};

use crate::{Project, answer_of, ask};

impl Project {
    fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    fn entries(&self) -> Vec<PathBuf> {
        fs::read_dir(self.cache()).into_iter().flatten().map(|item| item.unwrap().path()).collect()
    }
}

#[test]
fn an_entry_is_private_and_is_reused_until_a_header_or_an_option_changes() {
    let project = Project::new();
    assert_eq!(ask(&mut project.run()), "1");
    let [entry] = &project.entries()[..] else { panic!("{:?}", project.entries()) };
    let stored = fs::metadata(entry).unwrap();
    assert_eq!(
        (fs::metadata(project.cache()).unwrap().mode() & 0o777, stored.mode() & 0o777),
        (0o700, 0o600)
    );

    assert_eq!(ask(&mut project.run()), "1");
    let used = fs::metadata(entry).unwrap();
    assert!(used.ino() == stored.ino() && used.modified().unwrap() > stored.modified().unwrap());

    project.write("value.h", "#define VALUE 2");
    assert_eq!(ask(&mut project.run()), "2");
    assert_eq!(ask(project.run().env("GIVEN", "10")), "12");
    assert_eq!(project.entries().len(), 3);
}

#[test]
fn a_setting_of_the_drivers_compiler_is_part_of_the_key_but_its_folder_is_not() {
    let project = Project::new();
    assert_eq!(ask(&mut project.run()), "1");
    assert_eq!(ask(project.run().env("POCL_CACHE_DIR", project.0.path().join("pocl"))), "1");
    assert_eq!(project.entries().len(), 1);
    let settings = [
        ("POCL_WORK_GROUP_METHOD", "loops"),
        ("GPU_ENABLE_WAVE32_MODE", "0"),
        ("GPU_ENABLE_WGP_MODE", "0"),
        ("CLVK_SPIRV_ARCH", "spir64"),
    ];
    for (earlier, (name, value)) in settings.into_iter().enumerate() {
        assert_eq!(ask(project.run().env(name, value)), "1");
        assert_eq!(project.entries().len(), earlier + 2);
    }
}

#[test]
fn a_damaged_truncated_or_foreign_entry_is_rebuilt() {
    let (project, other) = (Project::new(), Project::new());
    other.write("value.h", "#define VALUE 2");
    assert_eq!([ask(&mut project.run()), ask(&mut other.run())], ["1", "2"]);
    let entry = &project.entries()[0];
    let good = fs::read(entry).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() - 50] ^= 1;
    for bad in [
        flipped,
        good[..good.len() / 2].to_vec(),
        Vec::new(),
        fs::read(&other.entries()[0]).unwrap(),
    ] {
        fs::write(entry, &bad).unwrap();
        assert_eq!(ask(&mut project.run()), "1");
        assert!(fs::read(entry).unwrap() != bad);
    }
}

#[test]
fn sixteen_processes_starting_together_get_right_results() {
    let project = Project::new();
    let children: Vec<_> = (0..16)
        .map(|index| project.run().env("GIVEN", (index % 2).to_string()).spawn().unwrap())
        .collect();
    for (index, child) in children.into_iter().enumerate() {
        assert_eq!(answer_of(child), (1 + index % 2).to_string());
    }
    assert_eq!(project.entries().len(), 2);
}

#[test]
fn an_unusable_folder_only_turns_the_cache_off() {
    let project = Project::new();
    assert_eq!(ask(project.run().env("CLINCH_CACHE", "0")), "1");
    assert_eq!(ask(project.run().env("CLINCH_CACHE_DIR", "k.cl/cache")), "1");
    assert!(!project.cache().exists());

    fs::create_dir(project.cache()).unwrap();
    fs::set_permissions(project.cache(), Permissions::from_mode(0o777)).unwrap();
    assert_eq!(ask(&mut project.run()), "1");
    assert_eq!(project.entries(), [""; 0].map(PathBuf::from), "others could plant code there");
}

#[test]
fn the_entries_used_longest_ago_make_room_and_other_files_stay() {
    let project = Project::new();
    assert_eq!(ask(&mut project.run()), "1");
    let used = project.entries().remove(0);
    let [unused, notes] =
        ["old.clinch-program", "notes.txt"].map(|name| project.cache().join(name));
    fs::write(&unused, vec![0; (1 << 20) - fs::metadata(&used).unwrap().len() as usize]).unwrap();
    fs::write(&notes, vec![0; 2 << 20]).unwrap();
    assert_eq!(ask(project.run().env("CLINCH_CACHE_MIB", "1")), "1");
    assert_eq!(ask(project.run().env("CLINCH_CACHE_MIB", "1").env("GIVEN", "1")), "2");
    assert_eq!([used.exists(), unused.exists(), notes.exists()], [true, false, true]);
}

/// The child's job: the entries while a program of two kernels lives, and after it is dropped.
pub fn entries_around_a_drop(device: &Device, way: &str) -> clinch::Result<String> {
    let source = "kernel void a(global int* x) { x[0] = 1; } kernel void b(global int* x) {}";
    let program = crate::support::build_on(device, source, &BuildOptions::new())?;
    match way {
        "usage" => assert_eq!(clinch::cache::usage()?.entries, 1),
        "clear" => clinch::cache::clear()?,
        _ => {}
    }
    let entries = || std::fs::read_dir("cache").unwrap().count();
    let before = entries();
    drop(program);
    Ok(format!("{before} {}", entries()))
}

#[test]
fn pocl_stores_a_program_of_several_kernels_when_it_is_dropped() {
    let is_pocl = crate::device().info().platform() == "Portable Computing Language";
    let keep = |project: &Project, way| ask(project.run().env("CHILD_JOB", format!("keep {way}")));
    let project = Project::new();
    assert_eq!(keep(&project, "only"), if is_pocl { "0 1" } else { "1 1" });
    assert_eq!(keep(&project, "only"), "1 1");
    assert_eq!(keep(&Project::new(), "usage"), "1 1");
    assert_eq!(keep(&Project::new(), "clear"), "0 0");
}

/// The child's job. On PoCL a launch ends while the other kernels are being compiled.
pub fn take_a_binary_while_a_kernel_runs(device: &Device, way: &str) -> clinch::Result<String> {
    let source =
        "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void a(global uint* x, int n) {
            uint y = x[get_global_id(0)];
            for (int i = 0; i < n; i++) y = y * y + 1;
            x[get_global_id(0)] = y == 7;
        }
        kernel void b(global int* x) {}
        kernel void c(global int* x) {}
        kernel void d(global int* x) {}";
    let build = |device| crate::support::build_on(device, source, &BuildOptions::new());
    let other = device.with_options(&DeviceOptions::new());
    let (program, copy) = (build(device)?, build(&other)?);
    let mut x = Buffer::from_slice(device, &[1u32; 4])?;
    let rounds = if device.info().platform().contains("Portable") { 2_000_000 } else { 1 };
    let kernel = program.kernel("a")?;
    kernel.launch(4, (&mut x, 1))?;
    device.finish()?;
    (0..100).try_for_each(|_| kernel.launch(4, (&mut x, rounds)))?;
    device.queue().flush()?;
    match way {
        "drop" => drop(copy),
        _ => assert!(!program.binary()?.is_empty()),
    }
    Ok(format!("{:?}", x.to_vec()?))
}

#[test]
fn a_binary_is_not_made_while_its_kernel_runs() {
    for way in ["drop", "binary"] {
        let project = Project::new();
        let mut child = project.run();
        child
            .env("CHILD_JOB", format!("overlap {way}"))
            .env("POCL_CACHE_DIR", project.0.path().join("pocl"));
        assert_eq!(ask(&mut child), "[0, 0, 0, 0]");
        assert_eq!(project.entries().len(), 1);
    }
}
