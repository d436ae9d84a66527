//! Bindings for other people's kernels. To run it on Debian:
//!
//! ```sh
//! apt-get download darktable hashcat-data
//! for package in *.deb; do dpkg -x "$package" corpus; done
//! CLINCH_CORPUS=$PWD/corpus cargo test -p clinch --test compile -- --ignored
//! ```

use std::path::{Path, PathBuf};

use crate::warnings::assert_clean;

/// The `.cl` files of one of the corpus's folders, in order.
fn files(folder: &str) -> Vec<PathBuf> {
    let corpus =
        std::env::var_os("CLINCH_CORPUS").expect("CLINCH_CORPUS names the unpacked packages");
    let entries = std::fs::read_dir(Path::new(&corpus).join(folder)).unwrap();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "cl"));
    files.sort();
    assert!(files.len() > 20, "{folder} is incomplete");
    files
}

fn assert_all_clean(files: impl Iterator<Item = PathBuf>, options: &str) {
    let module = |(index, file): (usize, PathBuf)| {
        let folder = file.parent().unwrap();
        format!(
            "clinch::kernels!(pub mod file{index} = {file:?}, include({folder:?}), {options});\n"
        )
    };
    assert_clean(&files.enumerate().map(module).collect::<String>());
}

#[test]
#[ignore = "needs CLINCH_CORPUS"]
fn darktable_causes_no_warning() {
    assert_all_clean(files("usr/share/darktable/kernels").into_iter(), "");
}

#[test]
#[ignore = "needs CLINCH_CORPUS"]
fn a_sample_of_hashcat_causes_no_warning() {
    let mut files = files("usr/share/hashcat/OpenCL");
    files.retain(|file| file.file_name().unwrap().to_string_lossy().starts_with("m"));
    assert_all_clean(files.into_iter().step_by(100), HASHCAT);
}

/// What hashcat defines when it builds a kernel.
const HASHCAT: &str = r##"define(KERNEL_STATIC, INCLUDE_PATH = ".", "XM2S(x)" = "#x", "M2S(x)" = "XM2S(x)",
    VECT_SIZE = 4, DEVICE_TYPE = 2, VENDOR_ID = 64, LOCAL_MEM_TYPE = 2, CUDA_ARCH = 0, HAS_ADD = 0,
    DGST_R0 = 0, DGST_R1 = 1, DGST_R2 = 2, DGST_R3 = 3, DGST_ELEM = 4, KERN_TYPE = 0,
    ATTACK_EXEC = 11, ATTACK_KERN = 0, ATTACK_MODE = 0, FIXED_LOCAL_SIZE = 8, FIXED_LOCAL_SIZE_COMP = 8,
    SCRYPT_N = 1024, SCRYPT_R = 1, SCRYPT_P = 1, SCRYPT_TMTO = 1, SCRYPT_TMP_ELEM = 8)"##;
